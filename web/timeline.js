// The timeline above every view: activity by process, thread or CPU. Only the tracks in sight are fetched.

import { Surface } from "./canvas.js";
import { focusContent, segmented } from "./controls.js";
import { h, isShortcut } from "./dom.js";
import { Cursor } from "./timeline_cursor.js";
import { TRACK_KINDS, clamp } from "./timeline_model.js";
import { TrackNames } from "./timeline_names.js";
import { AXIS_HEIGHT, HEAD_HEIGHT, TRACK_HEIGHT, paintTimeline } from "./timeline_paint.js";

/** @import { Timeline } from "./timeline_model.js" */
/** @import { App, ViewKind } from "./types.js" */

export const TIMELINE_KEYS = [
    ["t", "Go to the timeline, and back"],
    ["T", "Fold and unfold its tracks"],
    ["↑ ↓", "Go to a track"],
    ["Enter", "Pick the track, or zoom to the range"],
    ["Space", "Pick one more; with Shift, all up to here"],
    ["← →", "Move in time; with Shift, choose a range"],
    ["n p", "Next and previous marker"],
];

const BUCKET_PIXELS = 2;
const MOST_BUCKETS = 4096;
const SPARE_TRACKS = 4;
const USUAL_ROOM = 4.5 * TRACK_HEIGHT;
const MOST_OF_WINDOW = 0.44;
const ROOM_KEY = "hotlens-timeline-room";

