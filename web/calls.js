// The functions on one side; on the other, who calls the selected one and what it calls, line by line.

import { functionItems } from "./actions.js";
import { functionCell, shareCell } from "./cells.js";
import { searchBox } from "./controls.js";
import { h } from "./dom.js";
import { cost, count, counted, percent } from "./format.js";
import { Grid } from "./grid.js";
import { openMenu, runItem } from "./menu.js";
import { pagesIn } from "./pages.js";
import { AskError, NO_RESULT } from "./source.js";

/** @import { Column } from "./columns.js" */
/** @import { App, Cost, Fn, State, View } from "./types.js" */

/** @typedef {{function: Fn, which: string}} Named */
/** @typedef {Named & {self: Cost, total: Cost}} Listed */
/** @typedef {{text: string, file?: string, line?: number, address?: string}} Site */
/** @typedef {Partial<Named> & {cost: Cost, site?: Site, caller?: Fn, isOwn?: boolean}} Call */
/** @typedef {Listed & {base: Cost, callers: Call[], callees: Call[]}} Calls */

export const CALLS_KEYS = [
    ["Enter", "Go to the caller or callee"],
    ["s", "Annotate the call's line"],
    ["Tab", "From the functions to the callers and callees"],
];

/** @param {Named} named */
const paramsOf = ({ function: { symbol, dso }, which }) => ({
    ...(symbol === null ? {} : { symbol }),
    dso,
    which,
});

/** @param {Call} call */
const nameOf = (call) => (call.isOwn ? "Its own code" : (call.function?.name ?? "[unknown caller]"));

/**
 * @param {App} app
 * @param {Named} named
 * @returns {Partial<State>}
 */
function walkTo(app, named) {
    const kept = Object.entries(app.state.params).filter(([name]) => name !== "symbol");
    return { params: { ...Object.fromEntries(kept), ...paramsOf(named) } };
}

/**
 * @param {Call} call
 * @returns {Partial<State> | null} The annotation of the calling function, at the call.
 */
function siteOf({ site, caller }) {
    if (!site || !caller?.symbol) return null;
    const { file, line, address } = site;
    /** @type {Record<string, string>} */
    const place = file ? { file, line: String(line) } : address ? { address } : {};
    return { view: "annotate", params: { symbol: caller.symbol, dso: caller.dso, ...place } };
}

/**
 * Without lines a site is FUNCTION+OFFSET, of which a narrow column would show only what the row says anyway.
 * @param {Call} call
 */
function siteText({ site, caller }) {
    const text = site?.text ?? "";
    return caller && text.startsWith(`${caller.name}+`) ? text.slice(caller.name.length) : text;
}

/** The callers or the callees. */
class CallList {
    #app;
    /** @type {Cost} */
    #base = [0, 0];
    /** @type {Call[]} */
    #calls = [];
    #role;

