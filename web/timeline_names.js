// The names beside the timeline's tracks: a list that scrolls for both, and that picks tracks.

import { h } from "./dom.js";
import { count, idLabel, percent } from "./format.js";
import {
    OVERALL,
    clamp,
    pickedSpans,
    spansHave,
    spansWithout,
    trackAt,
    trackTitle,
    withPick,
    withoutPicks,
} from "./timeline_model.js";
import { OVERALL_HEIGHT, TRACK_HEIGHT } from "./timeline_paint.js";

/** @import { Timeline, Track } from "./timeline_model.js" */
/** @import { App } from "./types.js" */

const PLURALS = { process: "processes", thread: "threads", cpu: "CPUs" };

export class TrackNames {
    #overall = h("div", { class: "timeline-overall", style: { height: `${OVERALL_HEIGHT}px` } });
    #rows = h("div", { class: "timeline-rows" });
    scroller = h("div", { class: "timeline-scroller", tabIndex: -1 }, this.#rows);
    element = h(
        "div",
        {
            class: "timeline-names",
            role: "listbox",
            tabIndex: 0,
            "aria-label": "Tracks",
            "aria-multiselectable": true,
        },
        this.#overall,
        this.scroller,
    );
    /** The track that keys act on. */
    current = OVERALL;
    /** Where a run of tracks starts. */
    #lastPick = 0;
    #app;
    /** @type {Timeline | undefined} */
    #timeline;

    /** @param {App} app */
    constructor(app) {
        this.#app = app;
        this.element.addEventListener("click", (event) => {
            const row = event.target instanceof Element && event.target.closest("[data-index]");
            if (!(row instanceof HTMLElement)) return;
            this.element.focus();
            this.moveTo(Number(row.dataset.index));
            void app.track(this.pick(event.ctrlKey || event.metaKey, event.shiftKey));
        });
    }

    /** The first track in sight, and the one after the last. */
    get visible() {
        const { scrollTop, clientHeight } = this.scroller;
        return [Math.floor(scrollTop / TRACK_HEIGHT), Math.ceil((scrollTop + clientHeight) / TRACK_HEIGHT)];
    }

    /** @param {Timeline} timeline */
    show(timeline) {
        this.#timeline = timeline;
        this.#rows.style.height = `${timeline.trackCount * TRACK_HEIGHT}px`;
        this.#overall.replaceChildren(this.#row(timeline, timeline.overall, OVERALL));
        this.#rows.replaceChildren(
            ...timeline.tracks.map((track, i) => this.#row(timeline, track, timeline.first + i)),
        );
        this.#markCurrent();
    }

    /** @param {number} index */
    moveTo(index) {
        this.current = index;
        this.#markCurrent();
        const top = this.current * TRACK_HEIGHT;
        const { scrollTop, clientHeight } = this.scroller;
        if (this.current !== OVERALL)
            this.scroller.scrollTop = clamp(scrollTop, top + TRACK_HEIGHT - clientHeight, top);
    }

    /** Scrolls to a picked track, unless one is in sight. */
    revealPicks() {
        const timeline = this.#timeline;
        if (!timeline || timeline.firstPicked === timeline.trackCount) return;
        const [first, end] = this.visible;
        for (let index = first; index < end; index++) if (trackAt(timeline, index)?.isPicked) return;
        this.scroller.scrollTop = timeline.firstPicked * TRACK_HEIGHT;
    }

    #markCurrent() {
        this.current = clamp(this.current, OVERALL, (this.#timeline?.trackCount ?? 0) - 1);
        this.element.querySelector(".current")?.classList.remove("current");
        this.element.querySelector(`[data-index="${this.current}"]`)?.classList.add("current");
        this.element.setAttribute("aria-activedescendant", `track${this.current}`);
    }

    /**
     * Picks the current track. Picking the only picked one again gives all back.
     * @param {boolean} toggles Adds it to the picked ones, or takes it from them.
     * @param {boolean} runs Adds all from the last pick to it.
     */
    async pick(toggles, runs) {
        const app = this.#app;
        const timeline = this.#timeline;
        const track = timeline && trackAt(timeline, this.current);
        if (!timeline || !track) return;
        if (this.current === OVERALL) return app.go({ zooms: withoutPicks(app.state.zooms) });
        if (track.id === null) return app.say("These samples do not say where they belong");
        const { by } = timeline;
        const { id } = track;
        const old = pickedSpans(app.state.zooms, by);
        const rest = spansWithout(old, id);
        let spans = [...(toggles ? old : []), [id, id]];
        if (runs) {
            const [first, last] = [this.#lastPick, this.current].sort((a, b) => a - b);
            const run = await app.ask("timeline", { by, first, count: last - first + 1, ids: true });
            spans = [...old, ...run.ids.map((/** @type {number} */ other) => [other, other])];
        } else if (spansHave(old, id) && (toggles || !rest.length)) {
            spans = rest;
        }
        this.#lastPick = this.current;
        const widens = !track.isPicked && !(old.length && (toggles || runs));
        app.go({ zooms: withPick(app.state.zooms, by, spans, widens) });
    }

    /**
     * @param {Timeline} timeline
     * @param {Track} track
     * @param {number} index
     */
    #row(timeline, track, index) {
        const isOverall = index === OVERALL;
        const title = trackTitle(timeline, track);
        const hasName = !isOverall && timeline.by !== "cpu";
        return h(
            "div",
            {
                id: `track${index}`,
                class: track.isPicked ? "timeline-name" : "timeline-name dimmed",
                role: "option",
                title,
                "aria-selected": spansHave(pickedSpans(this.#app.state.zooms, timeline.by), track.id),
                dataset: { index },
                style: isOverall
                    ? { height: "100%" }
                    : { top: `${index * TRACK_HEIGHT}px`, height: `${TRACK_HEIGHT}px` },
            },
            h("span", null, hasName ? (track.name ?? "unknown") : title),
            h(
                "small",
                null,
                isOverall
                    ? timeline.trackCount > 1 && `${count(timeline.trackCount)} ${PLURALS[timeline.by]}`
                    : hasName && idLabel(track.id),
            ),
            !isOverall && h("small", { class: "share" }, percent(track.total[1], timeline.overall.total[1])),
        );
    }
}
