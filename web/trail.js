// The breadcrumb of the filter stack, and the share of the event that it leaves.

import { toggle } from "./controls.js";
import { h } from "./dom.js";
import { cost, counted, percent } from "./format.js";

/** @import { App, Cost, ViewKind } from "./types.js" */

const COLLAPSES = [
    ["recursion:", "Collapse recursion"],
    ["inlines:", "Collapse inlined"],
];

/**
 * @param {App} app
 * @param {string} zoom
 */
export function toggleZoom(app, zoom) {
    const { zooms } = app.state;
    app.go({ zooms: zooms.includes(zoom) ? zooms.filter((other) => other !== zoom) : [...zooms, zoom] });
}

/**
 * @param {App} app
 * @param {string[]} labels One for each zoom.
 */
function crumbs(app, labels) {
    const { zooms } = app.state;
    return ["All samples", ...labels].map((label, depth) => {
        const back = () => app.go({ zooms: zooms.slice(0, depth) });
        const remove = () => app.go({ zooms: zooms.filter((_, i) => i !== depth - 1) });
        return h(
            "li",
            null,
            h(
                "button",
                { class: "crumb", title: label, "aria-current": depth === labels.length, onclick: back },
                label,
            ),
            depth > 0 &&
                h(
                    "button",
                    { class: "remove", title: "Remove", "aria-label": `Remove ${label}`, onclick: remove },
                    "×",
                ),
        );
    });
}

/**
 * @param {App} app
 * @param {Cost} left
 */
function shareText({ event, state }, left) {
    const parts = [counted(left[0], "sample")];
    if (left[0] !== left[1]) parts.push(event.unit ? cost(left, event) : `${cost(left, event)} events`);
    if (state.zooms.length) parts.unshift(`${percent(left[1], event.total[1])} of all`);
    return parts.join(" · ");
}

/** @type {ViewKind["create"]} */
export function createTrail(root, app) {
    const list = h("ol");
    const share = h("span", { class: "share", role: "status" });
    const toggles = COLLAPSES.map(([zoom, label]) => ({
        zoom,
        ...toggle(label, () => toggleZoom(app, zoom)),
    }));
    root.append(list, share, ...toggles.map(({ element }) => element));
    let shown = "";
    return {
        async update(signal) {
            const { zooms, event } = app.state;
            const wanted = JSON.stringify([zooms, event]);
            for (const { zoom, set } of toggles) set(zooms.includes(zoom));
            if (wanted === shown) return;
            // A filter that the server refuses still needs its crumb, to be removed by.
            const trail = await app.ask("trail", {}, signal).catch(() => null);
            if (signal.aborted) return;
            const hadFocus = list.contains(document.activeElement);
            list.replaceChildren(...crumbs(app, trail?.labels ?? zooms));
            if (hadFocus) list.lastElementChild?.querySelector("button")?.focus();
            share.textContent = trail ? shareText(app, trail.totals[event]) : "";
            shown = trail ? wanted : "";
        },
    };
}
