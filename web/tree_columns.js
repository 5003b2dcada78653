// The columns of a call tree, and the order that each gives.

import { heatCell } from "./cells.js";
import { functionColour } from "./colours.js";
import { h } from "./dom.js";
import { cost, counted, eventLabel, percent } from "./format.js";
import { isMatch, selfOf, totalOf } from "./tree_model.js";

/** @import { TreeAnswer, TreeNode } from "./tree_model.js" */
/** @import { App } from "./types.js" */

/**
 * @typedef {import("./columns.js").Column<TreeNode> & {rank: (node: TreeNode) => number | string}} RankedColumn
 */

/** Beyond this many events, only the picked one shows its self cost at first. */
const ROOMY_EVENTS = 3;

/**
 * @param {App} app
 * @param {TreeAnswer["columns"]} events
 * @returns {RankedColumn[]}
 */
function costColumns(app, events) {
    const isAlone = events.length === 1;
    return events.flatMap(({ event: index, base }, column) => {
        const event = app.summary.events[index];
        const label = eventLabel(app.summary.events, index);
        /** @type {(id: string, name: string, costOf: typeof totalOf) => RankedColumn} */
        const share = (id, name, costOf) => ({
            id: `${id}:${index}`,
            title: isAlone ? name : `${name} · ${label}`,
            help: `${name} cost, as a share of ${event.name}`,
            width: isAlone ? 96 : Math.min(200, 72 + 7.5 * label.length),
            align: "right",
            rank: (node) => costOf(node, column)[1],
            render(node) {
                const value = costOf(node, column);
                if (!value[0]) return "";
                const cell = heatCell(value[1] / base[1], percent(value[1], base[1]));
                cell.title = `${cost(value, event)} of ${event.name}, in ${counted(value[0], "sample")}`;
                return cell;
            },
        });
        /** @type {RankedColumn} */
        const amount = {
            id: `cost:${index}`,
            title: isAlone ? event.name : `Sum · ${event.name}`,
            help: `The total in the unit of ${event.name}`,
            width: 116,
            align: "right",
            hidden: !isAlone,
            rank: (node) => totalOf(node, column)[1],
            render: (node) => (totalOf(node, column)[0] ? cost(totalOf(node, column), event) : ""),
        };
        const hidden = events.length > ROOMY_EVENTS && index !== app.state.event;
        return [amount, share("total", "Total", totalOf), { ...share("self", "Self", selfOf), hidden }];
    });
}

/**
 * @param {App} app
 * @param {TreeNode} node
 * @param {number} least The share below which nodes are pooled.
 */
function nameCell(app, node, least) {
    const { fn } = node;
    if (!fn) {
        const note = least
            ? `${counted(node.pooled, "function")} under ${Number((100 * least).toPrecision(2))}%`
            : counted(node.pooled, "smaller function");
        return h("span", { class: "tree-note" }, note);
    }
    return h(
        "span",
        null,
        h("span", { class: "tree-swatch", style: { background: functionColour(fn) } }),
        h(isMatch(node, app.state.params.search) ? "mark" : "span", null, fn.name),
        fn.inlined && h("span", { class: "tree-note" }, " (inlined)"),
    );
}

/**
 * @param {App} app
 * @param {TreeAnswer} answer
 * @returns {RankedColumn[]}
 */
export function treeColumns(app, { columns, least }) {
    const library = (/** @type {TreeNode} */ node) => node.fn?.dso ?? "";
    /** @type {RankedColumn[]} */
    const names = [
        { id: "library", title: "Library", width: 140, rank: library, render: library },
        {
            id: "function",
            title: "Function",
            rank: (node) => node.fn?.name.toLowerCase() ?? "",
            render: (node) => nameCell(app, node, least),
        },
    ];
    return [...costColumns(app, columns), ...names].map((column) => ({ ...column, sortable: true }));
}

/**
 * Costs start with the largest, and names with the first. Ties go by the totals.
 * @param {RankedColumn} column
 * @param {boolean} isReversed
 * @param {number} picked The place of the picked event among the tree's.
 */
export function treeOrder({ rank, align }, isReversed, picked) {
    const descending = (align === "right") !== isReversed;
    /** @type {(a: TreeNode, b: TreeNode) => number} */
    const compare = (a, b) => {
        const [left, right] = descending ? [rank(b), rank(a)] : [rank(a), rank(b)];
        return Number(left > right) - Number(left < right) || totalOf(b, picked)[1] - totalOf(a, picked)[1];
    };
    return { descending, compare };
}