class TimelineView {
    #app;
    #names;
    #surface;
    #cursor;
    #kinds;
    #note = h("p", { class: "timeline-note", style: { lineHeight: `${AXIS_HEIGHT}px` } });
    #fold = h("button", {
        class: "timeline-fold",
        "aria-label": "Tracks",
        onclick: () => this.#toggleFold(),
    });
    #element;
    /** The height for tracks; negative while they are folded. It suits the window, so it is not in the URL. */
    #room = Number(sessionStorage.getItem(ROOM_KEY) ?? USUAL_ROOM);
    /** @type {Timeline | undefined} */
    #timeline;
    #askedBuckets = 0;
    #isAsking = false;
    /** The filters and kind of track that picks were last brought into sight for. */
    #revealed = "";
    #signal = new AbortController().signal;

    /**
     * @param {HTMLElement} root
     * @param {App} app
     */
    constructor(root, app) {
        this.#app = app;
        this.#names = new TrackNames(app);
        const { scroller } = this.#names;
        this.#kinds = segmented("Tracks by", TRACK_KINDS, (tracks) => {
            scroller.scrollTop = 0;
            if (this.#room <= 0) this.#toggleFold();
            app.go({ tracks });
        });
        const plot = h("div", { class: "timeline-plot" }, this.#note);
        const tools = h(
            "div",
            { class: "timeline-tools", style: { height: `${AXIS_HEIGHT}px` } },
            this.#fold,
            this.#kinds.element,
        );
        const side = h("div", { class: "timeline-side" }, tools, this.#names.element);
        this.#element = h("div", { class: "timeline" }, side, plot, this.#grip());
        root.append(this.#element);
        this.#surface = new Surface(plot, (context, width, height) => {
            const { timeline, time, anchor } = this.#cursor;
            if (timeline)
                paintTimeline(
                    context,
                    { timeline, scroll: scroller.scrollTop, cursor: time, anchor },
                    width,
                    height,
                );
        });
        this.#cursor = new Cursor(app, this.#surface, this.#names);
        this.#resize(this.#room);
        plot.addEventListener("wheel", (event) => scroller.scrollBy(0, event.deltaY), { passive: true });
        scroller.addEventListener("scroll", this.#follow);
        new ResizeObserver(this.#follow).observe(plot);
        addEventListener("keydown", (event) => this.#onKey(event));
    }

    /** @param {AbortSignal} signal */
    async update(signal) {
        this.#signal = signal;
        this.#cursor.clear();
        try {
            await this.#load(signal);
        } catch (error) {
            // What is still drawn would be of other filters.
            if (!signal.aborted) this.#element.classList.add("failed");
            throw error;
        }
    }

    get #buckets() {
        return clamp(Math.floor(this.#surface.width / BUCKET_PIXELS), 1, MOST_BUCKETS);
    }

    /** @param {AbortSignal} signal */
    async #load(signal) {
        const by = TRACK_KINDS.find(([kind]) => kind === this.#app.state.tracks)?.[0] ?? "thread";
        this.#kinds.set(by);
        this.#isAsking = true;
        const first = Math.max(0, this.#names.visible[0] - SPARE_TRACKS);
        const count = Math.ceil(Math.max(this.#room, 0) / TRACK_HEIGHT) + 1 + 2 * SPARE_TRACKS;
        const buckets = this.#buckets;
        /** @type {Timeline} */
        const timeline = await this.#app.ask("timeline", { by, buckets, first, count }, signal);
        this.#isAsking = false;
        this.#askedBuckets = buckets;
        this.#timeline = this.#cursor.timeline = timeline;
        this.#element.classList.remove("failed");
        this.#note.textContent = noteOn(timeline);
        this.#note.classList.toggle("over-tracks", timeline.hasTimes);
        this.#names.show(timeline);
        this.#resize(this.#room);
        const scope = JSON.stringify([by, this.#app.state.zooms]);
        if (scope !== this.#revealed) this.#names.revealPicks();
        this.#revealed = scope;
        this.#follow();
    }

    /** Draws, and fetches what scrolling or resizing has brought into sight. */
    #follow = () => {
        const timeline = this.#timeline;
        this.#surface.draw();
        if (!timeline || this.#isAsking) return;
        const [first, end] = this.#names.visible;
        const isFetched =
            first >= timeline.first &&
            Math.min(end, timeline.trackCount) <= timeline.first + timeline.tracks.length;
        if ((!isFetched && first < end) || this.#askedBuckets !== this.#buckets)
            void this.#app.track(this.#load(this.#signal));
    };

    /** @param {number} room */
    #resize(room) {
        this.#room = Math.min(room, Math.max(TRACK_HEIGHT, innerHeight * MOST_OF_WINDOW - HEAD_HEIGHT));
        sessionStorage.setItem(ROOM_KEY, String(this.#room));
        const needed = this.#timeline ? this.#timeline.trackCount * TRACK_HEIGHT : Infinity;
        this.#element.style.height = `${HEAD_HEIGHT + clamp(this.#room, 0, needed)}px`;
        this.#fold.ariaExpanded = String(this.#room > 0);
    }

    #toggleFold() {
        this.#resize(-this.#room || USUAL_ROOM);
    }

    #grip() {
        const grip = h("div", {
            class: "timeline-grip",
            role: "separator",
            tabIndex: 0,
            "aria-label": "Height of the timeline",
        });
        grip.addEventListener("pointerdown", (event) => grip.setPointerCapture(event.pointerId));
        grip.addEventListener("pointermove", (event) => {
            const room = event.clientY - this.#element.getBoundingClientRect().top - HEAD_HEIGHT;
            if (grip.hasPointerCapture(event.pointerId)) this.#resize(Math.max(0, room));
        });
        grip.addEventListener("keydown", ({ key }) => {
            const rows = Number(key === "ArrowDown") - Number(key === "ArrowUp");
            if (rows) this.#resize(Math.max(0, this.#names.scroller.clientHeight + rows * TRACK_HEIGHT));
        });
        return grip;
    }

    /** @param {KeyboardEvent} event */
    #onKey(event) {
        if (!isShortcut(event)) return;
        if (event.key === "T") this.#toggleFold();
        else if (event.key !== "t") return;
        else if (this.#element.contains(document.activeElement))
            focusContent(document.querySelector(".view"));
        else this.#names.element.focus();
        event.preventDefault();
    }
}

/** @param {Timeline} timeline */
function noteOn({ by, hasCpus, hasTimes, overall }) {
    if (by === "cpu" && !hasCpus)
        return "This recording has no CPU numbers; perf record --sample-cpu keeps them.";
    if (!hasTimes)
        return "This recording has no time stamps, so the bars show totals; perf record -T keeps them.";
    return overall.cells.length || overall.markers.length ? "" : "No samples in this range.";
}

/** @type {ViewKind["create"]} */
export function createTimeline(root, app) {
    return new TimelineView(root, app);
}
