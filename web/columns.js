// The columns of a grid: their widths, their heading, and the menu that sorts and hides them.

import { h } from "./dom.js";
import { openMenu } from "./menu.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} id
 * @property {string} title
 * @property {(row: Row) => Node | string} render
 * @property {number | string} [width] In pixels, or a CSS grid track. Without one it shares the rest.
 * @property {string} [align] "left", "right" or "center".
 * @property {boolean} [sortable]
 * @property {boolean} [hidden] Until the reader chooses otherwise.
 * @property {boolean} [tree] It is indented and folds. The first that has no width in pixels by default.
 * @property {string} [help]
 */

const LEAST_FLEXIBLE_WIDTH = 160;

/** @template Row */
export class Columns {
    element = h("div", { class: "grid-head", role: "row", "aria-rowindex": 1 });
    /** @type {Column<Row>[]} */
    shown = [];
    /** @type {Column<Row> | undefined} */
    tree;
    /** @type {Column<Row>[]} */
    #all = [];
    /** @type {Map<string, boolean>} */
    #chosen = new Map();
    #sort = { id: "", descending: true };
    #listener;

    /** @param {{onSort: (id: string) => void, onShow: (hidden: string[]) => void}} listener */
    constructor(listener) {
        this.#listener = listener;
        this.element.addEventListener("contextmenu", (event) => {
            event.preventDefault();
            this.openMenu(event.clientX, event.clientY);
        });
    }

    /**
     * @param {Column<Row>[]} columns
     * @param {boolean} [overridesReader]
     */
    set(columns, overridesReader = false) {
        if (overridesReader) this.#chosen.clear();
        this.#all = columns;
        this.shown = columns.filter(({ id, hidden }) => this.#chosen.get(id) ?? !hidden);
        this.tree =
            this.shown.find(({ tree }) => tree) ??
            this.shown.find(({ width }) => typeof width !== "number") ??
            this.shown[0];
        this.element.replaceChildren(...this.shown.map((column) => this.#heading(column)));
    }

    /**
     * @param {string} id
     * @param {boolean} descending
     */
    setSort(id, descending) {
        this.#sort = { id, descending };
        this.set(this.#all);
    }

    /**
     * @param {HTMLElement} grid
     * @param {number} indent What the deepest row in sight needs, in pixels.
     */
    layOut(grid, indent) {
        let least = 0;
        const tracks = this.shown.map((column) => {
            const { width } = column;
            const pixels =
                (typeof width === "number" ? width : LEAST_FLEXIBLE_WIDTH) +
                (column === this.tree && typeof width !== "number" ? indent : 0);
            if (typeof width === "string" && !/^[\d.]+fr$/.test(width)) {
                least += Number(/(\d+)px/.exec(width)?.[1] ?? 0);
                return width;
            }
            least += pixels;
            return typeof width === "number" ? `${pixels}px` : `minmax(${pixels}px, ${width ?? "1fr"})`;
        });
        grid.style.setProperty("--columns", tracks.join(" "));
        grid.style.setProperty("--least-width", `${least}px`);
    }

    /** @param {Column<Row>} column */
    #heading({ id, title, help, align, sortable }) {
        const order = this.#sort.descending ? "descending" : "ascending";
        const props = {
            class: `grid-cell ${align ?? ""} ${sortable ? "sortable" : ""}`,
            role: "columnheader",
            title: help ?? title,
            "data-column": id,
            "aria-sort": id === this.#sort.id ? order : null,
            onclick: sortable ? () => this.#listener.onSort(id) : null,
        };
        return h("div", props, title);
    }

    /**
     * @param {number} x
     * @param {number} y
     */
    openMenu(x, y) {
        const showing = this.#all.map((column) => ({
            title: column.title || column.id,
            checked: this.shown.includes(column),
            run: () => this.#toggle(column.id),
        }));
        const sorting = this.shown
            .filter(({ sortable }) => sortable)
            .map(({ id, title }) => ({ title: `Sort by ${title}`, run: () => this.#listener.onSort(id) }));
        openMenu("Columns", [showing, sorting], x, y);
    }

    /** @param {string} id */
    #toggle(id) {
        const isShown = this.shown.some((column) => column.id === id);
        if (isShown && this.shown.length === 1) return;
        this.#chosen.set(id, !isShown);
        this.set(this.#all);
        this.#listener.onShow(
            this.#all.filter((column) => !this.shown.includes(column)).map((column) => column.id),
        );
    }
}
