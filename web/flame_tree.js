// The replies of api/flame, which src/web/flame.c describes. An exported page has only whole replies, so it
// zooms and searches within those.

/** @import { Box } from "./box_graph.js" */
/** @import { Changes, Cost, Fn } from "./types.js" */

/** @typedef {[parent: number, fn: number, cost: Cost, self: Cost, narrow: number, key: string, changes?: Changes]} FlameNode */
/** @typedef {{base: Cost, depth: number, isFocusLost: boolean, boxes: FlameNode[], functions: Fn[]}} Flame */

/**
 * The focus and the boxes above it all span the focus's period.
 * @param {Flame} flame
 */
export function layOut({ boxes: nodes, functions, depth }) {
    /** @type {Box[]} */
    const boxes = [];
    /** @type {number[]} Where each box's next child starts. */
    const edges = [];
    for (const [index, [above, fn, cost, self, , key, changes]] of nodes.entries()) {
        const parent = boxes[above] ?? null;
        const from = edges[above] ?? 0;
        const to = from + (index < depth ? nodes[depth][2] : cost)[1];
        if (parent) edges[above] = to;
        edges.push(from);
        const level = parent ? parent.level + 1 : 0;
        boxes.push({
            parent,
            level,
            from,
            to,
            fn: functions[fn] ?? null,
            key,
            cost,
            self,
            changes,
            isFaded: index < depth,
        });
    }
    for (const [index, { 4: narrow }] of nodes.entries()) {
        if (narrow && index >= depth) boxes[index].narrow = { from: edges[index], to: edges[index] + narrow };
    }
    return boxes;
}

/**
 * What the server would say for a focus, as far as a reply without one tells.
 * @param {Flame} whole
 * @param {string} key
 * @returns {Flame}
 */
export function cutFocus(whole, key) {
    const focus = whole.boxes.findIndex((node) => node[5] === key);
    if (focus <= 0) return { ...whole, isFocusLost: focus < 0 };
    const way = [];
    for (let index = focus; index >= 0; index = whole.boxes[index][0]) way.push(index);
    const places = new Map(way.reverse().map((index, place) => [index, place]));
    for (const [index, [parent]] of whole.boxes.entries()) {
        if (index > focus && (places.get(parent) ?? -1) >= way.length - 1) places.set(index, places.size);
    }
    const boxes = [...places.keys()].map((index) => {
        const [parent, ...rest] = whole.boxes[index];
        return /** @type {FlameNode} */ ([places.get(parent) ?? -1, ...rest]);
    });
    return { ...whole, boxes, depth: way.length - 1 };
}

/**
 * What api/matches would say. It is only a lower bound if boxes that were left out could match too.
 * @param {Flame} whole
 * @param {(fn: Fn) => boolean} matches
 */
export function searchWhole(whole, matches) {
    /** @type {Cost} */
    const cost = [0, 0];
    /** @type {boolean[]} */
    const isCounted = [];
    let isLowerBound = false;
    for (const [parent, fn, [samples, period], , narrow] of whole.boxes) {
        const isFirst = !isCounted[parent] && fn >= 0 && matches(whole.functions[fn]);
        if (isFirst) [cost[0], cost[1]] = [cost[0] + samples, cost[1] + period];
        isCounted.push(isFirst || isCounted[parent]);
        isLowerBound ||= narrow > 0 && !isCounted.at(-1);
    }
    return { cost, base: whole.base, isLowerBound };
}
