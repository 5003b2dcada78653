// One side of the annotation: a grid of rows, with its order and its hidden columns in the URL.

import { hotRows } from "./annotate_listing.js";
import { h } from "./dom.js";
import { Grid } from "./grid.js";
import { ROW_HEIGHT } from "./scroller.js";

/** @import { Column } from "./annotate_columns.js" */
/** @import { Row } from "./annotate_listing.js" */
/** @import { GridOptions } from "./grid.js" */
/** @import { App } from "./types.js" */

/**
 * A callee stays under its call. Headings mean nothing out of order, and stay only while selected.
 * @param {Row[]} rows
 * @param {(row: Row) => number | string} order
 * @param {number} way 1 or -1
 * @param {number | undefined} selected
 */
function sorted(rows, order, way, selected) {
    return rows
        .filter(
            ({ row, index }) =>
                row !== "callee" && ((row !== "heading" && row !== "region") || index === selected),
        )
        .map((row) => ({ row, value: order(row) }))
        .sort((a, b) => way * (Number(a.value > b.value) - Number(a.value < b.value)))
        .flatMap(({ row }) => [row, ...(row.callees ?? [])]);
}

export class Pane {
    /** @type {Row[]} In the order of the code. */
    all = [];
    /** @type {Row[]} As they are shown. */
    rows = [];
    /** @type {Set<Row>} Those that belong to the other pane's selection. */
    #marked = new Set();
    /** @type {Set<Row>} */
    #found = new Set();
    #message = h("p", { class: "annotate-message" });
    #app;
    #name;
    #naturalOrder;

    /**
     * @param {App} app
     * @param {"source" | "assembly"} name
     * @param {string} naturalOrder the column whose order is that of the code
     * @param {Partial<GridOptions<Row>>} listeners
     */
    constructor(app, name, naturalOrder, listeners) {
        this.#app = app;
        this.#name = name;
        this.#naturalOrder = naturalOrder;
        this.element = h("section", { class: `annotate-pane annotate-${name}` }, this.#message);
        /** @type {Grid<Row>} */
        this.grid = new Grid(this.element, {
            ...listeners,
            label: name === "source" ? "Source" : "Assembly",
            columns: [],
            keyOf: (row) => row.index,
            rowClass: (row) => this.#classOf(row),
            onSort: (id) => this.#sortBy(id),
            onColumns: (hidden) => app.setParams({ [`${name}Hide`]: hidden.join() }, { replace: true }),
        });
    }

    /** A column's id, after a "-" if its order is reversed. */
    get #sort() {
        return this.#app.state.params[`${this.#name}Sort`] ?? this.#naturalOrder;
    }

    get isSorted() {
        return this.#sort !== this.#naturalOrder;
    }

    /** @param {string} id */
    #sortBy(id) {
        const sort = this.#sort === id ? `-${id}` : id;
        this.#app.setParams(
            { [`${this.#name}Sort`]: sort !== this.#naturalOrder && sort },
            { replace: true },
        );
        this.grid.focus();
    }

    /** @param {Row} row */
    #classOf(row) {
        const classes = {
            marked: this.#marked.has(row),
            found: this.#found.has(row),
            gap: row.followsGap && !this.isSorted,
            idle: row.row === "line" && !row.hasCode,
            within: row.within,
        };
        const names = Object.entries(classes).flatMap(([name, applies]) => (applies ? [name] : []));
        return [`is-${row.row}`, ...names].join(" ");
    }

    /**
     * @param {Row[]} rows
     * @param {Column[]} columns
     */
    show(rows, columns) {
        const hidden = this.#app.state.params[`${this.#name}Hide`]?.split(",");
        const isReversed = this.#sort.startsWith("-");
        const {
            id = "",
            order,
            align,
        } = columns.find(({ id }) => id === this.#sort.slice(Number(isReversed))) ?? {};
        const selected = rows === this.all ? this.grid.selected?.index : undefined;
        this.all = rows;
        this.rows = order && this.isSorted ? sorted(rows, order, isReversed ? -1 : 1, selected) : rows;
        this.grid.element.hidden = !rows.length;
        this.grid.setRows([]);
        this.grid.setColumns(
            columns.map((column) => ({
                ...column,
                sortable: Boolean(column.order),
                hidden: hidden?.includes(column.id) ?? column.hidden,
            })),
        );
        const isFigure = align === "right" && id !== this.#naturalOrder && id !== "offset";
        this.grid.setSort(id, isFigure !== isReversed);
        this.grid.setRows(this.rows);
        this.grid.select(selected ?? null);
    }

    /** @param {string} text Why something is missing, or "". */
    tell(text) {
        this.#message.textContent = text;
    }

    /**
     * @param {Row | undefined} row
     * @param {boolean} [inMiddle] of the pane, wherever it was
     */
    select(row, inMiddle = false) {
        this.grid.select(row?.index ?? null);
        if (row && inMiddle)
            this.grid.scrollTo(this.grid.selectedIndex * ROW_HEIGHT - this.grid.element.clientHeight / 2.5);
    }

    /** @param {Row[]} rows */
    mark(rows) {
        if (!rows.length && !this.#marked.size) return;
        this.#marked = new Set(rows);
        this.grid.refresh();
    }

    /**
     * Marks the rows that have the text, in any case, and says how many do.
     * @param {string} text
     */
    search(text) {
        const wanted = text.toLowerCase();
        const has = (/** @type {Row} */ row) =>
            [row.text, row.link?.name, row.address].some((own) => own?.toLowerCase().includes(wanted));
        this.#found = new Set(wanted ? this.all.filter(has) : []);
        this.grid.refresh();
        return this.#found.size;
    }

    /**
     * The next row that the search found, round the end.
     * @param {number} step 1 or -1; 0 starts at the selection itself
     */
    nextFound(step) {
        const { length } = this.rows;
        const start = Math.max(0, this.grid.selectedIndex) + step + length;
        for (let i = 0; i < length; i++) {
            const row = this.rows[(start + i * (step || 1) + length) % length];
            if (this.#found.has(row)) return row;
        }
        return undefined;
    }

    /**
     * From a row without cost, it is the hottest.
     * @param {number} step 1 for the next cooler, -1 for the next hotter, 0 for the hottest
     * @returns {Row | undefined}
     */
    nextHot(step) {
        const hot = hotRows(this.all, this.#app.state.event);
        const { selected } = this.grid;
        const at = selected && step ? hot.indexOf(selected.call ?? selected) : -1;
        return hot[at < 0 ? 0 : (at + step + hot.length) % hot.length];
    }
}
