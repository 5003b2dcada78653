// The list, tree and table of every view. Only the rows in sight are elements, so their number does not
// matter. The selection is a key, and so survives sorting and new rows.

import { Columns } from "./columns.js";
import { h, isShortcut } from "./dom.js";
import { INDENT, rowElement, showCutText } from "./grid_row.js";
import { ROW_HEIGHT, Scroller } from "./scroller.js";

/**
 * @template Row
 * @typedef {import("./columns.js").Column<Row>} Column
 */

/**
 * An array, or rows that come in pages. `need` is told of rows in sight that are missing; they are drawn when
 * the promise that it returns resolves, or at `refresh`.
 * @template Row
 * @typedef {{length: number, at(i: number): Row | undefined, need?(first: number, count: number): unknown}} Rows
 */

/**
 * @template Row
 * @typedef {object} GridOptions
 * @property {string} label
 * @property {Column<Row>[]} columns
 * @property {(row: Row) => string | number} keyOf
 * @property {string} [empty] Shown in place of no rows.
 * @property {(row: Row) => unknown} [onSelect] Only for the reader's own choice, not for `select`.
 * @property {(row: Row) => unknown} [onOpen]
 * @property {(id: string) => unknown} [onSort]
 * @property {(hidden: string[]) => unknown} [onColumns] For a view that keeps them in the URL.
 * @property {(row: Row, x: number, y: number) => unknown} [onMenu]
 * @property {(event: KeyboardEvent, row: Row) => unknown} [onKey] Has the first go; true if it used the key.
 * @property {(row: Row) => unknown} [onToggle]
 * @property {(row: Row) => number} [depthOf]
 * @property {(row: Row) => "open" | "closed" | null} [foldOf]
 * @property {(row: Row) => string | null | undefined} [rowClass]
 * @property {() => unknown} [onScroll] Called after each drawing.
 */

/** @template Row */
export class Grid {
    #options;
    /** @type {Columns<Row>} */
    #columns;
    /** @type {Rows<Row>} */
    #rows = [];
    /** @type {Map<number, {row: Row | undefined, element: HTMLElement}>} */
    #drawn = new Map();
    /** @type {string | number | null} */
    #key = null;
    #index = -1;
    /** The reader has moved to a row that has not come yet. */
    #awaitsRow = false;
    #scroller;
    #id = `grid-${Math.random().toString(36).slice(2)}`;
    #window = h("div", { class: "grid-rows", role: "rowgroup" });
    #body = h("div", { class: "grid-body" }, this.#window);
    #empty = h("p", { class: "grid-empty", hidden: true });

