// The columns of the source and of the assembly: what each shows, and what it sorts by.

import { arrowsWidth, drawArrows } from "./annotate_arrows.js";
import { callsOf, referenceTo, weightOf } from "./annotate_listing.js";
import { heatCell } from "./cells.js";
import { h } from "./dom.js";
import { baseName, count, fixed, percent } from "./format.js";
import { coloured, colouredOperands, languageOf, tokenize } from "./syntax.js";

/** @import { Costs, Link, Listing, Row } from "./annotate_listing.js" */
/** @import { App } from "./types.js" */
/** @typedef {import("./columns.js").Column<Row> & {order?: (row: Row) => number | string}} Column */
/**
 * @typedef {object} Context
 * @property {App} app
 * @property {Listing} listing
 * @property {(row: Row, link: Link, ...text: (Node | string)[]) => HTMLElement} linkTo a function, from a row
 * @property {(row: Row) => void} follow
 * @property {() => Row | undefined} selectedInstruction
 */

const CHARACTER = 7.3;
const PADDING = 18;
const LONGEST_LINE = 400;
const MOST_CALLS = 3;
/** The columns of more would leave no room for the code. */
const MOST_EVENTS = 2;
const UNPLACED = "unplaced: beneath one of several calls; perf record --call-graph dwarf tells which";

/**
 * @param {Row[]} rows
 * @param {(row: Row) => number | undefined} lengthOf in characters
 * @param {number} least
 */
function widthOf(rows, lengthOf, least) {
    const longest = rows.reduce((most, row) => Math.max(most, lengthOf(row) ?? 0), least);
    return Math.ceil(Math.min(longest, LONGEST_LINE) * CHARACTER) + PADDING;
}

/**
 * @param {Context} context
 * @param {Row} row
 * @param {"self" | "inclusive"} member
 * @param {number} event
 * @param {number} most The period that fills a heat bar.
 */
function costCell({ app, listing }, row, member, event, most) {
    const [samples, period] = row[member]?.[event] ?? [0, 0];
    const isUnsure = member === "inclusive" && row.unsure?.includes(event);
    const help = "The stacks do not show all that this calls. Record with --call-graph dwarf.";
    if (!samples) return isUnsure ? h("span", { class: "annotate-note", title: help }, "unknown") : "";
    const { unit } = app.state.params;
    const whole = listing.function.inclusive[event][1];
    const text =
        unit === "samples"
            ? count(samples)
            : percent(period, unit === "global" ? listing.bases[event][1] : whole);
    const cell = heatCell(period / most, isUnsure ? `≥${text}` : text);
    if (isUnsure) cell.title = help;
    return cell;
}

/**
 * @param {Context} context
 * @param {Row[]} rows
 * @returns {Column[]}
 */
function costColumns(context, rows) {
    const most = context.listing.bases.map((_, event) =>
        rows.reduce((top, row) => Math.max(top, weightOf(row, event)), 1),
    );
    const events = [...context.app.summary.events.entries()].filter(([, { total }]) => total[0]);
    const members = /** @type {const} */ ([
        ["self", "Self"],
        ["inclusive", "Inclusive"],
    ]);
    return events.flatMap(([event, { name }]) =>
        members.map(([member, title]) => ({
            id: `${member}${event}`,
            title: events.length > 1 ? `${title.slice(0, 4)} ${name}` : title,
            help: `${title} cost in ${name}`,
            hidden: events.length > MOST_EVENTS && event !== context.app.state.event,
            width: events.length > 1 ? Math.min(150, 48 + 7 * name.length) : member === "self" ? 70 : 96,
            align: "right",
            render: (/** @type {Row} */ row) => costCell(context, row, member, event, most[event]),
            order: (/** @type {Row} */ row) =>
                -(row[member]?.[event][context.app.state.params.unit === "samples" ? 0 : 1] ?? 0),
        })),
    );
}

/**
 * Those that the recording's branch records give figures for.
 * @param {Row[]} rows
 * @returns {Column[]}
 */
