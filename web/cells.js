// Cells and columns that the tables share.

import { functionColour } from "./colours.js";
import { h } from "./dom.js";
import { cost, counted, percent } from "./format.js";

/** @import { Cost, EventSummary, Fn } from "./types.js" */

/**
 * @param {Fn} fn
 * @param {Node | string} [content]
 */
export function functionCell(fn, content = fn.name) {
    return h(
        "span",
        null,
        h("i", { class: "function-mark", style: { background: functionColour(fn) } }),
        content,
    );
}

/**
 * @param {number} share From 0 to 1.
 * @param {string} text
 */
export function heatCell(share, text) {
    const cell = h("span", { class: "heat" }, text);
    cell.style.setProperty("--share", `${100 * Math.min(1, share || 0)}%`);
    return cell;
}

/**
 * A cost as a percentage with its bar, or nothing if it has no samples.
 * @param {Cost} part
 * @param {Cost} whole
 * @param {EventSummary} event
 */
export function shareCell(part, whole, event) {
    if (!part[0]) return "";
    const cell = heatCell(part[1] / whole[1], percent(part[1], whole[1]));
    cell.title = `${cost(part, event)} in ${counted(part[0], "sample")}`;
    return cell;
}

/**
 * The width in pixels that a right-aligned column needs for its title.
 * @param {string} title
 */
export function widthFor(title) {
    return Math.min(260, Math.max(88, 36 + 8 * title.length));
}
