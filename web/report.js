// The report's table, by any keys. The server sorts, searches and folds it, and gives it in pages.

import { functionItems } from "./actions.js";
import { functionCell, heatCell, widthFor } from "./cells.js";
import { searchBox, toggle } from "./controls.js";
import { h } from "./dom.js";
import { count, counted, idLabel } from "./format.js";
import { Grid } from "./grid.js";
import { openMenu, runItem } from "./menu.js";
import { pagesIn } from "./pages.js";
import { keyPicker } from "./report_keys.js";

/** @import { Column } from "./columns.js" */
/** @import { MenuItem } from "./menu.js" */
/** @import { App, Fn, Param, View } from "./types.js" */

/**
 * @typedef {object} Row
 * @property {string} key
 * @property {number} depth
 * @property {"open" | "closed" | null} fold
 * @property {(string | null)[]} cells
 * @property {Fn} [function]
 * @property {Record<string, string>} zooms
 */

/** @typedef {{id: string, title: string, kind: string, event?: number, level: number, isRight: boolean}} Heading */

export const REPORT_KEYS = [
    ["Enter", "Annotate the function, or fold the row"],
    ["o", "Only the row's thread, process, command or CPU"],
    ["E C", "Unfold or fold the whole hierarchy"],
];

const LONG_KEYS = /^(symbol(_from|_to|_daddr)?|symoff|trace|type(off|cln)?|block)$/;

/**
 * @param {App} app
 * @param {Row} row
 * @returns {MenuItem[][]}
 */
function itemsOf(app, row) {
    const { library, ...others } = row.zooms;
    const filters = Object.entries(others).map(([kind, value], index) => ({
        key: index ? undefined : "o",
        title: `Only ${kind === "cpu" ? "CPU" : kind} ${kind === "command" ? value : idLabel(Number(value))}`,
        run: () => app.pushZoom(`${kind}:${value}`),
    }));
    const fn = row.function ?? (library ? { name: library, symbol: null, dso: library } : null);
    return [...(fn ? functionItems(app, fn) : []), filters];
}

/**
 * @param {App} app
 * @param {Heading} heading
 * @param {number} index
 * @returns {Column<Row>}
 */
function columnOf(app, { id, title: plain, kind, event, isRight }, index) {
    const title =
        event === undefined ? plain : `${plain} ${app.summary.events[event].name}`.replace(/^Overhead /, "");
    /** @param {Row} row */
    const render = (row) => {
        const text = row.cells[index] ?? "";
        if (kind === "share" && !Number(text)) return h("span", { class: "muted" }, `${text}%`);
        if (kind === "share") return heatCell(Number(text) / 100, `${text}%`);
        if (kind === "number" && /^\d{1,15}$/.test(text)) return count(Number(text));
        return id === "symbol" && row.function ? functionCell(row.function, text) : text;
    };
    const fixed = kind === "number" || (kind === "key" && id !== "cpu") ? 130 : 0;
    const width = isRight ? Math.max(widthFor(title), fixed) : LONG_KEYS.test(id) ? "4fr" : "1fr";
    return { id, title, render, width, align: isRight ? "right" : "left", sortable: true };
}

/**
 * In a hierarchy the keys share a column.
 * @param {App} app
 * @param {Heading[]} headings
 * @param {boolean} isHierarchy
 * @returns {Column<Row>[]}
 */
function columnsOf(app, headings, isHierarchy) {
    const columns = headings.map((heading, index) => columnOf(app, heading, index));
    const keys = headings.flatMap((heading, index) =>
        heading.kind === "key" ? [{ ...heading, index }] : [],
    );
    if (!isHierarchy || !keys.length) return columns;
    const title = keys
        .map((key, i) => (i ? (key.level === keys[i - 1].level ? " + " : " / ") : "") + key.title)
        .join("");
    /** @param {Row} row */
    const render = (row) => {
        const own = keys.filter(({ level }) => level === row.depth);
        return h(
            "span",
            null,
            own.flatMap(({ index }, i) => [i ? "  " : "", columns[index].render(row)]),
        );
    };
    const figures = columns.filter((_, index) => headings[index].kind !== "key");
    return [...figures, { id: keys[0].id, title, render, sortable: true }];
}

