// The top of the page: the recording's name, the tabs and the event.

import { select } from "./controls.js";
import { h } from "./dom.js";
import { openHelp, viewKeys } from "./help.js";

/** @import { App } from "./types.js" */

/** @param {App} app */
function createTabs(app) {
    const tabs = app.views.map(({ id, title }, i) =>
        h(
            "button",
            {
                role: "tab",
                id: `tab-${id}`,
                title: `${title} (${viewKeys(app)[i]})`,
                "aria-controls": "stage",
                onclick: () => app.go({ view: id }),
            },
            title,
        ),
    );
    const element = h("div", { class: "tabs", role: "tablist", "aria-label": "Views" }, tabs);
    element.addEventListener("keydown", (event) => {
        const at = tabs.findIndex((tab) => tab === event.target);
        const next = { ArrowRight: (at + 1) % tabs.length, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
        if (next === undefined || event.altKey) return;
        event.preventDefault();
        tabs.at(next)?.focus();
    });
    const update = () => {
        for (const tab of tabs) {
            const isShown = tab.id === `tab-${app.state.view}`;
            tab.ariaSelected = String(isShown);
            tab.tabIndex = isShown ? 0 : -1;
            if (isShown) tab.scrollIntoView({ block: "nearest", inline: "nearest" });
        }
    };
    return { element, update };
}

/**
 * @param {App} app
 * @param {HTMLElement} themeControl
 */
export function createHeader(app, themeControl) {
    const { events, diff } = app.summary;
    const title = diff ? `${diff.before} → ${diff.after}` : app.summary.title;
    const tabs = createTabs(app);
    const choices = events.map(({ name, total }, i) => [String(i), total[0] ? name : `${name} (no samples)`]);
    const picker = select("Event", choices, (value) => app.go({ event: Number(value) }));
    const help = h("button", { title: "Keys (?)", "aria-label": "Keys", onclick: () => openHelp(app) }, "?");
    return {
        element: h(
            "header",
            { class: "header" },
            h("h1", { title }, h("span", { class: "brand" }, "hotlens"), title),
            tabs.element,
            h("div", { class: "header-tools" }, picker.element, themeControl, help),
        ),
        update() {
            tabs.update();
            picker.set(String(app.state.event));
        },
    };
}
