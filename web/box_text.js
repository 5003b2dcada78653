// The texts of boxes: labels that fit, figures, and which names a search finds.

import { cost, counted, percent } from "./format.js";

/** @import { Box } from "./box_graph.js" */
/** @import { Cost, EventSummary, Fn } from "./types.js" */

const LONGEST_LABEL = 600;

/**
 * The name without its first scope, without its first two, and so on. Those in brackets do not count.
 * @param {string} name
 */
function* withoutScopes(name) {
    let nesting = 0;
    for (const { 0: mark, index } of name.matchAll(/[<(>)]|::/g)) {
        if (mark !== "::") nesting += "<(".includes(mark) ? 1 : -1;
        else if (!nesting) yield name.slice(index + mark.length);
    }
}

/**
 * Scopes are the first part of a name to go, as they tell the least, and then its end.
 * @param {string} name
 * @param {(text: string) => boolean} fits
 */
export function fittedLabel(name, fits) {
    let label = name;
    for (label of [name, ...withoutScopes(name)]) {
        if (label.length <= LONGEST_LABEL && fits(label)) return label;
    }
    const letters = [...label.slice(0, LONGEST_LABEL)];
    const cut = (/** @type {number} */ length) => `${letters.slice(0, length).join("")}…`;
    let [least, most] = [0, letters.length];
    while (least < most) {
        const middle = Math.ceil((least + most) / 2);
        if (fits(cut(middle))) least = middle;
        else most = middle - 1;
    }
    return least ? cut(least) : "";
}

/**
 * @param {Box} box
 * @param {Cost} base
 * @param {EventSummary} event
 */
export function costFigures(box, base, event) {
    /** @type {(title: string, value: Cost) => string[]} */
    const row = (title, value) => [
        title,
        percent(value[1], base[1]),
        cost(value, event),
        counted(value[0], "sample"),
    ];
    return box.cost && box.self ? [row("Total", box.cost), row("Self", box.self)] : [];
}

/**
 * Agrees with the server's search, to which only ASCII letters have a case.
 * @param {string} search
 * @param {Fn[]} functions
 * @returns {((fn: Fn) => boolean) | null} Null for no search.
 */
export function matcher(search, functions) {
    if (!search) return null;
    const lower = (/** @type {string} */ text) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
    const found = new Set(functions.filter(({ name }) => lower(name).includes(lower(search))));
    return (fn) => found.has(fn);
}
