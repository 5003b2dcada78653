// Draws the timeline's axis, tracks, markers and range.

import { themeColour } from "./canvas.js";
import { duration } from "./format.js";
import { OVERALL, clamp, seconds, shareOf, smoothed, trackAt } from "./timeline_model.js";
import { paintWaits } from "./wait_spans.js";

/** @import { Timeline, Track } from "./timeline_model.js" */

export const AXIS_HEIGHT = 28;
export const OVERALL_HEIGHT = 32;
export const HEAD_HEIGHT = AXIS_HEIGHT + OVERALL_HEIGHT;
export const TRACK_HEIGHT = 22;

const MARKER_HEIGHT = 5;
const MARKER_WIDTH = 3;
const TICK_SPACING = 100;
const DIMMED = 0.4;
const MARKER_COLOURS = ["heat", "good", "match", "warning", "error", "text"];

/**
 * @typedef {object} Scene
 * @property {Timeline} timeline
 * @property {number} scroll
 * @property {number | null} cursor A time.
 * @property {number | null} anchor The other end of the range that is being chosen.
 */

/** @param {number} event */
export function markerColour(event) {
    return themeColour(MARKER_COLOURS[event % MARKER_COLOURS.length]);
}

/** @type {(index: number, scroll: number) => number} */
export const topOf = (index, scroll) =>
    index === OVERALL ? AXIS_HEIGHT : HEAD_HEIGHT + index * TRACK_HEIGHT - scroll;

/** @type {(y: number, scroll: number) => number} */
export const indexAt = (y, scroll) =>
    y < HEAD_HEIGHT ? OVERALL : Math.floor((y - HEAD_HEIGHT + scroll) / TRACK_HEIGHT);

/**
 * @param {CanvasRenderingContext2D} context
 * @param {{from: number, to: number}} timeline
 * @param {number} width
 * @param {number} height
 */
export function paintAxis(context, timeline, width, height) {
    const least = Math.max(1, ((timeline.to - timeline.from) * TICK_SPACING) / width);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const [line, ink] = ["border", "muted"].map(themeColour);
    for (let time = Math.ceil(timeline.from / step) * step; time < timeline.to; time += step) {
        const x = Math.round(shareOf(timeline, time) * width);
        const label = seconds(time, step);
        context.fillStyle = line;
        context.fillRect(x, 8, 1, height);
        context.fillStyle = ink;
        if (x + 5 + context.measureText(label).width < width)
            context.fillText(label, x + 5, AXIS_HEIGHT / 2 + 1);
    }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Timeline} timeline
 * @param {Track} track
 * @param {{top: number, width: number, height: number, peak: number}} place
 */
function paintTrack(context, timeline, track, { top, width, height, peak }) {
    const edge = (/** @type {number} */ bucket) =>
        Math.round((bucket * width * devicePixelRatio) / timeline.buckets) / devicePixelRatio;
    const bottom = top + height - 1;
    const room = height - 3 - (timeline.overall.markers.length ? MARKER_HEIGHT : 0);
    const all = new Path2D();
    const picked = new Path2D();
    /** @type {(path: Path2D, bucket: number, period: number) => void} */
    const addBar = (path, bucket, period) => {
        const share = period / (peak || 1);
        if (timeline.hasTimes)
            path.rect(edge(bucket), bottom, edge(bucket + 1) - edge(bucket), -Math.max(1, share * room));
        else path.rect(0, bottom - 3, Math.max(1, share * width), 6 - room);
    };
    const hasSpans = timeline.by !== "cpu";
    context.globalAlpha = track.isPicked ? 1 : DIMMED;
    if (hasSpans) paintWaits(context, timeline, track, { top: bottom - room, height: room, edge });
    context.globalAlpha = 1;
    for (const [bucket, , period, pickedPeriod] of hasSpans && timeline.isWaiting ? [] : track.cells) {
        if (pickedPeriod < period || !period) addBar(all, bucket, period);
        if (pickedPeriod) addBar(picked, bucket, pickedPeriod);
    }
    context.fillStyle = themeColour("border");
    context.fillRect(0, bottom, width, 1);
    context.globalAlpha = DIMMED;
    context.fillStyle = themeColour("muted");
    context.fill(all);
    context.globalAlpha = 0.8;
    context.fillStyle = themeColour("accent");
    context.fill(picked);
    context.globalAlpha = track.isPicked ? 1 : DIMMED;
    // Markers overlap their neighbours, so the rarest are drawn last.
    const events = new Set(track.markers.map((cell) => cell[2]));
    const groups = [...events].map((event) => track.markers.filter((cell) => cell[2] === event));
    for (const cells of groups.sort((a, b) => b.length - a.length)) {
        const marks = new Path2D();
        for (const [bucket] of cells) {
            const middle = (edge(bucket) + edge(bucket + 1)) / 2;
            marks.rect(Math.round(middle - MARKER_WIDTH / 2), top + 1, MARKER_WIDTH, MARKER_HEIGHT - 1);
        }
        context.fillStyle = markerColour(cells[0][2]);
        context.fill(marks);
    }
    context.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {number} width
 * @param {number} height
 */
function paintCursor(context, { timeline, cursor, anchor }, width, height) {
    if (cursor === null) return;
    const [left, right] = [cursor, anchor ?? cursor]
        .map((time) => Math.min(Math.round(shareOf(timeline, time) * width), width - 1))
        .sort((a, b) => a - b);
    context.fillStyle = themeColour("text");
    for (const x of [left, right]) context.fillRect(x, AXIS_HEIGHT, 1, height);
    if (anchor === null) return;
    context.globalAlpha = 0.6;
    context.fillStyle = themeColour("background");
    context.fillRect(0, AXIS_HEIGHT, left, height);
    context.fillRect(right + 1, AXIS_HEIGHT, width, height);
    context.globalAlpha = 1;
    const label = duration(Math.abs(cursor - anchor));
    const half = Math.max(context.measureText(label).width + 12, right - left + 1) / 2;
    const middle = clamp((left + right + 1) / 2, half, width - half);
    context.fillStyle = themeColour("accent");
    context.fillRect(middle - half, 6, 2 * half, AXIS_HEIGHT - 6);
    context.fillStyle = themeColour("on-accent");
    context.textAlign = "center";
    context.fillText(label, middle, AXIS_HEIGHT / 2 + 3);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {number} width
 * @param {number} height
 */
export function paintTimeline(context, scene, width, height) {
    const { scroll } = scene;
    const timeline = smoothed(scene.timeline);
    context.font = `11px ${themeColour("font")}`;
    context.textBaseline = "middle";
    if (timeline.hasTimes) paintAxis(context, timeline, width, height);
    const peak = Math.max(...timeline.overall.cells.map((cell) => cell[2]));
    paintTrack(context, timeline, timeline.overall, {
        top: AXIS_HEIGHT,
        width,
        height: OVERALL_HEIGHT,
        peak,
    });
    context.save();
    context.beginPath();
    context.rect(0, HEAD_HEIGHT, width, height);
    context.clip();
    for (let index = indexAt(HEAD_HEIGHT, scroll); topOf(index, scroll) < height; index++) {
        const track = trackAt(timeline, index);
        const place = {
            top: topOf(index, scroll),
            width,
            height: TRACK_HEIGHT,
            peak: timeline.hasTimes ? timeline.peak : peak,
        };
        if (track) paintTrack(context, timeline, track, place);
    }
    context.restore();
    paintCursor(context, scene, width, height);
}
