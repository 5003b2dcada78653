// What every view is given: the state, ways to change it, and a way to ask questions. It sends "change"
// after each change of state.

import { functionItems } from "./actions.js";
import { h, isShortcut, placeNear } from "./dom.js";
import { openMenu, runItem } from "./menu.js";
import { formatState, parseState } from "./state.js";

/** @import { Fn, Param, Params, Source, State, Summary, ViewKind } from "./types.js" */

const TOAST_MILLISECONDS = 2500;

class Tooltip {
    element = h("div", { class: "tooltip", role: "tooltip", hidden: true });

    /**
     * @param {Node | string} content
     * @param {number} x In the window, as a mouse event's clientX.
     * @param {number} y
     */
    show(content, x, y) {
        this.element.replaceChildren(content);
        this.element.hidden = false;
        placeNear(this.element, x, y, 14);
    }

    hide() {
        this.element.hidden = true;
    }
}

/**
 * @param {Param} value
 * @returns {string[]} Its text, or nothing if it is left out.
 */
function textsOf(value) {
    if (value === null || value === undefined || value === false) return [];
    return [value === true ? "1" : String(value)];
}

export class App extends EventTarget {
    tooltip = new Tooltip();
    toast = h("div", { class: "toast", role: "status" });
    #source;
    #loading = 0;
    #toastTimer = 0;

    /**
     * @param {Source} source
     * @param {Summary} summary
     * @param {ViewKind[]} views
     */
    constructor(source, summary, views) {
        super();
        this.#source = source;
        this.summary = summary;
        this.isOffline = source.isOffline;
        this.views = views.filter(
            (view) => (view.offline || !source.isOffline) && (summary.diff || !view.compares),
        );
        this.state = this.#resolve(parseState(location.hash));
        addEventListener("popstate", () => this.#enter(this.#resolve(parseState(location.hash))));
    }

    /** The event that is picked. */
    get event() {
        return this.summary.events[this.state.event];
    }

    /**
     * @param {State} state
     * @returns {State & {event: number}} With a view and an event that exist.
     */
    #resolve({ view, event, zooms, tracks, params }) {
        const { events, diff } = this.summary;
        const usual =
            diff?.event ??
            Math.max(
                0,
                events.findIndex(({ total }) => total[0] > 0),
            );
        const wanted = view || (diff && "diff") || (events[usual].hasStacks ? "flame" : "summary");
        return {
            view: (this.views.find(({ id }) => id === wanted) ?? this.views[0]).id,
            event: event !== null && event < events.length ? event : usual,
            zooms: this.isOffline ? [] : zooms,
            tracks,
            params,
        };
    }

    /** @param {State & {event: number}} state */
    #enter(state) {
        this.state = state;
        this.dispatchEvent(new Event("change"));
    }

    /** @param {Partial<State>} change */
    #after(change) {
        const staysInView = (change.view ?? this.state.view) === this.state.view;
        return this.#resolve({ ...this.state, params: staysInView ? this.state.params : {}, ...change });
    }

    /**
     * The target of a link that does what `go` does.
     * @param {Partial<State>} change
     */
    href(change) {
        return formatState(this.#after(change));
    }

    /**
     * @param {Partial<State>} change A change of view starts with fresh params.
     * @param {{replace?: boolean}} [how]
     */
    go(change, { replace = false } = {}) {
        const state = this.#after(change);
        const fragment = formatState(state);
        if (fragment === formatState(this.state)) return;
        history[replace ? "replaceState" : "pushState"](null, "", fragment);
        this.#enter(state);
    }

    /**
     * @param {Record<string, Param>} params Null or false removes one.
     * @param {{replace?: boolean}} [how]
     */
    setParams(params, how) {
        const merged = Object.entries({ ...this.state.params, ...params });
        const kept = merged.flatMap(([name, value]) => textsOf(value).map((text) => [name, text]));
        this.go({ params: Object.fromEntries(kept) }, how);
    }

    /** @param {string} zoom */
    pushZoom(zoom) {
        if (this.state.zooms.at(-1) !== zoom) this.go({ zooms: [...this.state.zooms, zoom] });
    }

    /**
     * Never resolves once `signal` is aborted, so a stale answer cannot be drawn.
     * @param {string} name
     * @param {Params} [params] The state gives `event` and `z` unless they are here.
     * @param {AbortSignal} [signal]
     * @returns {Promise<any>}
     */
    async ask(name, params = {}, signal = undefined) {
        const query = new URLSearchParams();
        for (const [key, values] of Object.entries({
            event: this.state.event,
            z: this.state.zooms,
            ...params,
        })) {
            for (const text of [values].flat().flatMap(textsOf)) query.append(key, text);
        }
        const answer = await this.#source.ask(name, query, signal);
        signal?.throwIfAborted();
        return answer;
    }

    /**
     * Counts as loading until it settles.
     * @template Value
     * @param {Promise<Value>} promise
     */
    async track(promise) {
        this.#loading++;
        document.body.dataset.busy = "1";
        try {
            return await promise;
        } finally {
            // Whoever awaits the promise draws, or asks again, first.
            setTimeout(() => (document.body.dataset.busy = --this.#loading ? "1" : "0"));
        }
    }

    /** @param {string} text Shown for a moment. */
    say(text) {
        this.toast.textContent = text;
        clearTimeout(this.#toastTimer);
        this.#toastTimer = setTimeout(() => this.toast.replaceChildren(), TOAST_MILLISECONDS);
    }

    /**
     * @param {string} view
     * @param {Pick<Fn, "symbol" | "dso" | "inlined">} fn
     */
    openFunction(view, { symbol, dso, inlined }) {
        if (symbol === null) this.say("This code has no name");
        else if (inlined && view === "calls") this.go({ view, params: { symbol, dso, which: "inlined" } });
        else this.go({ view, params: { symbol, dso } });
    }

    /**
     * @param {Fn} fn
     * @param {number} x
     * @param {number} y
     */
    functionMenu(fn, x, y) {
        this.tooltip.hide();
        openMenu(fn.name, functionItems(this, fn), x, y);
    }

    /**
     * @param {KeyboardEvent} event
     * @param {Fn} fn
     * @returns Whether the key was used.
     */
    functionKey(event, fn) {
        if (!isShortcut(event) || !runItem(functionItems(this, fn), event.key)) return false;
        event.preventDefault();
        return true;
    }
}
