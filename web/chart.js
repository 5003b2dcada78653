// The flame chart: one thread's stacks in time order. Its params are `thread`, `from`, `to` and `search`.

import { BoxGraph } from "./box_graph.js";
import { costFigures, matcher } from "./box_text.js";
import { Surface, themeColour } from "./canvas.js";
import { functionColour } from "./colours.js";
import { searchBox, select } from "./controls.js";
import { h } from "./dom.js";
import { duration, idLabel, percent } from "./format.js";
import { AXIS_HEIGHT, paintAxis } from "./timeline_paint.js";
import { STRIP_HEIGHT, paintWaitStrip } from "./wait_spans.js";

/** @import { Box, Span } from "./box_graph.js" */
/** @import { App, Cost, Fn, ViewKind } from "./types.js" */
/** @import { Wait } from "./wait_spans.js" */

/**
 * @typedef {object} Chart The reply of api/chart, which src/web/chart.c describes.
 * @property {{pid: number, tid: number, command: string | null, cost: Cost}[]} [threads]
 * @property {number} thread
 * @property {[number, number]} extent
 * @property {Cost} base
 * @property {Fn[]} functions
 * @property {Wait[]} waits
 * @property {[parent: number, fn: number, from: number, to: number, cost?: Cost, self?: Cost][]} boxes
 */

const SHORTEST_WINDOW = 100;
const PIXELS_PER_STEP = 1.5;
const REST_MILLISECONDS = 60;

/** @param {Chart} chart */
function boxesOf(chart) {
    /** @type {Box[]} */
    const boxes = [];
    for (const [above, fn, from, to, cost, self] of chart.boxes) {
        const parent = boxes[above] ?? null;
        const level = parent ? parent.level + 1 : 0;
        boxes.push({
            parent,
            level,
            from,
            to,
            fn: chart.functions[fn],
            key: `${chart.thread} ${level} ${from}`,
            cost,
            self,
        });
    }
    return boxes;
}

/**
 * The nearest window that lies within the extent, in whole nanoseconds.
 * @param {Span} window
 * @param {[number, number]} extent
 */
function within({ from, to }, [first, last]) {
    const length = Math.min(Math.max(Math.round(to - from), SHORTEST_WINDOW), last - first);
    const start = Math.min(Math.max(Math.round(from), first), last - length);
    return { from: start, to: start + length };
}

/**
 * With enough digits to tell the pixels of `window` apart.
 * @param {number} time
 * @param {Span} window
 */
function timeIn(time, { from, to }) {
    return duration(time, 3 + Math.max(0, Math.ceil(Math.log10(time / (to - from) || 1))));
}

