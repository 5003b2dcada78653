// The flame graph. Its params are `up`, `focus` (a box's key) and `search`.

import { BoxGraph } from "./box_graph.js";
import { costFigures, matcher } from "./box_text.js";
import { functionColour } from "./colours.js";
import { searchBox, segmented } from "./controls.js";
import { h } from "./dom.js";
import { cutFocus, layOut, searchWhole } from "./flame_tree.js";
import { counted, percent } from "./format.js";

/** @import { Box, BoxOwner } from "./box_graph.js" */
/** @import { Flame } from "./flame_tree.js" */
/** @import { App, Params, ViewKind } from "./types.js" */

/**
 * @typedef {object} FlameKind What tells a differential flame graph from a plain one.
 * @property {string} label
 * @property {string} route Its search is the route of the same name with "matches" for "flame".
 * @property {BoxOwner["fill"]} fill
 * @property {BoxOwner["rootFill"]} [rootFill]
 * @property {(box: Box, flame: Flame) => string[][]} figures
 * @property {(found: any) => string} matched
 * @property {() => Params} [params] More for the route.
 * @property {HTMLElement[]} [tools]
 * @property {BoxOwner["keys"]} [keys]
 */

/**
 * @param {App} app
 * @returns {FlameKind}
 */
function plainKind(app) {
    return {
        label: "Flame graph",
        route: "flame",
        fill: (fn) => functionColour(fn),
        figures: (box, { base }) => costFigures(box, base, app.event),
        matched: ({ cost, base, isLowerBound }) =>
            `${isLowerBound ? "at least " : ""}${percent(cost[1], base[1])} · ${counted(cost[0], "sample")}`,
    };
}

export class FlameView {
    /** @type {{question: string, reply: Flame} | undefined} A search or a new theme asks for no new boxes. */
    #known;
    /** @type {Box | undefined} */
    #focus;
    #matched = h("span", { class: "flame-matched", role: "status" });
    #note = h("span", { class: "flame-note muted" });
    #reset = h("button", { onclick: () => this.#zoom(null) }, "Reset zoom");
    #search = searchBox("Search functions", (search) =>
        this.#app.setParams({ search: search || null }, { replace: true }),
    );
    #direction = segmented(
        "Direction",
        [
            ["", "Top-down"],
            ["1", "Bottom-up"],
        ],
        (up) => this.#turn(Boolean(up)),
    );
    #app;
    #kind;
    #graph;

    /**
     * @param {HTMLElement} root
     * @param {App} app
     * @param {FlameKind} kind
     */
    constructor(root, app, kind) {
        this.#app = app;
        this.#kind = kind;
        this.#graph = new BoxGraph(app, {
            label: kind.label,
            fill: kind.fill,
            rootFill: kind.rootFill,
            figures: (box) => (this.#known ? kind.figures(box, this.#known.reply) : []),
            open: (box) => this.#zoom(box),
            opensOnClick: true,
            keys: {
                Backspace: () => this.#zoom(this.#focus?.parent),
                Escape: () => this.#zoom(null),
                b: () => this.#turn(app.state.params.up !== "1"),
                ...kind.keys,
            },
        });
        const tools = [
            this.#direction.element,
            ...(kind.tools ?? []),
            this.#search.element,
            this.#matched,
            h("span", { class: "spacer" }),
        ];
        root.append(
            h("div", { class: "toolbar" }, tools, this.#note, this.#reset),
            this.#graph.element,
            this.#graph.status,
        );
    }

    /** @param {Box | null | undefined} box */
    #zoom(box) {
        this.#app.setParams({ focus: box?.key || null });
    }

    /** @param {boolean} up */
    #turn(up) {
        if (up !== (this.#app.state.params.up === "1")) this.#app.setParams({ up, focus: null });
    }

    /**
     * @param {{up: boolean, focus: string}} wanted
     * @param {AbortSignal} signal
     * @returns {Promise<Flame>} Offline, the whole tree.
     */
    async #ask({ up, focus }, signal) {
        const app = this.#app;
        const width = Math.max(innerWidth, screen.width);
        const params = app.isOffline ? { up } : { up, focus: focus || null, width, ...this.#kind.params?.() };
        const question = JSON.stringify([params, app.state.event, app.state.zooms]);
        if (this.#known?.question !== question)
            this.#known = { question, reply: await app.ask(this.#kind.route, params, signal) };
        return this.#known.reply;
    }

    /** @param {AbortSignal} signal */
    async update(signal) {
        const app = this.#app;
        const { up, focus = "", search = "" } = app.state.params;
        this.#direction.set(up === "1" ? up : "");
        this.#search.set(search);
        this.#reset.disabled = !focus;
        if (!search) this.#matched.textContent = "";
        const reply = await this.#ask({ up: up === "1", focus }, signal).catch((error) => {
            if (!signal.aborted) this.#matched.textContent = "";
            throw error;
        });
        const matches = matcher(search, reply.functions);
        this.#graph.mark(matches);
        this.#show(app.isOffline ? cutFocus(reply, focus) : reply);
        if (!matches) return;
        const found = app.isOffline
            ? searchWhole(reply, matches)
            : await app.ask(this.#kind.route.replace("flame", "matches"), { search }, signal);
        this.#matched.textContent = `Matched ${this.#kind.matched(found)}`;
    }

    /** @param {Flame} flame */
    #show(flame) {
        const boxes = layOut(flame);
        const focus = boxes[flame.depth];
        const hasMoved = focus.key !== this.#focus?.key;
        this.#focus = focus;
        if (hasMoved) this.#graph.selected = null;
        this.#graph.show(boxes, focus, focus);
        if (hasMoved) this.#graph.reveal(focus.level, 0.6);
        const notes = [
            !flame.boxes[0][2][0] && "This event has no samples here.",
            flame.isFocusLost && "No stack here has the zoomed frame.",
            !focus.cost?.[0] && "This side has no samples in the zoomed frame.",
            !this.#app.event.hasStacks && "Recorded without stacks: record with -g to see callers.",
        ];
        this.#note.textContent = notes.find(Boolean) || "";
    }

    close() {
        this.#graph.close();
    }
}

/** @type {ViewKind} */
export const FLAME_VIEW = {
    id: "flame",
    title: "Flame graph",
    offline: true,
    keys: [
        ["← ↑ → ↓", "Select a box"],
        ["Enter", "Zoom to the box"],
        ["Backspace", "Zoom out by one frame"],
        ["Escape", "Reset the zoom"],
        ["b", "Top-down or bottom-up"],
        ["n N", "Next or previous match"],
    ],
    create: (root, app) => new FlameView(root, app, plainKind(app)),
};