function branchColumns(rows) {
    /** @type {[string, string, number, (row: Row) => number | undefined, (value: number, row: Row) => string][]} */
    const figures = [
        ["ipc", "IPC", 54, (row) => row.ipc, (value) => fixed(value, 2)],
        [
            "cycles",
            "Cycles (min/max)",
            150,
            (row) => row.cycles?.avg,
            (value, { cycles }) => `${fixed(value, 1)} (${cycles?.min}/${cycles?.max})`,
        ],
        [
            "taken",
            "Taken",
            70,
            ({ branch }) => branch && branch.taken / branch.reached,
            (value) => percent(value),
        ],
        [
            "mispredicted",
            "Missed",
            72,
            ({ branch }) => (branch?.taken ? branch.mispredicted / branch.taken : undefined),
            (value) => percent(value),
        ],
    ];
    return figures
        .filter(([, , , valueOf]) => rows.some((row) => valueOf(row) !== undefined))
        .map(([id, title, width, valueOf, format]) => ({
            id,
            title,
            width,
            help: id === "mispredicted" ? "Mispredicted, of the times that it was taken" : title,
            align: "right",
            order: (row) => -(valueOf(row) ?? -1),
            render(row) {
                const value = valueOf(row);
                return value === undefined ? "" : format(value, row);
            },
        }));
}

/**
 * The costliest functions that a line calls, each once.
 * @param {Context} context
 * @param {Row} line
 */
function callsAfter({ app, linkTo }, line) {
    // Any instruction can be interrupted, which says nothing about its line.
    const sampled = callsOf(line, app.state.event).filter((row) => row.inclusive && (row.call ?? row).kind);
    const links = [...new Map(sampled.map(({ link }) => [link?.copy, link])).values()];
    if (!links.length) return null;
    const shown = links
        .slice(0, MOST_CALLS)
        .flatMap((link) => (link ? ["  → ", linkTo(line, link, link.name)] : []));
    return h("span", { class: "annotate-calls" }, shown, links.length > MOST_CALLS && "  …");
}

/**
 * @param {Context} context
 * @param {Row} row
 */
function sourceCell(context, row) {
    const { path = "" } = context.listing.files[row.file ?? -1] ?? {};
    if (row.row === "unplaced") return UNPLACED;
    if (row.row === "heading")
        return h("span", { title: path }, baseName(path), h("span", { class: "annotate-note" }, `  ${path}`));
    if (row.row === "region") return row.text ?? "";
    const { text = "" } = row;
    const tokens = tokenize(languageOf(path), text.slice(0, LONGEST_LINE), row.isInComment);
    return h(
        "span",
        null,
        h("span", { class: "annotate-text" }, coloured(tokens), text.length > LONGEST_LINE && "…"),
        callsAfter(context, row),
    );
}

/**
 * @param {Context} context
 * @param {boolean} isSorted
 * @returns {Column[]}
 */
export function sourceColumns(context, isSorted) {
    const { source, files } = context.listing;
    const fileOf = (/** @type {Row} */ row) => (row.line ? baseName(files[row.file ?? 0].path) : "");
    const file = { id: "file", title: "File", width: 130, render: fileOf, order: fileOf };
    return [
        ...costColumns(context, source),
        ...(isSorted && files.length > 1 ? [file] : []),
        {
            id: "line",
            title: "Line",
            width: widthOf(source, (row) => String(row.line ?? "").length, 5),
            align: "right",
            render: (row) => String(row.row === "line" ? row.line : ""),
            order: (row) => row.index,
        },
        {
            id: "code",
            title: "Source",
            width: `minmax(${widthOf(source, (row) => row.text?.length, 20)}px, 1fr)`,
            render: (row) => sourceCell(context, row),
            order: (row) => row.text?.trim() || "\uffff",
        },
    ];
}

/**
 * @param {Context} context
 * @param {Row} row
 * @param {string} operands
 */
