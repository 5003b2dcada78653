// The cursor on the timeline's tracks. By mouse or by key, it tells what is under it and chooses a range.

import { isShortcut } from "./dom.js";
import { bucketStart, clamp, shareOf, timeAt, trackAt } from "./timeline_model.js";
import { TRACK_HEIGHT, indexAt, topOf } from "./timeline_paint.js";
import { activityTip, markerTip, markersNear } from "./timeline_tips.js";

/** @import { Surface } from "./canvas.js" */
/** @import { Marker, Timeline } from "./timeline_model.js" */
/** @import { TrackNames } from "./timeline_names.js" */
/** @import { App, Params } from "./types.js" */

const LEAST_DRAG_PIXELS = 4;
const KEY_STEPS = 50;

export class Cursor {
    /** @type {Timeline | undefined} */
    timeline;
    /** @type {number | null} */
    time = null;
    /** @type {number | null} The other end of the range that is being chosen. */
    anchor = null;
    /** @type {Marker | null} The one that is shown. */
    #marker = null;
    /** @type {number | null} */
    #pressedAt = null;
    /** Counts the cursor's moves, so that an answer about an earlier place is dropped. */
    #moves = 0;
    /** One question at a time, however fast the mouse moves. */
    #asking = Promise.resolve();
    #app;
    #surface;
    #names;

    /**
     * @param {App} app
     * @param {Surface} surface
     * @param {TrackNames} names
     */
    constructor(app, surface, names) {
        this.#app = app;
        this.#surface = surface;
        this.#names = names;
        const { canvas } = surface;
        canvas.addEventListener("pointerdown", (event) => this.#press(event));
        canvas.addEventListener("mousedown", (event) => {
            event.preventDefault();
            names.element.focus();
        });
        canvas.addEventListener("pointermove", (event) => this.#hover(event));
        canvas.addEventListener("pointerup", (event) => this.#release(event));
        canvas.addEventListener("pointercancel", () => this.clear());
        canvas.addEventListener("pointerleave", () => this.clear());
        names.element.addEventListener("keydown", (event) => this.#onKey(event));
        names.element.addEventListener("blur", () => this.clear());
    }

    clear() {
        this.#moves++;
        this.time = this.anchor = this.#pressedAt = this.#marker = null;
        this.#app.tooltip.hide();
        this.#surface.drawSoon();
    }

    /** @param {PointerEvent} event */
    #press(event) {
        if (event.button) return;
        const { x, y } = this.#surface.pointOf(event);
        this.#names.moveTo(indexAt(y, this.#names.scroller.scrollTop));
        if (!this.timeline?.hasTimes) return;
        this.#pressedAt = x;
        this.#surface.canvas.setPointerCapture(event.pointerId);
    }

    /** @param {PointerEvent} event */
    #hover(event) {
        if (!this.timeline) return;
        const { x, y } = this.#surface.pointOf(event);
        const { width } = this.#surface;
        if (this.#pressedAt === null) this.anchor = null;
        else if (Math.abs(x - this.#pressedAt) >= LEAST_DRAG_PIXELS)
            this.anchor = timeAt(this.timeline, this.#pressedAt / width);
        const index = indexAt(y, this.#names.scroller.scrollTop);
        this.#visit(this.timeline, index, timeAt(this.timeline, x / width), [event.clientX, event.clientY]);
    }

    /** @param {PointerEvent} event */
    #release(event) {
        if (this.anchor !== null) this.#hover(event);
        this.#pressedAt = null;
        this.#zoom();
    }

    #zoom() {
        const { anchor, time } = this;
        if (anchor === null || time === null) return;
        this.clear();
        if (anchor !== time) this.#app.pushZoom(`time:${Math.min(anchor, time)}-${Math.max(anchor, time)}`);
    }

    /**
     * Where a tooltip about the current track goes.
     * @param {Timeline} timeline
     * @param {number} time
     * @returns {[number, number]}
     */
    #pointAt(timeline, time) {
        const { left, top, width } = this.#surface.canvas.getBoundingClientRect();
        const { current, scroller } = this.#names;
        return [
            left + shareOf(timeline, time) * width,
            top + topOf(current, scroller.scrollTop) + TRACK_HEIGHT / 2,
        ];
    }

    /**
     * @param {Timeline} timeline
     * @param {number} index
     * @param {number} time
     * @param {[number, number]} point
     */
    #visit(timeline, index, time, point) {
        const app = this.#app;
        const track = trackAt(timeline, index);
        this.#moves++;
        this.#marker = null;
        this.time = timeline.hasTimes ? time : null;
        this.#surface.drawSoon();
        if (!track || this.anchor !== null) return app.tooltip.hide();
        const tip = activityTip(app, timeline, track, time);
        const near = markersNear(timeline, track, time);
        if (!near || app.tooltip.element.hidden) app.tooltip.show(tip, ...point);
        if (!near) return;
        const [bucket, merged, only] = near;
        const [from, to] = [bucket, bucket + 1].map((edge) => bucketStart(timeline, edge));
        this.#ask(
            () => ({ by: timeline.by, track: track.id, only, from, to }),
            (marker) => {
                if (marker) tip.append(markerTip(app, marker, merged));
                app.tooltip.show(tip, ...point);
            },
        );
    }

    /**
     * @param {() => Params} question Put only once the earlier ones are answered.
     * @param {(marker: Marker | null) => void} show
     */
    #ask(question, show) {
        const moves = this.#moves;
        const asked = this.#asking.then(async () => {
            if (moves !== this.#moves) return;
            const { marker } = await this.#app.ask("markers", question());
            if (moves !== this.#moves) return;
            this.#marker = marker ?? this.#marker;
            show(marker);
        });
        this.#asking = asked.catch(() => {});
        void this.#app.track(asked);
    }

    /**
     * @param {Timeline} timeline
     * @param {boolean} backward
     */
    #step(timeline, backward) {
        const track = trackAt(timeline, this.#names.current);
        if (!track) return;
        const question = () => {
            const { by, from, to } = timeline;
            const rest = this.#marker || this.time === null ? {} : { [backward ? "to" : "from"]: this.time };
            return { by, track: track.id, backward, from, to, past: this.#marker?.moment, ...rest };
        };
        this.#ask(question, (marker) => {
            if (!marker) return this.#app.say(`This track has no ${backward ? "earlier" : "later"} marker`);
            this.time = marker.time;
            this.anchor = null;
            this.#surface.drawSoon();
            this.#app.tooltip.show(markerTip(this.#app, marker, 1), ...this.#pointAt(timeline, marker.time));
        });
    }

