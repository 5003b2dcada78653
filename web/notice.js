// What stands in for a view that has nothing to show: the cause, and the ways out.

import { h } from "./dom.js";
import { AskError, MALFORMED, NO_RESULT, UNREACHABLE } from "./source.js";

/** @import { App } from "./types.js" */

/** @type {Record<number, string>} */
const HEADINGS = {
    [NO_RESULT]: "Nothing to show",
    [MALFORMED]: "This cannot be shown",
    [UNREACHABLE]: "The server does not answer",
};

/** @param {unknown} error */
export function messageOf(error) {
    return error instanceof Error ? error.message : String(error);
}

/**
 * @param {unknown} error A view may throw a plain Error to say why it is empty.
 * @param {() => void} retry
 * @param {App} [app]
 */
export function notice(error, retry, app) {
    const isPlain = error instanceof Error && error.name === "Error";
    const status = error instanceof AskError ? error.status : isPlain ? NO_RESULT : -1;
    const isLasting = status === NO_RESULT || status === MALFORMED;
    /** @type {(title: string, onclick: () => void) => HTMLElement} */
    const button = (title, onclick) => h("button", { onclick }, title);
    const ways = isLasting ? [] : [button("Try again", retry)];
    if (app && status !== UNREACHABLE) {
        const { zooms, params } = app.state;
        if (zooms.length)
            ways.push(button("Remove the last filter", () => app.go({ zooms: zooms.slice(0, -1) })));
        if (Object.keys(params).length) ways.push(button("Reset this view", () => app.go({ params: {} })));
    }
    return h(
        "div",
        { class: status === NO_RESULT ? "notice" : "notice broken", role: "alert" },
        h("h2", null, HEADINGS[status] ?? "Something went wrong"),
        h("p", null, messageOf(error)),
        ways,
    );
}
