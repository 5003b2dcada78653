// The table of a diff. Its params are those of api/diff, which src/web/diff.c describes, and `row`.

import { functionItems } from "./actions.js";
import { widthFor } from "./cells.js";
import { searchBox, toggle } from "./controls.js";
import { FIGURE, fromTo, MEASURE_TITLES, verdict } from "./diff_text.js";
import { h } from "./dom.js";
import { count, counted } from "./format.js";
import { Grid } from "./grid.js";
import { openMenu, runItem } from "./menu.js";
import { pagesIn } from "./pages.js";
import { keyPicker } from "./report_keys.js";

/** @import { Column } from "./columns.js" */
/** @import { MenuItem } from "./menu.js" */
/** @import { App, Changes, ViewKind } from "./types.js" */

/** @typedef {{key: string, texts: string[], symbol: string | null, dso: string | null, changes: Changes}} Row */
/** @typedef {{id: string, title: string, measure: keyof Changes | null, index: number}} Heading */

/**
 * @param {Heading} heading
 * @param {boolean} byShare
 * @returns {Column<Row>}
 */
function columnOf({ id, title: plain, measure, index }, byShare) {
    if (!measure) {
        const width = /^(symbol|srcline)/.test(id) ? "3fr" : "1fr";
        return { id, title: plain, width, sortable: true, render: (row) => row.texts[index] };
    }
    const isChange = index === FIGURE.delta || index === FIGURE.growth;
    /** @param {Row} row */
    const render = ({ changes: { [measure]: change } }) => {
        if (change.costs.every(([samples]) => !samples)) return "";
        const trend = isChange ? ["less", "noise", "more"][change.trend + 1] : "";
        const samples = change.costs.map(([number]) => count(number)).join(" → ");
        return h(
            "span",
            {
                class: `${trend} ${index === FIGURE.delta ? "delta" : ""}`,
                title: `${samples} samples: ${verdict(change)}`,
            },
            change.figures[index],
        );
    };
    const title = `${MEASURE_TITLES[measure]} ${plain.toLowerCase()}`;
    const hidden = !isChange && index > FIGURE.growth !== byShare;
    return { id, title, render, hidden, width: widthFor(title) - 16, align: "right", sortable: true };
}

class DiffTable {
    #app;
    #grid;
    #showPages;
    #keys = keyPicker((names) => this.#app.setParams({ keys: names.join(","), row: null }));
    #search = searchBox("Search rows", (text) =>
        this.#app.setParams({ search: text || null }, { replace: true }),
    );
    #significant = toggle("Significant only", (significant) =>
        this.#app.setParams({ significant: Number(significant) }),
    );
    #back = h("button", { onclick: () => this.#showLines(null) }, "← All rows");
    #subject = h("strong", { class: "diff-subject" });
    #status = h("span", { class: "table-note", role: "status" });

    /**
     * @param {HTMLElement} root
     * @param {App} app
     */
    constructor(root, app) {
        this.#app = app;
        const tools = [this.#back, this.#subject, this.#keys.element, this.#significant.element];
        root.append(
            h(
                "div",
                { class: "toolbar" },
                tools,
                h("span", { class: "spacer" }),
                this.#status,
                this.#search.element,
            ),
        );
        /** @type {Grid<Row>} */
        const grid = new Grid(root, {
            label: "Diff",
            columns: [],
            empty: "No row is left",
            keyOf: (row) => row.key,
            onSelect: (row) => app.setParams({ row: row.key }, { replace: true }),
            onOpen: ({ symbol }) => symbol && this.#showLines(symbol),
            onSort: (sort) =>
                app.setParams({ sort, reverse: sort === app.state.params.sort && !app.state.params.reverse }),
            onMenu: (row, x, y) => openMenu(row.texts.at(-1) ?? "", this.#items(row), x, y),
            onKey: (event, row) => runItem(this.#items(row), event.key),
        });
        this.#grid = grid;
        this.#showPages = pagesIn(app, "diff", grid, (answer) => this.#prepare(answer));
    }

    /** @param {string | null} symbol */
    #showLines(symbol) {
        this.#app.setParams({ symbol, search: null, row: null });
    }

    /**
     * @param {Row} row
     * @returns {MenuItem[][]}
     */
    #items({ symbol, dso }) {
        const app = this.#app;
        const fn = { name: symbol ?? dso ?? "", symbol, dso: dso ?? "" };
        const lines = { key: "l", title: "Compare its source lines", run: () => this.#showLines(symbol) };
        const order = {
            key: "o",
            title: "Largest changes first",
            run: () => app.setParams({ sort: null, reverse: null }),
        };
        return [[...(symbol ? [lines] : []), order], ...(fn.name ? functionItems(app, fn) : [])];
    }

    /** @param {AbortSignal} signal */
    async update(signal) {
        const { row, ...params } = this.#app.state.params;
        this.#search.set(params.search ?? "");
        params.significant ??= this.#app.summary.diff?.onlySignificant ? "1" : "0";
        this.#significant.set(params.significant === "1");
        this.#subject.textContent = params.symbol ? `Lines of ${params.symbol}` : "";
        this.#back.hidden = this.#subject.hidden = !params.symbol;
        this.#keys.element.hidden = Boolean(params.symbol);
        await this.#showPages(params, { find: row }, row === this.#grid.selected?.key, signal);
    }

    /** @param {{columns: Heading[]} & Record<string, any>} answer */
    #prepare({ columns, keys, offers, totals, significant, all }) {
        const { sort, reverse } = this.#app.state.params;
        const sorted = columns.find(({ id }) => id === sort);
        this.#keys.set(keys, offers);
        this.#status.textContent = `Total ${fromTo(totals)} · ${count(significant)} of ${counted(all, "row")} significant (*)`;
        this.#grid.setColumns(
            columns.map((heading) => columnOf(heading, Boolean(this.#app.summary.diff?.byShare))),
        );
        this.#grid.setSort(sorted?.id ?? "", Boolean(sorted?.measure) !== (reverse === "1"));
    }
}

/** @type {ViewKind} */
export const DIFF_VIEW = {
    id: "diff",
    title: "Diff",
    offline: false,
    compares: true,
    keys: [
        ["Enter l", "Compare the function's source lines"],
        ["o", "Put the largest changes first again"],
    ],
    create: (root, app) => new DiffTable(root, app),
};