function operandsOf({ linkTo, follow }, row, operands) {
    if (row.link) return [linkTo(row, row.link, operands)];
    if (!row.target) return colouredOperands(operands);
    return [h("a", { title: `Go to ${row.jump}`, onclick: () => follow(row) }, operands)];
}

/**
 * @param {Context} context
 * @param {Row} row
 */
function assemblyCell(context, row) {
    const { link, text = "" } = row;
    if (row.row === "unplaced") return UNPLACED;
    if (row.row === "heading") return `${text} (the cold part)`;
    if (row.row === "callee" && link) {
        const place = link.dso !== context.listing.function.dso && ` in ${link.dso}`;
        return h(
            "span",
            { class: "annotate-note" },
            "  ↳ ",
            link.symbol ? context.linkTo(row, link, link.name) : link.name,
            place,
        );
    }
    const operands = text.slice(row.mnemonic).trimStart();
    const mnemonic = h(
        "span",
        { class: `annotate-mnemonic syntax-${row.kind ? "keyword" : "function"}` },
        text.slice(0, row.mnemonic),
    );
    return h("span", null, mnemonic, operands && [" ", ...operandsOf(context, row, operands)]);
}

/**
 * @param {Context} context
 * @returns {Column[]}
 */
function arrowColumn({ listing: { assembly }, selectedInstruction }) {
    const lanes = assembly.find((row) => row.lanes)?.lanes?.length ?? 0;
    if (!assembly.some((row) => row.target)) return [];
    const render = (/** @type {Row} */ row) => drawArrows(assembly, row, lanes, selectedInstruction());
    return [{ id: "jumps", title: "", help: "Jumps", width: arrowsWidth(lanes), render }];
}

/**
 * @param {Context} context
 * @returns {Column[]}
 */
function referenceColumn({ listing }) {
    const lineOf = (/** @type {Row} */ row) => listing.source[row.lines?.[0] ?? -1];
    /** @type {Column} */
    const column = {
        id: "source",
        title: "Source",
        width: "minmax(120px, 0.5fr)",
        order: (row) => row.lines?.[0] ?? Infinity,
        render(row) {
            if (!lineOf(row)) return "";
            // The file's name gives way to the line's number.
            const [file, line] = referenceTo(listing, lineOf(row)).split(/(?=:\d+$)/);
            const parts = [file, line, row.inlined ? ` ${row.inlined}` : ""];
            return h(
                "span",
                { class: "annotate-reference", title: parts.join("") },
                parts.map((part) => h("span", null, part)),
            );
        },
    };
    return listing.source.length ? [column] : [];
}

/**
 * @param {Context} context
 * @param {boolean} isSorted
 * @returns {Column[]}
 */
export function assemblyColumns(context, isSorted) {
    const { assembly } = context.listing;
    return [
        ...costColumns(context, assembly),
        ...branchColumns(assembly),
        {
            id: "address",
            title: "Address",
            width: widthOf(assembly, (row) => (row.address && row.address.length - 2) || 0, 10),
            align: "right",
            render: (row) => row.address?.slice(2) ?? "",
            order: (row) => row.index,
        },
        {
            id: "offset",
            title: "Offset",
            width: 72,
            align: "right",
            hidden: true,
            render: (row) => (row.offset === undefined ? "" : `+${row.offset.toString(16)}`),
            order: (row) => row.offset ?? 0,
        },
        {
            id: "bytes",
            title: "Bytes",
            width: widthOf(assembly, (row) => row.bytes?.length, 8),
            hidden: true,
            render: (row) => row.bytes ?? "",
            order: (row) => row.bytes ?? "",
        },
        ...(isSorted ? [] : arrowColumn(context)),
        {
            id: "code",
            title: "Assembly",
            width: "minmax(260px, 1fr)",
            render: (row) => assemblyCell(context, row),
            order: (row) => row.text ?? "",
        },
        ...referenceColumn(context),
    ];
}
