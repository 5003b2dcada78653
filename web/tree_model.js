// The part of a call tree that has been fetched. A node's path is the marks on the way to it, end to end.

/** @import { Cost, Fn } from "./types.js" */

/**
 * @typedef {object} TreeNode
 * @property {string} path
 * @property {number} depth 0 for the root
 * @property {TreeNode} [parent]
 * @property {Fn | null} fn null for a pool
 * @property {number} pooled how many small nodes it stands for, or 0
 * @property {TreeNode[] | null} children null until they are fetched
 * @property {Cost[]} costs the total and the self cost of each column
 */
/** @typedef {[number, string, number, number, ...Cost[]]} Row */
/** @typedef {{event: number, base: Cost}} TreeColumn */
/** @typedef {{columns: TreeColumn[], least: number, nodes: Row[], functions: Fn[]}} TreeAnswer */

const MARK_LENGTH = 8;
const FOLDED = 1;
const HOT_SHARE = 0.05;
const MOST_FIRST_CALLERS = 16;
const POOL = "rest";
const UP = ".";

/** @param {TreeNode} node @param {number} column */
export const totalOf = (node, column) => node.costs[2 * column];

/** @param {TreeNode} node @param {number} column */
export const selfOf = (node, column) => node.costs[2 * column + 1];

/**
 * The nodes of an answer, whose first is at `path`.
 * @param {TreeAnswer} answer
 * @param {string} path
 */
export function readTree(answer, path) {
    /** @type {TreeNode[]} */
    const way = [];
    for (const [level, mark, fn, fold, ...costs] of answer.nodes) {
        const parent = way[level - 1];
        way[level] = {
            path: parent ? parent.path + (mark || POOL) : path,
            depth: path.length / MARK_LENGTH + level,
            parent,
            fn: answer.functions[fn] ?? null,
            pooled: Math.max(0, -fn),
            children: fold === FOLDED ? null : [],
            costs,
        };
        parent?.children?.push(way[level]);
    }
    return way[0];
}

/**
 * @param {TreeNode} parent
 * @param {TreeNode[]} children
 */
export function adopt(parent, children) {
    parent.children = children;
    for (const child of children) child.parent = parent;
}

/**
 * The paths above one, without the root's.
 * @param {string} path
 */
export function pathsAbove(path) {
    const length = Math.ceil(path.length / MARK_LENGTH) - 1;
    return Array.from({ length }, (_, level) => path.slice(0, (level + 1) * MARK_LENGTH));
}

/**
 * The first node on the way to `path` that may be in a pool, with that pool and their parent.
 * @param {TreeNode} root
 * @param {string} path
 */
export function findPooled(root, path) {
    let parent = root;
    for (const step of [...pathsAbove(path), path]) {
        const child = parent.children?.find((node) => node.path === step);
        const pool = parent.children?.find((node) => node.pooled);
        if (!child) return pool && /^([0-9a-f]{8})+$/.test(step) ? { parent, pool, path: step } : null;
        parent = child;
    }
    return null;
}

/**
 * Gives a node of a pool a row of its own.
 * @param {{parent: TreeNode, pool: TreeNode}} place
 * @param {TreeNode} node
 */
export function takeFromPool({ parent, pool }, node) {
    pool.pooled--;
    pool.costs = pool.costs.map(([samples, period], i) => [
        samples - node.costs[i][0],
        period - node.costs[i][1],
    ]);
    adopt(parent, [node, ...(parent.children ?? []).filter((child) => child !== pool || pool.pooled)]);
}

/**
 * The nodes to unfold, from `top` on, to follow the costliest child as long as it stands out.
 * @param {TreeNode} top
 * @param {number} column
 * @param {boolean} isBottomUp
 */
export function hotPath(top, column, isBottomUp) {
    const period = (/** @type {TreeNode} */ node) => totalOf(node, column)[1];
    const nodes = [top];
    for (let node = top; ;) {
        const named = node.children?.filter((child) => child.fn) ?? [];
        if (!named.length) return nodes;
        const hottest = named.reduce((best, child) => (period(child) > period(best) ? child : best));
        const own = isBottomUp ? 0 : selfOf(node, column)[1];
        if (period(hottest) <= own || period(hottest) < period(top) * HOT_SHARE) return nodes;
        nodes.push(hottest);
        node = hottest;
    }
}

/**
 * The paths that are unfolded at first. Bottom-up, the callers of one function must not push the other
 * functions out of sight.
 * @param {TreeNode} root
 * @param {number} column
 * @param {boolean} isBottomUp
 */
export function firstPaths(root, column, isBottomUp) {
    let room = isBottomUp ? MOST_FIRST_CALLERS : Infinity;
    return hotPath(root, column, isBottomUp)
        .slice(1)
        .filter(({ children }) => (room -= children?.length ?? 0) >= 0)
        .map(({ path }) => path);
}

/**
 * The rows in sight, in order.
 * @param {TreeNode} root
 * @param {Set<string>} open
 * @param {(a: TreeNode, b: TreeNode) => number} compare
 */
export function listRows(root, open, compare) {
    const rows = [];
    for (const pending = [root]; ;) {
        const node = pending.pop();
        if (!node) return rows;
        if (node !== root) rows.push(node);
        if (node !== root && !open.has(node.path)) continue;
        const children = node.children?.sort((a, b) => a.pooled - b.pooled || compare(a, b)) ?? [];
        for (let index = children.length; index--;) pending.push(children[index]);
    }
}

/**
 * Unfolded paths, for the URL: a walk in which each mark is a step down, and each dot a step up.
 * @param {Set<string>} open
 */
export function packPaths(open) {
    let text = "";
    let at = "";
    for (const path of [...open].sort()) {
        const parent = path.slice(0, -MARK_LENGTH);
        if (!at.startsWith(parent)) continue;
        text += UP.repeat((at.length - parent.length) / MARK_LENGTH) + path.slice(-MARK_LENGTH);
        at = path;
    }
    return text || UP;
}

/** @param {string} text */
export function unpackPaths(text) {
    /** @type {Set<string>} */
    const open = new Set();
    let at = "";
    for (const [step] of text.matchAll(/[0-9a-f]{8}|\./g)) {
        at = step === UP ? at.slice(0, -MARK_LENGTH) : at + step;
        open.add(at);
    }
    return open;
}

/** @typedef {{cost: Cost, count: number, paths: string[]}} TreeSearch */

/** @param {TreeNode} node @param {string} text */
export const isMatch = (node, text) => !!text && !!node.fn?.name.toLowerCase().includes(text.toLowerCase());

/**
 * What api/tree-search gives, as far as the nodes at hand can tell.
 * @param {TreeNode} root
 * @param {string} text
 * @param {number} column
 * @returns {TreeSearch}
 */
export function searchNodes(root, text, column) {
    const found = [];
    const pending = [...(root.children ?? [])];
    for (let node; (node = pending.pop());)
        if (isMatch(node, text)) found.push(node);
        else pending.push(...(node.children ?? []));
    found.sort((a, b) => totalOf(b, column)[1] - totalOf(a, column)[1]);
    const costs = found.map((node) => totalOf(node, column));
    return {
        cost: costs.reduce((sum, cost) => [sum[0] + cost[0], sum[1] + cost[1]], [0, 0]),
        count: found.length,
        paths: found.map((node) => node.path),
    };
}