/** @implements {View} */
class Report {
    #app;
    #grid;
    #showPages;
    /** @type {any} The answer that is shown. */
    #answer;
    #keys = keyPicker((names) => this.#reshape({ keys: names.join(",") }));
    #search = searchBox("Search rows", (text) =>
        this.#app.setParams({ search: text || null, toggled: null }, { replace: true }),
    );
    #children = toggle("Children", (isOn) => this.#reshape({ children: Number(isOn), hierarchy: 0 }));
    #hierarchy = toggle("Hierarchy", (isOn) => this.#reshape({ hierarchy: Number(isOn) }));
    #group = toggle("Events side by side", (isOn) => this.#reshape({ group: Number(isOn) }));
    #status = h("span", { class: "table-note", role: "status" });

    /**
     * @param {HTMLElement} root
     * @param {App} app
     */
    constructor(root, app) {
        this.#app = app;
        this.#group.element.hidden = app.summary.events.length < 2;
        const controls = [this.#keys, this.#children, this.#hierarchy, this.#group].map(
            ({ element }) => element,
        );
        root.append(
            h(
                "div",
                { class: "toolbar" },
                controls,
                h("span", { class: "spacer" }),
                this.#status,
                this.#search.element,
            ),
        );
        /** @type {Grid<Row>} */
        const grid = new Grid(root, {
            label: "Report",
            columns: [],
            keyOf: (row) => row.key,
            depthOf: (row) => row.depth,
            foldOf: (row) => row.fold,
            onSelect: (row) => app.setParams({ row: row.key }, { replace: true }),
            onToggle: (row) => this.#toggle(row),
            onOpen: (row) =>
                row.fold ? this.#toggle(row) : row.function && app.openFunction("annotate", row.function),
            onSort: (id) =>
                app.setParams({ sort: id, reverse: id === this.#answer.sort && !this.#answer.reversed }),
            onMenu: (row, x, y) => this.#openMenu(row, x, y),
            onKey: (event, row) => runItem([...itemsOf(app, row), this.#foldItems()], event.key),
        });
        this.#grid = grid;
        this.#showPages = pagesIn(app, "report", grid, (answer) => this.#prepare(answer));
    }

    /** @param {AbortSignal} signal */
    async update(signal) {
        const { row, toggled, ...params } = this.#app.state.params;
        this.#search.set(params.search ?? "");
        const isSelected = row === this.#grid.selected?.key;
        await this.#showPages({ ...params, toggled: toggled?.split(",") }, { find: row }, isSelected, signal);
    }

    /** @param {any} answer */
    #prepare(answer) {
        this.#answer = answer;
        this.#keys.set(answer.keys, answer.offers);
        this.#children.set(answer.children);
        this.#children.element.hidden = !answer.canHaveChildren;
        this.#hierarchy.set(answer.hierarchy);
        this.#group.set(answer.group);
        this.#status.textContent = counted(answer.count, "row");
        this.#grid.element.classList.toggle("flat-report", !answer.hierarchy);
        this.#grid.setColumns(columnsOf(this.#app, answer.columns, answer.hierarchy));
        this.#grid.setSort(answer.sort, answer.descending);
    }

    /**
     * The command line's -F fixes the columns, so it gives way to the same keys.
     * @param {Record<string, Param>} change
     */
    #reshape(change) {
        const keys = this.#answer?.hasFields
            ? this.#answer.keys.map((/** @type {{name: string}} */ { name }) => name).join(",")
            : "";
        this.#app.setParams({ ...(keys ? { keys } : {}), toggled: null, ...change });
    }

    /** @param {Row} row */
    #toggle({ key }) {
        const toggled = new Set(this.#app.state.params.toggled?.split(","));
        if (!toggled.delete(key)) toggled.add(key);
        this.#app.setParams({ toggled: [...toggled].join(",") || null }, { replace: true });
    }

    /**
     * @param {Row} row
     * @param {number} x
     * @param {number} y
     */
    #openMenu(row, x, y) {
        const items = [...itemsOf(this.#app, row), this.#foldItems()];
        const title = row.function?.name ?? row.cells.findLast((cell) => cell !== null) ?? "";
        if (items.flat().length) openMenu(title, items, x, y);
    }

    /** @returns {MenuItem[]} */
    #foldItems() {
        const foldAll = (/** @type {boolean} */ open) =>
            this.#app.setParams({ open, toggled: null }, { replace: true });
        if (!this.#answer.hierarchy) return [];
        return [
            { key: "E", title: "Unfold all", run: () => foldAll(true) },
            { key: "C", title: "Fold all", run: () => foldAll(false) },
        ];
    }
}

/** @type {(root: HTMLElement, app: App) => View} */
export const createReport = (root, app) => new Report(root, app);