    /**
     * @param {Timeline} timeline
     * @param {number} direction
     * @param {boolean} chooses Whether it draws out a range.
     */
    #slide(timeline, direction, chooses) {
        if (!timeline.hasTimes) return;
        const { from, to } = timeline;
        const start = this.time ?? (direction > 0 ? from : to);
        this.anchor = chooses ? (this.anchor ?? start) : null;
        const time = clamp(start + direction * Math.ceil((to - from) / KEY_STEPS), from, to);
        this.#visit(timeline, this.#names.current, time, this.#pointAt(timeline, time));
    }

    /** @param {KeyboardEvent} event */
    #onKey(event) {
        const { timeline } = this;
        const names = this.#names;
        if (!timeline || !isShortcut(event)) return;
        const page = Math.floor(names.scroller.clientHeight / TRACK_HEIGHT);
        const moveBy = (/** @type {number} */ rows) => () => {
            names.moveTo(names.current + rows);
            if (this.time !== null)
                this.#visit(timeline, names.current, this.time, this.#pointAt(timeline, this.time));
        };
        const pick = (/** @type {boolean} */ toggles) =>
            void this.#app.track(names.pick(toggles, event.shiftKey));
        /** @type {Record<string, () => void>} */
        const keys = {
            ArrowUp: moveBy(-1),
            ArrowDown: moveBy(1),
            PageUp: moveBy(-page),
            PageDown: moveBy(page),
            Home: moveBy(-Infinity),
            End: moveBy(Infinity),
            ArrowLeft: () => this.#slide(timeline, -1, event.shiftKey),
            ArrowRight: () => this.#slide(timeline, 1, event.shiftKey),
            Enter: () => (this.anchor === null ? pick(false) : this.#zoom()),
            " ": () => pick(true),
            n: () => this.#step(timeline, false),
            p: () => this.#step(timeline, true),
        };
        if (event.key === "Escape" && this.time !== null) keys.Escape = () => this.clear();
        if (!Object.hasOwn(keys, event.key)) return;
        event.preventDefault();
        keys[event.key]();
    }
}
