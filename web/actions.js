// What can be done with a function, from its menu or by a key.

/** @import { App, Fn } from "./types.js" */
/** @import { MenuItem } from "./menu.js" */

/**
 * @typedef {object} Action
 * @property {string} key
 * @property {string} title
 * @property {(app: App, fn: Fn) => boolean} applies
 * @property {(app: App, fn: Fn) => void} run
 */

/** @type {(key: string, title: string, view: string) => Action} */
const opening = (key, title, view) => ({
    key,
    title,
    applies: (app, fn) => fn.symbol !== null && app.views.some(({ id }) => id === view),
    run: (app, fn) => app.openFunction(view, fn),
});

/** @type {(key: string, title: string, kind: string, member: "symbol" | "dso") => Action} */
const filtering = (key, title, kind, member) => ({
    key,
    title,
    applies: (app, fn) => !app.isOffline && Boolean(fn[member]),
    run: (app, fn) => app.pushZoom(`${kind}:${fn[member]}`),
});

/** @type {Action["run"]} */
async function copyName(app, fn) {
    try {
        await navigator.clipboard.writeText(fn.name);
        app.say("Copied the name");
    } catch {
        app.say("The browser does not let this page copy");
    }
}

/** @type {Action[][]} */
export const FUNCTION_ACTIONS = [
    [opening("a", "Annotate", "annotate"), opening("c", "Callers and callees", "calls")],
    [
        filtering("f", "Focus on function", "function", "symbol"),
        filtering("r", "Make it the root", "callees", "symbol"),
        filtering("x", "Exclude function", "no-function", "symbol"),
        filtering("h", "Hide function's frames", "hide-function", "symbol"),
    ],
    [
        filtering("F", "Focus on library", "library", "dso"),
        filtering("X", "Exclude library", "no-library", "dso"),
        filtering("H", "Hide library's frames", "hide-library", "dso"),
    ],
    [{ key: "y", title: "Copy name", applies: () => true, run: copyName }],
];

/**
 * @param {App} app
 * @param {Fn} fn
 * @returns {MenuItem[][]}
 */
export function functionItems(app, fn) {
    return FUNCTION_ACTIONS.map((group) =>
        group
            .filter(({ applies }) => applies(app, fn))
            .map(({ key, title, run }) => ({ key, title, run: () => run(app, fn) })),
    );
}
