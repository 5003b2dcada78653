// Waiting time on the timeline and above the flame chart: its colours, its spans, and what tooltips say of it.

import { themeColour } from "./canvas.js";
import { h } from "./dom.js";
import { duration } from "./format.js";
import { bucketStart, shareOf } from "./timeline_model.js";

/** @import { Timeline, Track, WaitCell } from "./timeline_model.js" */
/** @import { App } from "./types.js" */

/** @typedef {[from: number, to: number, reason: string]} Wait */

export const STRIP_HEIGHT = 16;

/** Each is also the name of a colour of the theme. The last is for a reason that is not known. */
const REASONS = ["blocked", "preempted", "waiting"];

/** @type {(cell: WaitCell) => number[]} In the order of REASONS. */
const timesOf = ([, all, blocked, preempted]) => [blocked, preempted, Math.max(0, all - blocked - preempted)];

/**
 * A thread that waits throughout a bucket fills the track's height.
 * @param {CanvasRenderingContext2D} context
 * @param {Timeline} timeline
 * @param {Track} track
 * @param {{top: number, height: number, edge: (bucket: number) => number}} place
 */
export function paintWaits(context, timeline, track, { top, height, edge }) {
    const span = (/** @type {number} */ bucket) =>
        bucketStart(timeline, bucket + 1) - bucketStart(timeline, bucket);
    const threads = Math.max(1, ...track.waits.map(([bucket, all]) => all / span(bucket)));
    const paths = REASONS.map(() => new Path2D());
    for (const cell of track.waits) {
        const [bucket] = cell;
        let y = top;
        for (const [reason, time] of timesOf(cell).entries()) {
            const part = (height * time) / span(bucket) / threads;
            paths[reason].rect(edge(bucket), y, edge(bucket + 1) - edge(bucket), part);
            y += part;
        }
    }
    for (const [reason, path] of paths.entries()) {
        context.fillStyle = themeColour(REASONS[reason]);
        context.fill(path);
    }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Wait[]} waits
 * @param {{from: number, to: number}} window
 * @param {{top: number, width: number}} place
 */
export function paintWaitStrip(context, waits, window, { top, width }) {
    for (const [from, to, reason] of waits) {
        const left = Math.max(0, shareOf(window, from) * width);
        const room = Math.min(width, shareOf(window, to) * width) - left;
        if (room <= 0) continue;
        context.fillStyle = themeColour(reason);
        context.fillRect(left, top, room, STRIP_HEIGHT - 1);
        const label = `${reason} ${duration(to - from)}`;
        context.fillStyle = themeColour("text");
        if (context.measureText(label).width + 8 < room)
            context.fillText(label, left + 4, top + STRIP_HEIGHT / 2);
    }
}

/**
 * A tooltip's lines about a bucket's waits, and about the whole life of a thread.
 * @param {App} app
 * @param {Timeline} timeline
 * @param {Track} track
 * @param {number} bucket
 * @returns {(string | Node)[][]}
 */
export function waitFacts(app, timeline, track, bucket) {
    const cell = track.waits.find(([at]) => at === bucket);
    /** @type {(string | Node)[][]} */
    const facts = (cell ? timesOf(cell) : []).flatMap((time, i) => {
        const swatch = h("i", { style: { background: themeColour(REASONS[i]) } });
        return time ? [[h("span", null, swatch, REASONS[i]), duration(time)]] : [];
    });
    /** @type {Record<string, number>[]} */
    const threads = (timeline.by === "thread" && app.summary.info.threads) || [];
    const lives = threads.filter(({ tid }) => tid === track.id);
    const sum = (/** @type {string} */ part) => lives.reduce((total, life) => total + life[part], 0);
    const parts = ["running", ...REASONS, "unknown"]
        .filter(sum)
        .map((part) => `${duration(sum(part))} ${part}`);
    if (lives.length) facts.push(["Life", `${duration(sum("life"))}: ${parts.join(", ")}`]);
    return facts;
}