    /**
     * @param {HTMLElement} root
     * @param {App} app
     * @param {"callers" | "callees"} role
     */
    constructor(root, app, role) {
        this.#app = app;
        this.#role = role;
        /** @type {Grid<Call>} */
        this.grid = new Grid(root.appendChild(h("div", { class: `table-pane ${role}` })), {
            label: role === "callers" ? "Callers" : "Callees",
            columns: this.#columns(),
            keyOf: (call) =>
                [call.function?.symbol, call.function?.dso, call.which, call.site?.text].join("\n"),
            rowClass: (call) => (call.site ? null : "faint-row"),
            onOpen: (call) => this.#open(call),
            onSort: (id) => app.setParams({ [role]: id === "cost" ? null : id }),
            onMenu: (call, x, y) => call.function && openMenu(call.function.name, this.#items(call), x, y),
            onKey: (event, call) => runItem(this.#items(call), event.key),
        });
    }

    /**
     * @param {Call[]} calls
     * @param {Cost} base
     */
    show(calls, base) {
        const order = this.#app.state.params[this.#role] ?? "cost";
        /** @type {(call: Call) => string} */
        const textOf = (call) =>
            (order === "name" ? nameOf(call) : order === "dso" ? call.function?.dso : call.site?.text) ?? "";
        const collator = new Intl.Collator("en", { numeric: true });
        this.#base = base;
        this.#calls = calls.toSorted((a, b) =>
            order === "cost" ? b.cost[1] - a.cost[1] : collator.compare(textOf(a), textOf(b)),
        );
        this.grid.setRows(this.#calls);
        this.grid.setSort(order, order === "cost");
        if (!this.grid.selected)
            this.grid.selectIndex(
                Math.max(
                    0,
                    this.#calls.findIndex(({ site }) => site),
                ),
            );
    }

    /** @param {Call} call */
    #open(call) {
        if (call.function && call.isOwn) this.#app.openFunction("annotate", call.function);
        else if (call.function) this.#app.go(walkTo(this.#app, /** @type {Named} */ (call)));
    }

    /** @param {Call} call */
    #items(call) {
        const site = siteOf(call);
        const own = site ? [{ key: "s", title: "Annotate the call", run: () => this.#app.go(site) }] : [];
        return call.function ? [own, ...functionItems(this.#app, call.function)] : [];
    }

    /**
     * @param {Partial<State> | null} target
     * @param {string} text
     */
    #link(target, text) {
        return target ? h("a", { href: this.#app.href(target), tabIndex: -1 }, text) : text;
    }

    /** @returns {Column<Call>[]} */
    #columns() {
        const app = this.#app;
        /** @param {Call} call */
        const name = (call) =>
            call.function && !call.isOwn
                ? functionCell(
                      call.function,
                      this.#link(walkTo(app, /** @type {Named} */ (call)), nameOf(call)),
                  )
                : nameOf(call);
        return [
            {
                id: "cost",
                title: "Cost",
                width: 84,
                align: "right",
                sortable: true,
                render: (call) => shareCell(call.cost, this.#base, app.event),
            },
            {
                id: "samples",
                title: "Samples",
                width: 84,
                align: "right",
                render: (call) => count(call.cost[0]),
            },
            {
                id: "name",
                title: this.#role === "callers" ? "Caller" : "Callee",
                width: "2fr",
                sortable: true,
                render: name,
            },
            {
                id: "site",
                title: "Call site",
                sortable: true,
                render: (call) => this.#link(siteOf(call), siteText(call)),
            },
            {
                id: "dso",
                title: "Library",
                width: 130,
                sortable: true,
                render: (call) => (call.site && call.function?.dso) ?? "",
            },
        ];
    }
}

/** @implements {View} */
class CallsView {
    #app;
    #list;
    #showPages;
    #callers;
    #callees;
    /** @type {Cost} */
    #base = [0, 0];
    #search = searchBox("Search functions", (text) =>
        this.#app.setParams({ search: text || null }, { replace: true }),
    );
    #status = h("span", { class: "table-note", role: "status" });
    #heading = h("div", { class: "table-heading" });
    #details = h("div", { class: "table-pane details" });
    #absence = h("p", { class: "grid-empty details", hidden: true });

    /**
     * @param {HTMLElement} root
     * @param {App} app
     */
    constructor(root, app) {
        this.#app = app;
        const side = h("div", { class: "table-pane functions" });
        root.append(
            h("div", { class: "toolbar" }, this.#search.element, this.#status),
            h("div", { class: "table-panes" }, side, this.#details, this.#absence),
        );
        /** @type {Grid<Listed>} */
        const list = new Grid(side, {
            label: "Functions",
            empty: "No function has this name",
            columns: this.#columns(),
            keyOf: (row) => JSON.stringify(paramsOf(row)),
            onSelect: (row) => app.go(walkTo(app, row), { replace: true }),
            onOpen: () => this.#callers.grid.focus(),
            onSort: (id) => {
                const { sort = "total", reverse } = app.state.params;
                app.setParams({ sort: id, reverse: id === sort && !reverse });
            },
            onMenu: (row, x, y) => app.functionMenu(row.function, x, y),
            onKey: (event, row) => app.functionKey(event, row.function),
        });
        this.#list = list;
        this.#showPages = pagesIn(app, "functions", list, (answer) => this.#prepare(answer));
        this.#details.append(this.#heading);
        this.#callers = new CallList(this.#details, app, "callers");
        this.#callees = new CallList(this.#details, app, "callees");
    }

    /** @returns {Column<Listed>[]} */
    #columns() {
        /** @type {(id: "total" | "self", title: string) => Column<Listed>} */
        const share = (id, title) => ({
            id,
            title,
            width: 80,
            align: "right",
            sortable: true,
            render: (row) => shareCell(row[id], this.#base, this.#app.event),
        });
        return [
            share("total", "Total"),
            share("self", "Self"),
            { id: "name", title: "Function", sortable: true, render: (row) => functionCell(row.function) },
            { id: "dso", title: "Library", width: 120, sortable: true, render: (row) => row.function.dso },
        ];
    }

    /** @param {{base: Cost, count: number}} answer */
    #prepare(answer) {
        const { sort = "total", reverse } = this.#app.state.params;
        this.#base = answer.base;
        this.#status.textContent = counted(answer.count, "function");
        this.#list.setSort(sort, (sort === "total" || sort === "self") !== Boolean(reverse));
        this.#list.refresh();
    }

    /** @param {AbortSignal} signal */
    async update(signal) {
        const app = this.#app;
        if (!app.event.hasStacks) {
            throw new Error(
                `${app.event.name} was recorded without stacks, so callers are unknown. Record with \`hotlens record\` or \`perf record -g\`.`,
            );
        }
        const { symbol, dso, which, search, sort, reverse } = app.state.params;
        const named = { symbol, dso, which };
        const selected = this.#list.selected;
        const isSelected =
            selected !== undefined && JSON.stringify(paramsOf(selected)) === JSON.stringify(named);
        this.#search.set(search ?? "");
        await this.#showPages({ search, sort, reverse }, named, isSelected, signal);
        try {
            this.#show(await app.ask("calls", named, signal));
            this.#absence.hidden = true;
        } catch (error) {
            if (!(error instanceof AskError) || error.status !== NO_RESULT) throw error;
            this.#absence.textContent = "No stack has this function. Choose another, or remove a filter.";
            this.#absence.hidden = false;
        }
        this.#details.hidden = !this.#absence.hidden;
    }

    /** @param {Calls} calls */
    #show({ function: fn, base, self, total, callers, callees }) {
        const app = this.#app;
        /** @type {(title: string, value: Cost) => HTMLElement} */
        const figure = (title, value) =>
            h(
                "span",
                { class: title.toLowerCase() },
                `${title} `,
                h("b", null, percent(value[1], base[1])),
                ` ${cost(value, app.event)}`,
            );
        this.#heading.replaceChildren(
            h("h2", { title: fn.name }, functionCell(fn)),
            h("span", null, fn.dso),
            figure("Total", total),
            figure("Self", self),
            h(
                "button",
                { disabled: fn.symbol === null, onclick: () => app.openFunction("annotate", fn) },
                "Annotate",
            ),
        );
        this.#callers.show(
            callers.map((call) => ({ ...call, caller: call.function })),
            base,
        );
        const own = self[0] ? [{ function: fn, cost: self, isOwn: true }] : [];
        this.#callees.show([...own, ...callees.map((call) => ({ ...call, caller: fn }))], base);
    }
}

/** @type {(root: HTMLElement, app: App) => View} */
export const createCalls = (root, app) => new CallsView(root, app);
