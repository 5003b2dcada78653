// The words of a diff. Its figures come from the server as texts, so they read as on the command line.

/** @import { Change } from "./types.js" */

/** Places among a change's figures. */
export const FIGURE = { before: 0, after: 1, delta: 2, growth: 3, shareBefore: 4, shareAfter: 5 };

export const MEASURE_TITLES = { inclusive: "Incl.", self: "Self" };

/** @param {string[]} figures */
export function fromTo(figures) {
    return `${figures[FIGURE.before]} → ${figures[FIGURE.after]}`;
}

/** @param {Change} change */
export function verdict({ trend }) {
    return trend ? "significant" : "within noise";
}
