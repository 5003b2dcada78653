// The first view: whether the recording can be trusted, where its cost is, and how it was made.

import { h } from "./dom.js";
import { cost, count, counted, duration, percent } from "./format.js";
import { HOT_LISTS, createHotList } from "./hottest.js";

/** @import { Child } from "./dom.js" */
/** @import { App, Summary, ViewKind } from "./types.js" */

/** @typedef {{cause: string, samples: number, remedy: string, binaries: {path: string, samples: number}[]}} Cause */
/** @typedef {{samples: number, out_of: number, causes: Cause[]}} Shortfall */

const SHORTFALLS = { lost: "Lost samples", unnamed: "Unnamed code", incomplete: "Incomplete stacks" };

/** @type {Record<string, string | undefined>} The others are their keys with a capital. */
const FACT_TITLES = {
    release: "Kernel",
    perf_version: "perf",
    arch: "Architecture",
    cpu_model: "Processor",
    cpus: "CPUs online",
    leader: "Group leader",
};

/**
 * @param {string} id
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
function card(id, title, ...children) {
    return h("section", { class: "card", "data-card": id }, h("h2", null, title), ...children);
}

/** @param {Record<string, string>} facts */
function factList(facts) {
    const entries = Object.entries(facts).flatMap(([key, value]) => [
        h("dt", null, FACT_TITLES[key] ?? key[0].toUpperCase() + key.slice(1)),
        h("dd", null, value),
    ]);
    return h("dl", { class: "facts" }, entries);
}

/**
 * @param {Cause} cause
 * @param {number} whole
 */
function causeItem({ cause, samples, remedy, binaries }, whole) {
    const lines = binaries.map((binary) =>
        h("li", null, h("span", { class: "part" }, percent(binary.samples, whole)), binary.path),
    );
    return h(
        "div",
        { class: "cause" },
        h("div", null, h("span", { class: "part" }, percent(samples, whole)), cause),
        h("p", null, `Fix: ${remedy}`),
        lines.length > 0 &&
            h(
                "details",
                null,
                h("summary", null, `In ${counted(lines.length, "file")}`),
                h("ul", null, lines),
            ),
    );
}

/**
 * @param {string} title
 * @param {Shortfall} shortfall
 */
function shortfallItem(title, { samples, out_of: whole, causes }) {
    const amount = `${percent(samples, whole)} (${count(samples)} of ${counted(whole, "sample")})`;
    return h(
        "div",
        { class: "shortfall" },
        h("h3", null, title, h("span", { class: "muted" }, amount)),
        causes.map((cause) => causeItem(cause, whole)),
    );
}

/** @param {Summary} summary */
function qualityCard({ info }) {
    const shortfalls = Object.entries(SHORTFALLS).filter(([key]) => info[key].out_of);
    const shareOf = (/** @type {string} */ key) => info[key].samples / info[key].out_of;
    shortfalls.sort(([one], [other]) => shareOf(other) - shareOf(one));
    const stacksHint = "No stacks were recorded. For callers, use perf record --call-graph dwarf.";
    return card(
        "quality",
        "Data quality",
        shortfalls.map(([key, title]) => shortfallItem(title, info[key])),
        !info.incomplete.out_of && h("p", { class: "muted" }, stacksHint),
        info.warnings.map((/** @type {string} */ text) => h("p", { class: "warning" }, text)),
    );
}

/** @param {App} app */
function eventItems(app) {
    const { events, info } = app.summary;
    return events.map((event, i) => {
        const isPicked = i === app.state.event;
        const name = isPicked ? event.name : h("a", { href: app.href({ event: i }) }, event.name);
        const amount = `${counted(event.total[0], "sample")} · ${cost(event.total, event)}${event.unit ? "" : " events"}`;
        return h(
            "div",
            { class: "event" },
            h("h3", null, name, h("span", { class: "muted" }, amount)),
            isPicked && factList(info.events[i].attributes),
        );
    });
}

/** @param {Summary} summary */
function recordingCard({ info }) {
    const length = info.seconds === null ? "unknown" : duration(info.seconds * 1e9, 4);
    return card(
        "recording",
        "Recording",
        factList({ file: info.recording, duration: length, ...info.header }),
    );
}

/** @type {ViewKind["create"]} */
export function createSummary(root, app) {
    const { summary } = app;
    const events = h("div");
    const hotCards = h("div", { class: "cards hottest" });
    const page = h(
        "div",
        { class: "summary" },
        h("p", { class: `verdict ${summary.isSound ? "sound" : ""}` }, summary.verdict),
        hotCards,
        h(
            "div",
            { class: "cards" },
            qualityCard(summary),
            card("events", "Events", events),
            recordingCard(summary),
        ),
    );
    root.append(h("div", { class: "summary-scroller" }, page));
    const lists = (app.isOffline ? [] : HOT_LISTS).map((kind) => {
        const place = card(kind.id, kind.title);
        hotCards.append(place);
        return createHotList(place, app, kind);
    });
    return {
        async update(signal) {
            events.replaceChildren(...eventItems(app));
            await Promise.all(lists.map((list) => list.update(signal)));
        },
    };
}
