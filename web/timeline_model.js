// What the server says about a timeline, and the arithmetic of its buckets and picks.

import { idLabel } from "./format.js";

/** @import { Cost } from "./types.js" */

/** @typedef {[bucket: number, samples: number, period: number, pickedPeriod: number]} Cell */
/** @typedef {[bucket: number, all: number, blocked: number, preempted: number]} WaitCell */
/** @typedef {[bucket: number, count: number, event: number]} MarkerCell */

/**
 * @typedef {object} Track
 * @property {number | null} id Null for the overall track, and where it was not recorded.
 * @property {string | null} name
 * @property {Cost} total
 * @property {boolean} isPicked Whether the filters leave any of its samples.
 * @property {Cell[]} cells
 * @property {WaitCell[]} waits
 * @property {MarkerCell[]} markers
 */

/**
 * @typedef {object} Timeline
 * @property {"process" | "thread" | "cpu"} by
 * @property {boolean} hasTimes
 * @property {boolean} hasCpus
 * @property {boolean} isWaiting Whether the cells are of waits too.
 * @property {number} from In nanoseconds after the first sample.
 * @property {number} to Excluded.
 * @property {number} buckets
 * @property {number} peak The highest period in a bucket of any one track.
 * @property {number} trackCount
 * @property {number} first The index of the first of `tracks`.
 * @property {number} firstPicked The index of the first picked track, or `trackCount`.
 * @property {Track[]} tracks
 * @property {Track} overall
 */

/**
 * @typedef {object} Marker
 * @property {number} moment Its place among the samples.
 * @property {number} event
 * @property {number} time
 * @property {number | null} tid
 * @property {string | null} thread
 * @property {number | null} cpu
 * @property {string[][] | null} fields Pairs of a name and a value.
 */

/** The index of the track that adds up the others. */
export const OVERALL = -1;

export const TRACK_KINDS = [
    ["process", "Process"],
    ["thread", "Thread"],
    ["cpu", "CPU"],
];

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** @type {(timeline: Timeline, index: number) => Track | undefined} Undefined unless it has been fetched. */
export const trackAt = (timeline, index) =>
    index === OVERALL ? timeline.overall : timeline.tracks[index - timeline.first];

/** @type {(timeline: Timeline, share: number) => number} */
export const timeAt = ({ from, to }, share) => from + Math.round(clamp(share, 0, 1) * (to - from));

/** @type {(span: {from: number, to: number}, time: number) => number} */
export const shareOf = ({ from, to }, time) => (time - from) / (to - from);

/** @type {(timeline: Timeline, bucket: number) => number} */
export const bucketStart = ({ from, to, buckets }, bucket) =>
    from + Number((BigInt(to - from) * BigInt(bucket)) / BigInt(buckets));

/** @type {(timeline: Timeline, share: number) => number} */
export const bucketAt = ({ buckets }, share) => clamp(Math.floor(share * buckets), 0, buckets - 1);

/**
 * @param {Timeline} timeline
 * @param {Track} track
 */
export function trackTitle({ by, overall }, track) {
    if (track === overall) return "All";
    if (by === "cpu") return `CPU ${track.id ?? "unknown"}`;
    return `${track.name ?? "unknown"} ${idLabel(track.id)}`.trim();
}

/**
 * A time in seconds, with the decimals that tell apart two times `step` nanoseconds from each other.
 * @param {number} time
 * @param {number} step
 */
export function seconds(time, step) {
    return `${(time / 1e9).toFixed(clamp(9 - Math.floor(Math.log10(step)), 0, 9))} s`;
}

/** What a bucket gives to each of those around it, in sixteenths. */
const SPREAD = [1, 2, 3, 4, 3, 2, 1];
const FEW_SAMPLES = 24;

/**
 * For drawing. Where most buckets have samples but only a few, steady work would show as stripes.
 * @param {Timeline} timeline
 * @returns {Timeline}
 */
export function smoothed(timeline) {
    const { buckets, overall } = timeline;
    const samples = overall.cells.reduce((sum, cell) => sum + cell[1], 0);
    const isStriped = overall.cells.length > buckets / 4 && samples < FEW_SAMPLES * overall.cells.length;
    if (!timeline.hasTimes || !isStriped || overall.markers.length || overall.waits.length) return timeline;
    /** @type {(track: Track) => Track} */
    const smooth = (track) => {
        const cells = Array.from({ length: buckets }, (_, bucket) => /** @type {Cell} */ ([bucket, 0, 0, 0]));
        for (const cell of track.cells) {
            for (const [i, weight] of SPREAD.entries()) {
                // What would fall off an end is mirrored back.
                const at = cell[0] + i - (SPREAD.length - 1) / 2;
                const into =
                    cells[clamp(at < 0 ? -1 - at : Math.min(at, 2 * buckets - 1 - at), 0, buckets - 1)];
                for (const member of [1, 2, 3]) into[member] += (cell[member] * weight) / 16;
            }
        }
        return { ...track, cells: cells.filter((cell) => cell[1]) };
    };
    return { ...timeline, overall: smooth(overall), tracks: timeline.tracks.map(smooth) };
}

/** @type {(zoom: string) => string} */
const kindOf = (zoom) => zoom.split(":")[0];

/** @param {string[]} zooms */
export function withoutPicks(zooms) {
    return zooms.filter((zoom) => !TRACK_KINDS.some(([kind]) => kind === kindOf(zoom)));
}

/**
 * The spans of numbers that the last zoom of a kind lists, each with both its ends.
 * @param {string[]} zooms
 * @param {string} kind
 */
export function pickedSpans(zooms, kind) {
    const list = zooms.findLast((zoom) => kindOf(zoom) === kind)?.slice(kind.length + 1);
    const items = list?.split(",").map((item) => item.split("-").map(Number)) ?? [];
    return items.map(([first, last]) => [first, last ?? first]);
}

/** @type {(spans: number[][], id: number | null) => boolean} */
export const spansHave = (spans, id) =>
    id !== null && spans.some(([first, last]) => first <= id && id <= last);

/** @type {(spans: number[][], id: number) => number[][]} */
export const spansWithout = (spans, id) =>
    spans
        .flatMap(([first, last]) => [
            [first, Math.min(last, id - 1)],
            [Math.max(first, id + 1), last],
        ])
        .filter(([first, last]) => first <= last);

/**
 * Neighbours are joined, so that a long run of tracks still fits in a URL.
 * @param {number[][]} spans
 */
function spansText(spans) {
    /** @type {number[][]} */
    const joined = [];
    for (const [first, last] of spans.toSorted((a, b) => a[0] - b[0])) {
        const latest = joined.at(-1);
        if (latest && first <= latest[1] + 1) latest[1] = Math.max(latest[1], last);
        else joined.push([first, last]);
    }
    return joined.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");
}

/**
 * Zooms of one kind narrow each other, so a pick replaces the earlier ones.
 * @param {string[]} zooms
 * @param {string} kind
 * @param {number[][]} spans
 * @param {boolean} widens Whether the picks of other kinds, which may rule the new one out, go too.
 */
export function withPick(zooms, kind, spans, widens) {
    const others = widens ? withoutPicks(zooms) : zooms.filter((zoom) => kindOf(zoom) !== kind);
    return spans.length ? [...others, `${kind}:${spansText(spans)}`] : others;
}
