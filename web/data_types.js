// The data types that samples touched, the fields of the selected one, and the instructions that use a field.

import { shareCell, widthFor } from "./cells.js";
import { searchBox, toggle } from "./controls.js";
import { h } from "./dom.js";
import { baseName, count, counted } from "./format.js";
import { Grid } from "./grid.js";

/** @import { Column } from "./columns.js" */
/** @import { App, Cost, State, View } from "./types.js" */

/** @typedef {{name: string, dso: string, id: string, size: number, costs: Cost[]}} DataType */
/** @typedef {{events: number[], bases: Cost[], warnings: string[], types: DataType[]}} Types */
/** @typedef {"loads" | "stores" | "latency" | "shared"} Figure */
/** @typedef {{row: number, kind: string, depth: number, offset: number, size: number, text: string, costs: Cost[]} & Record<Figure, number>} Field */
/** @typedef {{name: string, symbol: string | null, dso: string, address: string, text: string, file: string | null, line: number, costs: Cost[]}} Use */

export const TYPES_KEYS = [
    ["Enter", "From a type to its fields, their instructions, and the annotation"],
    ["Tab", "The next pane"],
];

const FIGURE_TITLES = { loads: "Loads", stores: "Stores", latency: "Latency", shared: "Shared" };

/**
 * Tells a row from the others under any filter, which may change the rows' numbers.
 * @param {Field} field
 */
function keyOfField({ depth, offset, text, kind, row }) {
    if (kind === "close") return `end.${row}`;
    let hash = 0;
    for (const letter of text) hash = (Math.imul(hash, 31) + letter.charCodeAt(0)) >>> 0;
    return `${depth}.${offset}.${hash.toString(36)}`;
}

/**
 * Alike members of a union's members get a number each.
 * @param {Field[]} fields
 */
function keysOfFields(fields) {
    /** @type {Map<string, number>} */
    const seen = new Map();
    return new Map(
        fields
            .toSorted((a, b) => a.row - b.row)
            .map((field) => {
                const key = keyOfField(field);
                const earlier = seen.get(key) ?? 0;
                seen.set(key, earlier + 1);
                return [field, earlier ? `${key}.${earlier}` : key];
            }),
    );
}

/**
 * @param {Field[]} fields
 * @param {(field: Field) => boolean} isClosed
 */
function unfolded(fields, isClosed) {
    let closedDepth = Infinity;
    return fields.filter((field) => {
        if (field.depth > closedDepth) return false;
        const endsClosed = field.depth === closedDepth;
        closedDepth = isClosed(field) ? field.depth : Infinity;
        return !endsClosed;
    });
}

/**
 * @param {Use} use
 * @returns {Partial<State> | null}
 */
function annotationOf({ symbol, dso, address }) {
    return symbol === null ? null : { view: "annotate", params: { symbol, dso, address } };
}