    /**
     * @param {HTMLElement} root
     * @param {GridOptions<Row>} options
     */
    constructor(root, options) {
        this.#options = options;
        this.#columns = new Columns({
            onSort: (id) => options.onSort?.(id),
            onShow: (hidden) => {
                this.refresh();
                options.onColumns?.(hidden);
            },
        });
        const props = {
            class: "grid",
            role: options.foldOf ? "treegrid" : "grid",
            tabIndex: 0,
            "aria-label": options.label,
        };
        this.element = h("div", props, this.#columns.element, this.#body, this.#empty);
        this.#scroller = new Scroller(this.element);
        this.element.style.setProperty("--row-height", `${ROW_HEIGHT}px`);
        this.#empty.textContent = options.empty ?? "No rows";
        this.element.addEventListener("scroll", () => this.#draw());
        this.element.addEventListener("keydown", (event) => this.#onKey(event));
        this.#window.addEventListener("mousedown", (event) => this.#onPress(event));
        this.#window.addEventListener("mouseover", showCutText);
        this.#window.addEventListener("contextmenu", (event) => {
            if (!options.onMenu || this.selected === undefined) return;
            event.preventDefault();
            options.onMenu(this.selected, event.clientX, event.clientY);
        });
        root.append(this.element);
        new ResizeObserver(() => this.#draw()).observe(this.element);
        this.#columns.set(options.columns);
    }

    /** The selected row. */
    get selected() {
        return this.#index < 0 ? undefined : this.#rows.at(this.#index);
    }

    /** -1 if there is none. */
    get selectedIndex() {
        return this.#index;
    }

    /** The rows in sight, if only in part. */
    get visible() {
        return this.#scroller.visible;
    }

    /** How far the rows are scrolled, in pixels. */
    get offset() {
        return this.#scroller.offset;
    }

    /** @param {Rows<Row>} rows */
    setRows(rows) {
        const isSamePages = rows === this.#rows && Boolean(rows.need);
        this.#rows = rows;
        this.#scroller.setLength(rows.length);
        this.#body.style.height = `${this.#scroller.extent}px`;
        this.#empty.hidden = rows.length > 0;
        this.element.ariaRowCount = String(rows.length + 1);
        this.#awaitsRow &&= isSamePages;
        if (!this.#awaitsRow) this.#index = this.#find(this.#key);
        if (!isSamePages) this.#scroller.reveal(this.#index);
        this.refresh();
    }

    /** @param {Column<Row>[]} columns */
    setColumns(columns) {
        this.#columns.set(columns, Boolean(this.#options.onColumns));
        this.refresh();
    }

    /**
     * @param {string} id
     * @param {boolean} descending
     */
    setSort(id, descending) {
        this.#columns.setSort(id, descending);
    }

    /**
     * @param {string | number | null} key
     * @returns Whether there is such a row.
     */
    select(key) {
        this.selectIndex(this.#find(key));
        this.#key = key;
        return this.#index >= 0;
    }

    /** @param {number} index Its row need not have come yet. */
    selectIndex(index) {
        this.#index = index;
        this.#awaitsRow = index >= 0 && this.selected === undefined;
        this.#key = this.selected === undefined ? null : this.#options.keyOf(this.selected);
        this.#scroller.reveal(this.#index);
        this.#draw();
    }

    /** @param {number} offset */
    scrollTo(offset) {
        this.#scroller.moveTo(offset);
        this.#draw();
    }

    focus() {
        this.element.focus({ preventScroll: true });
    }

    /** Renders the rows in sight again. */
    refresh() {
        this.#drawn.clear();
        this.#window.replaceChildren();
        this.#draw();
    }

    /** @param {string | number | null} key */
    #find(key) {
        if (key === null) return -1;
        const hasKey = (/** @type {number} */ i) => {
            const row = this.#rows.at(i);
            return row !== undefined && this.#options.keyOf(row) === key;
        };
        if (this.#index >= 0 && this.#index < this.#rows.length && hasKey(this.#index)) return this.#index;
        for (let i = 0; i < this.#rows.length; i++) if (hasKey(i)) return i;
        return -1;
    }

    #draw() {
        this.#scroller.followScrollBar();
        const { first, count } = this.visible;
        const indices = Array.from({ length: count }, (_, i) => first + i);
        this.#drawRows(indices);
        this.#window.style.top = `${this.#scroller.top}px`;
        const rows = indices.map((i) => this.#rows.at(i));
        const depths = rows.map((row) => (row === undefined ? 0 : (this.#options.depthOf?.(row) ?? 0)));
        this.#columns.layOut(this.element, INDENT * Math.max(0, ...depths));
        if (this.#drawn.has(this.#index))
            this.element.setAttribute("aria-activedescendant", `${this.#id}-${this.#index}`);
        else this.element.removeAttribute("aria-activedescendant");
        if (rows.includes(undefined)) this.#fetch(first, count);
        if (this.#awaitsRow && this.selected !== undefined) this.#announce(this.selected);
        this.#options.onScroll?.();
    }

    /**
     * Leaves alone the elements that stay, so that a click or a text selection on them goes on.
     * @param {number[]} indices
     */
    #drawRows(indices) {
        for (const [index, { row, element }] of this.#drawn) {
            if (indices.includes(index) && (row !== undefined || this.#rows.at(index) === undefined))
                continue;
            element.remove();
            this.#drawn.delete(index);
        }
        indices.forEach((index, place) => {
            let drawn = this.#drawn.get(index);
            if (!drawn) {
                const row = this.#rows.at(index);
                drawn = { row, element: rowElement(row, index, this.#columns, this.#options) };
                drawn.element.id = `${this.#id}-${index}`;
                this.#drawn.set(index, drawn);
                this.#window.insertBefore(drawn.element, this.#window.children[place] ?? null);
            }
            drawn.element.ariaSelected = String(index === this.#index);
        });
    }

    /**
     * @param {number} first
     * @param {number} count
     */
    async #fetch(first, count) {
        const rows = this.#rows;
        const missing = [...this.#drawn].filter(([, { row }]) => row === undefined);
        await rows.need?.(first, count);
        if (rows === this.#rows && missing.some(([index]) => rows.at(index) !== undefined)) this.#draw();
    }

    /** @param {Row} row */
    #announce(row) {
        this.#awaitsRow = false;
        this.#key = this.#options.keyOf(row);
        this.#options.onSelect?.(row);
    }

    /** @param {number} wanted */
    #moveTo(wanted) {
        const index = Math.min(this.#rows.length - 1, Math.max(0, wanted));
        const hasMoved = index !== this.#index;
        this.selectIndex(index);
        if (hasMoved && this.selected !== undefined) this.#announce(this.selected);
    }

    /** @param {MouseEvent} event */
    #onPress(event) {
        const target = /** @type {Element} */ (event.target);
        const pressed = target.closest(".grid-row");
        if (!pressed || (event.button === 0 && target.closest("a, button"))) return;
        const isTwisty = target.matches(".twisty.open, .twisty.closed");
        this.focus();
        this.#moveTo(Number(pressed.ariaRowIndex) - 2);
        const row = this.selected;
        if (row !== undefined && event.button === 0) {
            if (isTwisty) this.#options.onToggle?.(row);
            else if (event.detail === 2) this.#options.onOpen?.(row);
        }
        // A press on an element that has been replaced would take the focus away.
        if (!target.isConnected || event.detail > 1) event.preventDefault();
    }

    /** @param {KeyboardEvent} event */
    #onKey(event) {
        if (!isShortcut(event)) return;
        const row = this.selected;
        if (
            (row !== undefined && this.#options.onKey?.(event, row)) ||
            event.defaultPrevented ||
            this.#useKey(event.key, row)
        ) {
            event.preventDefault();
        }
    }

    /**
     * @param {string} key
     * @param {Row | undefined} row
     */
    #useKey(key, row) {
        const at = this.#index;
        const page = Math.max(1, Math.floor(this.#scroller.height / ROW_HEIGHT) - 1);
        const moves = {
            ArrowDown: at + 1,
            ArrowUp: at - 1,
            PageDown: at + page,
            PageUp: at - page,
            Home: 0,
            End: Infinity,
        };
        const wanted = new Map(Object.entries(moves)).get(key);
        const { left, top } = this.element.getBoundingClientRect();
        if (wanted !== undefined)
            this.#moveTo(at < 0 && key.startsWith("Arrow") ? Math.ceil(this.offset / ROW_HEIGHT) : wanted);
        else if (key === "M") this.#columns.openMenu(left, top + ROW_HEIGHT);
        else if (row === undefined) return false;
        else if (key === "Enter") this.#options.onOpen?.(row);
        else if (key === "m" || key === "ContextMenu") {
            this.selectIndex(at);
            this.#options.onMenu?.(
                row,
                left + this.element.clientWidth / 3,
                top + (at + 2) * ROW_HEIGHT - this.offset,
            );
        } else if (this.#options.foldOf && (key === "ArrowLeft" || key === "ArrowRight"))
            this.#fold(row, key === "ArrowRight");
        else return false;
        return true;
    }

    /**
     * Opens or closes a row; if it is so already, goes to its first child or its parent.
     * @param {Row} row
     * @param {boolean} opens
     */
    #fold(row, opens) {
        const { foldOf, depthOf, onToggle } = this.#options;
        const fold = foldOf?.(row);
        if (fold === (opens ? "closed" : "open")) onToggle?.(row);
        else if (opens && fold) this.#moveTo(this.#index + 1);
        else if (!opens && depthOf) {
            for (let i = this.#index - 1; i >= 0; i--) {
                const above = this.#rows.at(i);
                if (above === undefined || depthOf(above) < depthOf(row)) return this.#moveTo(i);
            }
        }
    }
}
