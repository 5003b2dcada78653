// A reply of api/annotate as two lists of rows that know each other. src/web/annotate.c and
// src/web/annotation_rows.h describe the members.

import { baseName } from "./format.js";
import { endsInComment, languageOf } from "./syntax.js";

/** @typedef {[samples: number, period: number][]} Costs one for each event */
/** @typedef {{name: string, symbol: string | null, dso: string, inlined: boolean, kernel: boolean, copy: string | null}} Link */
/** @typedef {Link & {start: string, end: string, file: string | null, line: number, isHost: boolean}} Choice */
/**
 * @typedef {object} Row
 * @property {"line" | "instruction" | "callee" | "heading" | "region" | "unplaced"} row
 * @property {Costs} [self]
 * @property {Costs} [inclusive]
 * @property {number[]} [unsure]
 * @property {string} [text]
 * @property {number} [file]
 * @property {number} [line]
 * @property {boolean} [hasCode]
 * @property {string} [address]
 * @property {number} [offset]
 * @property {string} [bytes]
 * @property {number} [mnemonic]
 * @property {string} [kind]
 * @property {number[]} [lines]
 * @property {string} [inlined]
 * @property {boolean} [within]
 * @property {string} [jump]
 * @property {boolean} [isTarget]
 * @property {Link} [link]
 * @property {string} [lanes]
 * @property {number} [ipc]
 * @property {{avg: number, min: number, max: number}} [cycles]
 * @property {{reached: number, taken: number, mispredicted: number}} [branch]
 * @property {number} index in its listing; this and those below are added here
 * @property {Row[]} [instructions] of a line, inlined ones too
 * @property {Row[]} [callees] of an instruction
 * @property {Row} [call] a callee's instruction
 * @property {Row} [target] of a jump
 * @property {boolean} [isInComment] at the line's start
 * @property {boolean} [followsGap] lines are left out before it
 */
/**
 * @typedef {object} Listing
 * @property {Costs} bases
 * @property {Choice[]} choices
 * @property {number} chosen
 * @property {Link & {self: Costs, inclusive: Costs, ipc?: number, ipc_coverage?: number}} function
 * @property {string[]} warnings
 * @property {{path: string, problem: string | null}[]} files
 * @property {Row[]} source
 * @property {Row[]} assembly
 */

/** @param {Listing} listing */
function prepareSource({ source, files }) {
    const languages = files.map(({ path }) => languageOf(path));
    /** @type {Row | undefined} */
    let last;
    let isInComment = false;
    for (const [index, row] of source.entries()) {
        row.index = index;
        if (row.row !== "line") continue;
        const follows = last?.file === row.file && (last?.line ?? 0) + 1 === row.line;
        row.followsGap = !follows && last?.file === row.file;
        row.isInComment = follows && isInComment;
        row.instructions = [];
        isInComment = endsInComment(languages[row.file ?? 0], row.text ?? "", row.isInComment);
        last = row;
    }
}

/**
 * Adds the members by which rows lead to each other.
 * @param {Listing} listing
 */
export function prepare(listing) {
    prepareSource(listing);
    const targets = new Map(listing.assembly.filter((row) => row.isTarget).map((row) => [row.address, row]));
    /** @type {Row | undefined} */
    let instruction;
    for (const [index, row] of listing.assembly.entries()) {
        row.index = index;
        if (row.row === "callee" && instruction) {
            row.call = instruction;
            (instruction.callees ??= []).push(row);
        } else if (row.row === "instruction") {
            instruction = row;
            row.target = targets.get(row.jump);
            for (const line of new Set(row.lines)) listing.source[line].instructions?.push(row);
        }
    }
    return listing;
}

/**
 * @param {Row} row
 * @param {number} event
 */
export function weightOf(row, event) {
    return row.inclusive?.[event][1] ?? 0;
}

/**
 * The lines or instructions that have cost, hottest first.
 * @param {Row[]} rows
 * @param {number} event
 */
export function hotRows(rows, event) {
    return rows
        .filter((row) => (row.row === "line" || row.row === "instruction") && weightOf(row, event))
        .sort((a, b) => weightOf(b, event) - weightOf(a, event));
}

/**
 * The first of those that cost most.
 * @param {Row[]} rows
 * @param {number} event
 * @returns {Row | undefined}
 */
export function hottestOf(rows, event) {
    return hotRows(rows, event)[0] ?? rows.find((row) => row.address ?? row.hasCode);
}

/**
 * The rows with the functions that a row leads to, hottest first. What the samples say comes before what the
 * code says, which may be only a stub.
 * @param {Row} row
 * @param {number} event
 * @returns {Row[]}
 */
export function callsOf(row, event) {
    return (row.instructions ?? [row])
        .flatMap((instruction) => instruction.callees ?? [instruction])
        .filter(({ link }) => link?.symbol)
        .sort((a, b) => weightOf(b, event) - weightOf(a, event));
}

/** @param {string | undefined} text with or without 0x */
export function parseAddress(text) {
    const digits = /^(?:0x)?([\da-f]+)$/i.exec(text ?? "")?.[1];
    return digits === undefined ? undefined : BigInt(`0x${digits}`);
}

/**
 * The instruction that has a byte at the address.
 * @param {Listing} listing
 * @param {bigint} address
 */
export function instructionAt({ assembly }, address) {
    return assembly.find((row) => {
        const into = row.address ? Number(address - BigInt(row.address)) : -1;
        return into >= 0 && into < ((row.bytes ?? "").length + 1) / 3;
    });
}

/**
 * @param {string | null} path
 * @param {string} name the whole path, or an end of it
 */
export function isFile(path, name) {
    return path !== null && (path === name || path.endsWith(`/${name}`));
}

/**
 * Such as "a.c:9".
 * @param {Listing} listing
 * @param {Row} line
 */
export function referenceTo({ files }, line) {
    return `${baseName(files[line.file ?? 0].path)}:${line.line}`;
}
