// The page around the views. It keeps the header, timeline, breadcrumb and the open view in step with the state.

import { App } from "./app.js";
import { focusContent } from "./controls.js";
import { h, isShortcut } from "./dom.js";
import { createHeader } from "./header.js";
import { openHelp, viewKeys } from "./help.js";
import { messageOf, notice } from "./notice.js";
import { themeSwitch } from "./theme.js";
import { createTimeline } from "./timeline.js";
import { createTrail, toggleZoom } from "./trail.js";
import { VIEWS } from "./views.js";

/** @import { Source, View } from "./types.js" */

/**
 * @param {View | undefined} view
 * @param {AbortSignal} signal
 * @returns {Promise<unknown>} What it failed with, if it did.
 */
async function failureOf(view, signal) {
    try {
        await view?.update(signal);
        return null;
    } catch (error) {
        if (error instanceof TypeError && !signal.aborted) reportError(error);
        return error;
    }
}

class Shell {
    #app;
    #header;
    #timeline;
    #trail;
    #stage = h("main", { class: "stage", id: "stage", role: "tabpanel" });
    #timelineNotice = h("p", { class: "timeline-notice", hidden: true });
    #updating = new AbortController();
    /** @type {{id: string, root: HTMLElement, view: View, isNew: boolean} | undefined} */
    #open;

    /**
     * @param {App} app
     * @param {HTMLElement} themeControl
     */
    constructor(app, themeControl) {
        this.#app = app;
        this.#header = createHeader(app, themeControl);
        document.body.append(this.#header.element);
        const after = app.summary.diff?.after;
        if (after)
            document.body.append(h("p", { class: "after-note" }, `This view shows only AFTER: ${after}`));
        if (!app.isOffline) {
            const timeline = h("section", { class: "timeline-place", "aria-label": "Timeline" });
            const trail = h("nav", { class: "trail", "aria-label": "Filters" });
            document.body.append(timeline, this.#timelineNotice, trail);
            this.#timeline = createTimeline(timeline, app);
            this.#trail = createTrail(trail, app);
        }
        document.body.append(this.#stage, app.tooltip.element, app.toast);
        app.addEventListener("change", this.update);
        addEventListener("keydown", (event) => this.#onKey(event));
        addEventListener("unhandledrejection", (event) => {
            if (event.reason?.name === "AbortError") event.preventDefault();
            else app.say(messageOf(event.reason));
        });
    }

    update = () => void this.#app.track(this.#update());

    async #update() {
        this.#updating.abort();
        const { signal } = (this.#updating = new AbortController());
        this.#app.tooltip.hide();
        this.#header.update();
        const [failure, timelineFailure] = await Promise.all([
            this.#updateView(signal),
            failureOf(this.#timeline, signal),
            failureOf(this.#trail, signal),
        ]);
        if (signal.aborted) return;
        this.#timelineNotice.hidden = !timelineFailure || Boolean(failure);
        this.#timelineNotice.textContent = timelineFailure ? `Timeline: ${messageOf(timelineFailure)}` : "";
    }

    /** @param {AbortSignal} signal */
    async #updateView(signal) {
        const open = this.#openView();
        this.#stage.ariaBusy = "true";
        const failure = await failureOf(open.view, signal);
        if (signal.aborted) return null;
        this.#stage.ariaBusy = "false";
        this.#stage.querySelector(":scope > .notice")?.remove();
        open.root.classList.toggle("failed", Boolean(failure));
        if (failure) this.#stage.append(notice(failure, this.update, this.#app));
        const focused = document.activeElement;
        if (focused === document.body || (open.isNew && focused?.role === "tab")) focusContent(open.root);
        open.isNew = false;
        return failure;
    }

    #openView() {
        const { views, state, summary } = this.#app;
        if (this.#open?.id === state.view) return this.#open;
        this.#open?.view.close?.();
        const { id, title, compares, create } = views.find((kind) => kind.id === state.view) ?? views[0];
        const root = h("div", { class: "view", "data-view": id });
        document.body.classList.toggle("comparing", Boolean(compares));
        this.#stage.replaceChildren(root);
        this.#stage.setAttribute("aria-labelledby", `tab-${id}`);
        document.title = `${title} · ${summary.title} · hotlens`;
        return (this.#open = { id, root, view: create(root, this.#app), isNew: true });
    }

    /** @param {KeyboardEvent} event */
    #onKey(event) {
        const app = this.#app;
        /** @type {Record<string, () => void>} */
        const keys = {
            ...Object.fromEntries(
                app.views.map(({ id }, i) => [viewKeys(app)[i], () => app.go({ view: id })]),
            ),
            e: () => app.go({ event: (app.state.event + 1) % app.summary.events.length }),
            u: () => app.go({ zooms: app.state.zooms.slice(0, -1) }),
            U: () => app.go({ zooms: [] }),
            R: () => toggleZoom(app, "recursion:"),
            I: () => toggleZoom(app, "inlines:"),
            "/": () =>
                /** @type {HTMLInputElement | null} */ (this.#stage.querySelector("[type=search]"))?.select(),
            "?": () => openHelp(app),
        };
        if (!isShortcut(event) || !Object.hasOwn(keys, event.key)) return;
        event.preventDefault();
        keys[event.key]();
    }
}

/**
 * Builds the whole page in an empty body.
 * @param {Source} source
 */
export async function startShell(source) {
    /** @type {Shell | null} */
    let shell = null;
    const themeControl = themeSwitch(() => shell?.update());
    document.body.append(h("div", { class: "progress" }));
    try {
        const summary = await source.ask("summary", new URLSearchParams());
        shell = new Shell(new App(source, summary, VIEWS), themeControl);
        shell.update();
    } catch (error) {
        document.body.replaceChildren(notice(error, () => location.reload()));
        document.body.dataset.busy = "0";
    }
}
