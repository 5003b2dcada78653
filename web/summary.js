import { h } from "./dom.js";

/** @import { ViewKind } from "./types.js" */

/** @type {ViewKind["create"]} */
export function createSummary(root, app) {
    root.append(h("p", null, app.summary.verdict));
    return { async update() {} };
}