class ChartView {
    /** @type {Chart | undefined} */
    #chart;
    /** The event and filters that the picker's threads are of. */
    #listed = "";
    #moves = 0;
    #picker = select("Thread", [], (thread) => this.#app.setParams({ thread, from: null, to: null }));
    #search = searchBox("Search functions", (search) =>
        this.#app.setParams({ search: search || null }, { replace: true }),
    );
    #range = h("span", { class: "chart-range" });
    #reset = h("button", { onclick: () => this.#app.setParams({ from: null, to: null }) }, "Reset zoom");
    #filter = h("button", { onclick: () => this.#filterToWindow() }, "Filter to this time");
    #app;
    /** @type {BoxGraph} */
    #graph;
    #ruler;

    /**
     * @param {HTMLElement} root
     * @param {App} app
     */
    constructor(root, app) {
        this.#app = app;
        this.#graph = new BoxGraph(app, {
            label: "Flame chart",
            fill: (fn) => functionColour(fn),
            figures: (box) => this.#figures(box),
            open: ({ from, to }) => app.setParams({ from, to }),
            opensOnClick: false,
            keys: {
                "+": () => this.#zoom(0.5),
                "=": () => this.#zoom(0.5),
                "-": () => this.#zoom(2),
                "[": () => this.#pan(-0.25),
                "]": () => this.#pan(0.25),
                Escape: () => this.#reset.click(),
                o: () => this.#filter.click(),
            },
        });
        const hasWaits = app.summary.events.some(({ name }) => name === "off-cpu");
        const height = AXIS_HEIGHT + (hasWaits ? STRIP_HEIGHT : 0);
        const ruler = h("div", { class: "chart-ruler", style: { height: `${height}px` } });
        this.#ruler = new Surface(ruler, (context) => this.#paintRuler(context, height));
        const hint = h("span", { class: "spacer muted chart-hint" }, "Ctrl+wheel zooms, dragging pans");
        const tools = [
            this.#picker.element,
            this.#search.element,
            hint,
            this.#range,
            this.#filter,
            this.#reset,
        ];
        root.append(h("div", { class: "toolbar" }, tools), ruler, this.#graph.element, this.#graph.status);
        const { canvas } = this.#graph.surface;
        canvas.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
        canvas.addEventListener("pointerdown", (event) => event.button || this.#drag(event));
    }

    /** @param {Box} box */
    #figures(box) {
        const { window } = this.#graph;
        const isCut = box.from < window.from || box.to > window.to;
        const length = `${box.cost ? "" : "about "}${duration(box.to - box.from)}${isCut ? " or more" : ""}`;
        const times = `${timeIn(box.from, window)} to ${timeIn(box.to, window)}`;
        return [["Time", length, times], ...costFigures(box, this.#chart?.base ?? [0, 0], this.#app.event)];
    }

    /**
     * @param {CanvasRenderingContext2D} context
     * @param {number} height
     */
    #paintRuler(context, height) {
        context.font = `11px ${themeColour("font")}`;
        context.textBaseline = "middle";
        if (!this.#chart) return;
        const { window, surface } = this.#graph;
        paintAxis(context, window, surface.width, height);
        paintWaitStrip(context, this.#chart.waits, window, { top: AXIS_HEIGHT, width: surface.width });
    }

    /** @param {WheelEvent} event */
    #onWheel(event) {
        const { surface } = this.#graph;
        const pixels = event.deltaMode ? 20 : 1;
        const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
        if (event.ctrlKey || event.metaKey)
            this.#zoom(2 ** ((event.deltaY * pixels) / 200), surface.pointOf(event).x / surface.width);
        else if (Math.abs(sideways) >= Math.abs(event.deltaY)) this.#pan((sideways * pixels) / surface.width);
        else return;
        event.preventDefault();
    }

    /** @param {PointerEvent} start */
    #drag({ clientX: last, pointerId }) {
        const { canvas, width } = this.#graph.surface;
        const dragging = new AbortController();
        const move = (/** @type {PointerEvent} */ { clientX }) => {
            this.#pan((last - clientX) / width);
            last = clientX;
        };
        canvas.setPointerCapture(pointerId);
        canvas.addEventListener("pointermove", move, { signal: dragging.signal });
        for (const end of ["pointerup", "pointercancel"]) {
            canvas.addEventListener(end, () => dragging.abort(), { signal: dragging.signal });
        }
    }

    /**
     * @param {number} factor Of the window's length.
     * @param {number} [pivot] The share of the width that stays in place.
     */
    #zoom(factor, pivot = 0.5) {
        const { from, to } = this.#graph.window;
        const length = Math.max((to - from) * factor, SHORTEST_WINDOW);
        const start = from + (to - from - length) * pivot;
        this.#move({ from: start, to: start + length });
    }

    /** @param {number} share Of the window's length. */
    #pan(share) {
        const { from, to } = this.#graph.window;
        this.#move({ from: from + (to - from) * share, to: to + (to - from) * share });
    }

    /**
     * Stretches the boxes at hand at once, and asks for the right ones when the moves come to a rest.
     * @param {Span} wanted
     */
    async #move(wanted) {
        if (!this.#chart) return;
        const { extent } = this.#chart;
        const window = (this.#graph.window = within(wanted, extent));
        const isWhole = window.to - window.from === extent[1] - extent[0];
        this.#graph.surface.drawSoon();
        this.#ruler.drawSoon();
        const move = ++this.#moves;
        await this.#app.track(new Promise((resolve) => setTimeout(resolve, REST_MILLISECONDS)));
        if (move === this.#moves)
            this.#app.setParams(isWhole ? { from: null, to: null } : window, { replace: true });
    }

    #filterToWindow() {
        const { from, to } = this.#graph.window;
        const { zooms, params } = this.#app.state;
        const kept = Object.entries(params).filter(([name]) => name !== "from" && name !== "to");
        this.#app.go({
            zooms: [...zooms, `time:${from}-${to}`],
            params: { ...Object.fromEntries(kept), thread: String(this.#chart?.thread) },
        });
    }

    /** @param {AbortSignal} signal */
    async update(signal) {
        const app = this.#app;
        const { thread, from, to, search = "" } = app.state.params;
        const wanted = from && to ? { from: Number(from), to: Number(to) } : null;
        const scope = JSON.stringify([app.state.event, app.state.zooms]);
        const width = Math.ceil(Math.min(innerWidth / PIXELS_PER_STEP, 10000));
        const moves = this.#moves;
        this.#search.set(search);
        this.#reset.disabled = !wanted;
        this.#filter.disabled = true;
        /** @type {Chart} */
        const chart = await app.ask(
            "chart",
            { thread, ...wanted, width, list: scope !== this.#listed },
            signal,
        );
        const whole = { from: chart.extent[0], to: chart.extent[1] };
        const window = within(wanted ?? whole, chart.extent);
        if (wanted && (window.from !== wanted.from || window.to !== wanted.to))
            return app.setParams(window, { replace: true });
        this.#chart = chart;
        this.#listed = scope;
        this.#showThreads(chart);
        this.#filter.disabled = false;
        this.#range.textContent = `${timeIn(window.from, window)} to ${timeIn(window.to, window)}`;
        this.#graph.mark(matcher(search, chart.functions));
        this.#graph.show(boxesOf(chart), moves === this.#moves ? window : this.#graph.window);
        this.#ruler.draw();
    }

    /** @param {Chart} chart */
    #showThreads({ threads, thread, base }) {
        if (threads) this.#picker.element.replaceChildren();
        for (const { tid, command, cost } of threads ?? []) {
            this.#picker.element.append(
                h(
                    "option",
                    { value: tid },
                    `${command ?? ""} ${idLabel(tid)} · ${percent(cost[1], base[1])}`,
                ),
            );
        }
        this.#picker.set(String(thread));
    }

    close() {
        this.#moves++;
        this.#graph.close();
        this.#ruler.close();
    }
}

/** @type {ViewKind} */
export const CHART_VIEW = {
    id: "chart",
    title: "Flame chart",
    offline: false,
    keys: [
        ["← ↑ → ↓", "Select a box"],
        ["Enter", "Zoom to the box"],
        ["+ -", "Zoom in or out"],
        ["[ ]", "Pan"],
        ["Escape", "Reset the zoom"],
        ["o", "Only the time in sight, in every view"],
        ["n N", "Next or previous match"],
    ],
    create: (root, app) => new ChartView(root, app),
};