/** @implements {View} */
class DataTypes {
    #app;
    /** @type {Types} */
    #all = { events: [], bases: [], warnings: [], types: [] };
    /** @type {Map<Field, string>} */
    #keys = new Map();
    /** @type {Map<string, {question: string, answer: any}>} The last of each route. */
    #answers = new Map();
    #search = searchBox("Search types", (text) =>
        this.#app.setParams({ search: text || null }, { replace: true }),
    );
    #showsAll = toggle("All fields of long types", (all) => this.#app.setParams({ all }));
    #warning = h("span", { class: "table-note advice" });
    #heading = h("div", { class: "table-heading" });
    /** @type {Grid<DataType>} */
    #types;
    /** @type {Grid<Field>} */
    #fields;
    /** @type {Grid<Use>} */
    #uses;

    /**
     * @param {HTMLElement} root
     * @param {App} app
     */
    constructor(root, app) {
        this.#app = app;
        const [types, fields, uses] = ["types", "fields", "uses"].map((name) =>
            h("div", { class: `table-pane ${name}` }),
        );
        root.append(
            h("div", { class: "toolbar" }, this.#search.element, this.#showsAll.element, this.#warning),
            h(
                "div",
                { class: "table-panes" },
                types,
                h("div", { class: "table-pane details" }, this.#heading, fields, uses),
            ),
        );
        this.#types = new Grid(types, {
            label: "Data types",
            empty: "No type has this name",
            columns: [],
            keyOf: ({ id, dso }) => `${id} ${dso}`,
            onSelect: ({ id, dso }) =>
                app.setParams({ type: id, dso, field: null, closed: null }, { replace: true }),
            onOpen: () => this.#fields.focus(),
        });
        this.#fields = new Grid(fields, {
            label: "Fields",
            columns: [],
            keyOf: (field) => this.#keyOf(field),
            depthOf: (field) => field.depth,
            foldOf: (field) =>
                field.kind !== "open" ? null : this.#closed().has(this.#keyOf(field)) ? "closed" : "open",
            rowClass: ({ kind }) => `field-${kind}`,
            onSelect: (field) => app.setParams({ field: this.#keyOf(field) }, { replace: true }),
            onToggle: (field) => this.#toggle(field),
            onOpen: (field) => (field.kind === "cold" ? app.setParams({ all: true }) : this.#uses.focus()),
            onSort: (id) => app.setParams({ sort: id === "offset" ? null : id }),
        });
        this.#uses = new Grid(uses, {
            label: "Instructions that use the field",
            empty: "No sample touches this",
            columns: [],
            keyOf: (use) => use.address,
            onOpen: (use) => app.go(annotationOf(use) ?? {}),
        });
    }

    /** @param {Field} field */
    #keyOf(field) {
        return this.#keys.get(field) ?? "";
    }

    #closed() {
        return new Set(this.#app.state.params.closed?.split(","));
    }

    /** @param {Field} field */
    #toggle(field) {
        const closed = this.#closed();
        if (!closed.delete(this.#keyOf(field))) closed.add(this.#keyOf(field));
        this.#app.setParams({ closed: [...closed].join(",") || null }, { replace: true });
    }

    /**
     * @param {string} route
     * @param {import("./types.js").Params} params
     * @param {AbortSignal} signal
     */
    async #ask(route, params, signal) {
        const question = JSON.stringify([this.#app.state.event, this.#app.state.zooms, params]);
        if (this.#answers.get(route)?.question !== question)
            this.#answers.set(route, { question, answer: await this.#app.ask(route, params, signal) });
        return this.#answers.get(route)?.answer;
    }

    /** @param {AbortSignal} signal */
    async update(signal) {
        const { search = "", all } = this.#app.state.params;
        this.#search.set(search);
        this.#showsAll.set(Boolean(all));
        this.#warning.textContent = "";
        this.#all = await this.#ask("types", {}, signal);
        const { types, warnings } = this.#all;
        if (!types.length) {
            throw new Error(
                `No sample has a known data type; ${warnings[0] ?? "`hotlens annotate --data-type --type-stat` gives the reasons"}.`,
            );
        }
        this.#warning.textContent = warnings.join(" · ");
        this.#warning.title = warnings.join("\n");
        const type = this.#showTypes(search.toLowerCase());
        const named = { id: type.id, dso: type.dso, all };
        const field = await this.#showFields(type, named, signal);
        const { uses } = await this.#ask("uses", { ...named, row: field.row }, signal);
        this.#uses.setRows(uses);
        this.#uses.setColumns(this.#useColumns(type));
        if (uses.length && !this.#uses.selected) this.#uses.selectIndex(0);
    }

    /**
     * @param {Cost[]} wholes
     * @param {string} help
     * @param {boolean} [sortable]
     * @returns {Column<{costs: Cost[]}>[]}
     */
    #costColumns(wholes, help, sortable = false) {
        return this.#all.events.map((index, i, { length }) => {
            const event = this.#app.summary.events[index];
            const title = length > 1 ? event.name : "Cost";
            return {
                id: `cost:${index}`,
                title,
                help,
                sortable,
                width: widthFor(title),
                align: "right",
                render: ({ costs }) => (costs[i] ? shareCell(costs[i], wholes[i], event) : ""),
            };
        });
    }

    /**
     * @param {string} search
     * @returns The selected type.
     */
    #showTypes(search) {
        const { events, bases, types } = this.#all;
        const { params, event } = this.#app.state;
        const lead = events.indexOf(event);
        const sorted = lead < 0 ? types : types.toSorted((a, b) => b.costs[lead][1] - a.costs[lead][1]);
        const listed = sorted.filter(({ name }) => name.toLowerCase().includes(search));
        const type =
            types.find(({ id, dso }) => id === params.type && dso === params.dso) ?? listed[0] ?? sorted[0];
        this.#types.setRows(listed);
        this.#types.setColumns([
            ...this.#costColumns(bases, "Of all samples"),
            { id: "name", title: "Data type", render: ({ name }) => name },
            { id: "size", title: "Size", width: 64, align: "right", render: ({ size }) => count(size) },
            { id: "dso", title: "Library", width: 110, render: ({ dso }) => dso },
        ]);
        this.#types.setSort(`cost:${event}`, true);
        this.#types.select(`${type.id} ${type.dso}`);
        return type;
    }

    /**
     * @param {DataType} type
     * @param {import("./types.js").Params} named
     * @param {AbortSignal} signal
     * @returns The selected field.
     */
    async #showFields(type, named, signal) {
        const { sort = "offset", field: wanted } = this.#app.state.params;
        const [figure, event] = sort.split(":");
        /** @type {{rows: Field[], figures: Figure[]}} */
        const { rows, figures } = await this.#ask(
            "fields",
            { ...named, sort: figure, ...(event ? { event } : {}) },
            signal,
        );
        this.#heading.replaceChildren(
            h("h2", { title: type.name }, type.name),
            h("span", null, type.dso),
            h("span", null, counted(type.size, "byte")),
        );
        if (!this.#keys.has(rows[0])) this.#keys = keysOfFields(rows);
        const closed = this.#closed();
        const shown = unfolded(rows, (field) => field.kind === "open" && closed.has(this.#keyOf(field)));
        const field = shown.find((each) => this.#keyOf(each) === wanted) ?? rows[0];
        this.#fields.setRows(shown);
        this.#fields.setColumns(this.#fieldColumns(type, figures));
        this.#fields.setSort(sort, sort !== "offset" && sort !== "field");
        this.#fields.select(this.#keyOf(field));
        return field;
    }

    /**
     * @param {DataType} type
     * @param {Figure[]} figures
     * @returns {Column<Field>[]}
     */
    #fieldColumns(type, figures) {
        /** @type {(id: string, title: string, render: (field: Field) => string) => Column<Field>} */
        const number = (id, title, render) => ({
            id,
            title,
            width: 76,
            align: "right",
            sortable: true,
            render: (field) => (field.kind === "close" || field.kind === "cache-line" ? "" : render(field)),
        });
        /** @param {Field} field */
        const text = (field) =>
            field.kind === "open" && this.#closed().has(this.#keyOf(field))
                ? field.text.replace(/ \{(?=$| \/\*)/, " {...};")
                : field.text;
        return [
            ...this.#costColumns(type.costs, "Of the type's samples", true),
            ...figures.map((id) =>
                number(id, FIGURE_TITLES[id], (field) =>
                    !field[id] ? "" : id === "latency" ? field[id].toFixed(1) : count(field[id]),
                ),
            ),
            number("offset", "Offset", ({ offset }) => String(offset)),
            number("size", "Size", ({ size }) => String(size)),
            { id: "field", title: "Field", sortable: true, render: text },
        ];
    }

    /**
     * @param {DataType} type
     * @returns {Column<Use>[]}
     */
    #useColumns(type) {
        /** @param {Use} use */
        const instruction = (use) => {
            const [target, text] = [annotationOf(use), use.text || use.address];
            return target ? h("a", { href: this.#app.href(target), tabIndex: -1 }, text) : text;
        };
        return [
            ...this.#costColumns(type.costs, "Of the type's samples"),
            { id: "instruction", title: "Sampled instruction", width: "1.3fr", render: instruction },
            { id: "name", title: "Function", render: ({ name }) => name },
            {
                id: "line",
                title: "Line",
                width: 170,
                render: ({ file, line }) => (file ? `${baseName(file)}:${line}` : ""),
            },
        ];
    }
}

/** @type {(root: HTMLElement, app: App) => View} */
export const createDataTypes = (root, app) => new DataTypes(root, app);
