// The dialog that lists the keys.

import { FUNCTION_ACTIONS } from "./actions.js";
import { h } from "./dom.js";
import { TIMELINE_KEYS } from "./timeline.js";

/** @import { App } from "./types.js" */

const PAGE_KEYS = [
    ["1 … 9", "Go to a view"],
    ["e", "Next event"],
    ["/", "Search"],
    ["?", "These keys"],
];

/** @type {Record<string, string>} */
const DIFF_VIEW_KEYS = { diff: "d", "diff-flame": "D" };

/**
 * The key of each view. A diff's own have letters, so that the others keep their digits.
 * @param {App} app
 */
export function viewKeys(app) {
    let digit = 0;
    return app.views.map(({ id }) => DIFF_VIEW_KEYS[id] ?? String(++digit));
}

const FILTER_KEYS = [
    ["u", "Remove the last filter"],
    ["U", "Remove all filters"],
    ["R", "Collapse recursion"],
    ["I", "Collapse inlined frames"],
];

const LIST_KEYS = [
    ["↑ ↓", "Select a row; also PgUp, PgDn, Home and End"],
    ["← →", "Fold and unfold"],
    ["Enter", "Open"],
    ["m", "The row's menu"],
    ["M", "Sort, and choose columns"],
];

/**
 * @param {string} title
 * @param {string[][]} keys
 */
function section(title, keys) {
    const entries = keys.flatMap(([key, help]) => [h("dt", null, h("kbd", null, key)), h("dd", null, help)]);
    return keys.length > 0 && h("section", null, h("h3", null, title), h("dl", null, entries));
}

/** @param {App} app */
export function openHelp(app) {
    const anyFunction = { name: "f", symbol: "f", dso: "f" };
    const actions = FUNCTION_ACTIONS.flat().filter(({ applies }) => applies(app, anyFunction));
    const sections = [
        ...app.views.filter(({ id }) => id === app.state.view).map(({ title, keys }) => section(title, keys)),
        section("Everywhere", [
            ...(app.summary.diff ? [["d D", "Go to the diff, or its flame graph"]] : []),
            ...PAGE_KEYS,
            ...(app.isOffline ? [] : FILTER_KEYS),
        ]),
        section(
            "The selected function",
            actions.map(({ key, title }) => [key, title]),
        ),
        section("Lists", LIST_KEYS),
        section("Timeline", app.isOffline ? [] : TIMELINE_KEYS),
    ];
    const close = h("button", { onclick: () => dialog.close() }, "Close");
    const dialog = h(
        "dialog",
        { class: "help", "aria-label": "Keys", closedby: "any", onclose: () => dialog.remove() },
        h("header", null, h("h2", null, "Keys"), close),
        h("div", { class: "help-sections" }, sections),
    );
    document.body.append(dialog);
    dialog.showModal();
}
