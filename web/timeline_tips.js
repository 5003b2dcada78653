// What the timeline says about a place on a track, and about a marker.

import { h } from "./dom.js";
import { cost, count, counted, duration } from "./format.js";
import { bucketAt, bucketStart, seconds, shareOf, trackTitle } from "./timeline_model.js";
import { markerColour } from "./timeline_paint.js";
import { waitFacts } from "./wait_spans.js";

/** @import { Marker, MarkerCell, Timeline, Track } from "./timeline_model.js" */
/** @import { App } from "./types.js" */

/** How many buckets away a marker may be from the pointer. */
const REACH = 2;

/** @param {(string | Node)[][]} pairs */
function facts(pairs) {
    return h(
        "dl",
        null,
        pairs.flatMap(([name, value]) => [h("dt", null, name), h("dd", null, value)]),
    );
}

/**
 * @param {App} app
 * @param {Timeline} timeline
 * @param {Track} track
 * @param {number} time
 */
export function activityTip(app, timeline, track, time) {
    const bucket = bucketAt(timeline, shareOf(timeline, time));
    const from = bucketStart(timeline, bucket);
    const span = bucketStart(timeline, bucket + 1) - from;
    const [, samples, period] = track.cells.find((cell) => cell[0] === bucket) ?? [0, 0, 0];
    const pairs = [[app.event.name, `${cost([samples, period], app.event)} (${counted(samples, "sample")})`]];
    if (timeline.hasTimes) pairs.unshift(["Time", `${seconds(from, span)}, for ${duration(span)}`]);
    const lines = facts([...pairs, ...waitFacts(app, timeline, track, bucket)]);
    return h("div", { class: "timeline-tip" }, h("strong", null, trackTitle(timeline, track)), lines);
}

/**
 * @param {Timeline} timeline
 * @param {Track} track
 * @param {number} time
 * @returns {MarkerCell | undefined}
 */
export function markersNear(timeline, track, time) {
    const bucket = bucketAt(timeline, shareOf(timeline, time));
    const distance = (/** @type {MarkerCell} */ cell) => Math.abs(cell[0] - bucket);
    return track.markers
        .filter((cell) => distance(cell) <= REACH)
        .sort((a, b) => distance(a) - distance(b))[0];
}

/**
 * @param {App} app
 * @param {Marker} marker
 * @param {number} merged How many markers are drawn as this one.
 */
export function markerTip(app, { event, time, tid, thread, cpu, fields }, merged) {
    const where = [
        ["Time", seconds(time, 1)],
        ["Thread", `${thread ?? "unknown"} ${tid ?? ""}`],
    ];
    if (cpu !== null) where.push(["CPU", String(cpu)]);
    return h(
        "div",
        { class: "timeline-tip timeline-marker" },
        h(
            "strong",
            null,
            h("i", { style: { background: markerColour(event) } }),
            app.summary.events[event].name,
        ),
        facts(where),
        fields
            ? h("div", { class: "mono" }, facts(fields))
            : h("p", { class: "muted" }, "The recording lacks its fields."),
        merged > 1 &&
            h("p", { class: "muted" }, `One of ${count(merged)} here. Click, then step with n and p.`),
    );
}
