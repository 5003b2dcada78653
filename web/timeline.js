/** @import { ViewKind } from "./types.js" */

/** @type {ViewKind["create"]} */
export function createTimeline() {
    return { async update() {} };
}
