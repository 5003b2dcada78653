// A command line for ruff's WebAssembly build, with the settings in pyproject.toml.
//
//     ruff.mjs check FILE...     reports findings, and files that are not laid out
//     ruff.mjs format FILE...    sorts imports and lays the files out

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { PositionEncoding, Workspace } from "@astral-sh/ruff-wasm-nodejs";

const READ_SETTINGS =
    "import json, tomllib; print(json.dumps(tomllib.load(open('pyproject.toml', 'rb'))['tool']['ruff']))";
const settings = JSON.parse(execFileSync("/usr/bin/python3", ["-c", READ_SETTINGS], { encoding: "utf8" }));
const ruff = new Workspace(settings, PositionEncoding.Utf16);

function offsetOf(text, { row, column }) {
    return text.split("\n", row - 1).reduce((sum, line) => sum + line.length + 1, column - 1);
}

function withSortedImports(text) {
    const edits = ruff.check(text).flatMap((finding) => (finding.code === "I001" ? finding.fix.edits : []));
    const replace = (result, edit) =>
        result.slice(0, offsetOf(text, edit.location)) +
        edit.content +
        result.slice(offsetOf(text, edit.end_location));
    return edits.sort((a, b) => b.location.row - a.location.row).reduce(replace, text);
}

function check(file, text) {
    const findings = ruff
        .check(text)
        .map(({ start_location: at, code, message }) => `${file}:${at.row}:${at.column}: ${code} ${message}`);
    if (findings.length === 0 && ruff.format(text) !== text) findings.push(`${file}: needs ./dev format`);
    for (const finding of findings) {
        console.log(finding);
        process.exitCode = 1;
    }
}

function format(file, text) {
    const formatted = ruff.format(withSortedImports(text));
    if (formatted !== text) writeFileSync(file, formatted);
}

const [command, ...files] = process.argv.slice(2);
for (const file of files) ({ check, format })[command](file, readFileSync(file, "utf8"));
