// The differential flame graph. Its params are the flame graph's, and `widths`.

import { themeColour } from "./canvas.js";
import { trendColour } from "./colours.js";
import { segmented } from "./controls.js";
import { FIGURE, fromTo, verdict } from "./diff_text.js";
import { h } from "./dom.js";
import { FLAME_VIEW, FlameView } from "./flame.js";

/** @import { Box } from "./box_graph.js" */
/** @import { Change, ViewKind } from "./types.js" */

/** @type {[string, Pick<Change, "trend" | "growth">[]][]} */
const LEGEND = [
    ["less", [-100, -25].map((growth) => ({ trend: -1, growth }))],
    ["within noise", [{ trend: 0, growth: 0 }]],
    ["more", [33, null].map((growth) => ({ trend: 1, growth }))],
];

/** @param {Pick<Change, "trend" | "growth">} [change] */
function colourOf(change) {
    if (!change?.trend) return themeColour("selection-idle");
    // The part of the larger side that the smaller one lacks, so that doubling and halving look alike.
    const ratio = 1 + (change.growth ?? Infinity) / 100;
    return trendColour(change.trend, 1 - Math.min(ratio, 1 / ratio));
}

/** @param {Box} box */
function figuresOf({ changes }) {
    if (!changes) return [];
    const { inclusive, self } = changes;
    const { figures } = inclusive;
    /** @param {Change} change */
    const changed = (change) => [
        `${change.figures[FIGURE.delta]} (${change.figures[FIGURE.growth]})`,
        verdict(change),
    ];
    return [
        ["Before", figures[FIGURE.before], figures[FIGURE.shareBefore]],
        ["After", figures[FIGURE.after], figures[FIGURE.shareAfter]],
        ["Change", ...changed(inclusive)],
        ...(self.costs.some(([samples]) => samples) ? [["Self", fromTo(self.figures), verdict(self)]] : []),
    ];
}

function legendEntries() {
    return LEGEND.map(([title, changes]) =>
        h(
            "span",
            null,
            changes.map((change) => h("i", { style: { background: colourOf(change) } })),
            title,
        ),
    );
}

/** @type {ViewKind["create"]} */
function create(root, app) {
    const isBefore = () => app.state.params.widths === "before";
    const widths = segmented(
        "Widths",
        [
            ["before", "Widths of before"],
            ["", "Widths of after"],
        ],
        (side) => app.setParams({ widths: side || null }),
    );
    const legend = h("span", { class: "diff-legend" });
    const view = new FlameView(root, app, {
        label: "Differential flame graph",
        route: "diff-flame",
        fill: (_, box) => colourOf(box.changes?.inclusive),
        rootFill: (box) => colourOf(box.changes?.inclusive),
        figures: figuresOf,
        matched: ({ figures }) => fromTo(figures),
        params: () => ({ widths: app.state.params.widths }),
        tools: [widths.element, legend],
        keys: { w: () => app.setParams({ widths: isBefore() ? null : "before" }) },
    });
    return {
        update(signal) {
            widths.set(isBefore() ? "before" : "");
            legend.replaceChildren(...legendEntries());
            return view.update(signal);
        },
        close: () => view.close(),
    };
}

/** @type {ViewKind} */
export const DIFF_FLAME_VIEW = {
    id: "diff-flame",
    title: "Diff flame graph",
    offline: false,
    compares: true,
    keys: [...FLAME_VIEW.keys, ["w", "Widths of before or after"]],
    create,
};
