// The summary's short lists of where the self cost is, under the filters.

import { heatCell } from "./cells.js";
import { h } from "./dom.js";
import { cost, percent } from "./format.js";
import { Grid } from "./grid.js";
import { ROW_HEIGHT } from "./scroller.js";
import { AskError, NO_RESULT } from "./source.js";

/** @import { Column } from "./grid.js" */
/** @import { App, Cost, Fn, State, View } from "./types.js" */

/** @typedef {{key: string, self: Cost, cells: string[], function?: Fn, zooms: Record<string, string>}} ReportRow */
/** @typedef {ReportRow & {share: number, name: string}} HotRow */

/**
 * @typedef {object} HotKind
 * @property {string} id
 * @property {string} title
 * @property {string} heading Of the column of names.
 * @property {string} keys For api/report; the last is the name.
 * @property {string} [zoom] The kind of filter that a row adds. Without one it opens its function.
 */

const ROW_COUNT = 10;

/** @type {HotKind[]} */
export const HOT_LISTS = [
    { id: "functions", title: "Hottest functions", heading: "Function", keys: "dso,symbol" },
    { id: "libraries", title: "Hottest libraries", heading: "Library", keys: "dso", zoom: "library" },
    { id: "commands", title: "Hottest commands", heading: "Command", keys: "comm", zoom: "command" },
];

/**
 * @param {App} app
 * @param {HotKind} kind
 * @param {HotRow} row
 * @returns {Partial<State> | null} Where the row leads.
 */
function targetOf(app, { zoom }, row) {
    const fn = row.function;
    if (zoom)
        return zoom in row.zooms
            ? { view: "flame", zooms: [...app.state.zooms, `${zoom}:${row.zooms[zoom]}`] }
            : null;
    return fn?.symbol
        ? { view: app.event.hasStacks ? "calls" : "annotate", params: { symbol: fn.symbol, dso: fn.dso } }
        : null;
}

/**
 * @param {App} app
 * @param {HotKind} kind
 * @returns {Column<HotRow>[]}
 */
function columnsOf(app, kind) {
    const link = (/** @type {HotRow} */ row) => {
        const target = targetOf(app, kind, row);
        return target ? h("a", { href: app.href(target), tabIndex: -1 }, row.name) : row.name;
    };
    const library = (/** @type {HotRow} */ row) => h("span", { class: "muted" }, row.function?.dso);
    return [
        {
            id: "self",
            title: "Self",
            width: 76,
            align: "right",
            render: (row) => heatCell(row.share, percent(row.share)),
        },
        {
            id: "cost",
            title: "Cost",
            width: 100,
            align: "right",
            hidden: Boolean(kind.zoom),
            render: (row) => cost(row.self, app.event),
        },
        { id: "name", title: kind.heading, render: link },
        ...(kind.zoom ? [] : [{ id: "dso", title: "Library", width: 140, render: library }]),
    ];
}

/**
 * @param {HTMLElement} root
 * @param {App} app
 * @param {HotKind} kind
 * @returns {View}
 */
export function createHotList(root, app, kind) {
    const box = h("div", { style: { height: `${(ROW_COUNT + 1) * ROW_HEIGHT}px` } });
    root.append(box);
    /** @type {Grid<HotRow>} */
    const grid = new Grid(box, {
        label: kind.title,
        columns: columnsOf(app, kind),
        empty: "No samples",
        keyOf: (row) => row.key,
        onOpen: (row) => app.go(targetOf(app, kind, row) ?? {}),
        onMenu: kind.zoom ? undefined : (row, x, y) => row.function && app.functionMenu(row.function, x, y),
        onKey: (event, row) => row.function && app.functionKey(event, row.function),
    });
    return {
        async update(signal) {
            const question = {
                keys: kind.keys,
                children: 0,
                hierarchy: 0,
                group: 0,
                branches: 0,
                count: ROW_COUNT,
            };
            // The rest of the summary may tell why there are no samples, so it stays.
            /** @type {{base: Cost, rows: ReportRow[]}} */
            const { base, rows } = await app.ask("report", question, signal).catch((error) => {
                if (signal.aborted || !(error instanceof AskError && error.status === NO_RESULT)) throw error;
                return { rows: [] };
            });
            grid.setRows(
                rows.map((row) => ({
                    ...row,
                    share: row.self[1] / (base[1] || 1),
                    name: row.function?.name ?? row.cells.at(-1) ?? "",
                })),
            );
        },
    };
}
