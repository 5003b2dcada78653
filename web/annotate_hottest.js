// What the annotation offers until a function is chosen: those with the most self cost.

import { paramsOf } from "./annotate_panes.js";
import { heatCell } from "./cells.js";
import { h } from "./dom.js";
import { count, percent } from "./format.js";
import { Grid } from "./grid.js";

/** @import { Costs, Link } from "./annotate_listing.js" */
/** @import { App } from "./types.js" */
/** @typedef {Link & {self: Costs}} Offer */
/** @typedef {{bases: Costs, hottest: Offer[]}} Hottest */

/** @param {App} app */
export function createHottest(app) {
    const element = h("div", { class: "annotate-hottest" });
    const placeOf = (/** @type {Offer} */ offer) => ({ params: paramsOf(app, offer) });
    /** @type {Grid<Offer>} */
    const grid = new Grid(element, {
        label: "The hottest functions",
        columns: [],
        empty: "No function with self cost has such a name. Press Enter to look among all functions.",
        keyOf: ({ copy }) => copy ?? "",
        onOpen: (offer) => app.go(placeOf(offer)),
        onMenu: (offer, x, y) => app.functionMenu(offer, x, y),
        onKey: (event, offer) => app.functionKey(event, offer),
    });

    /**
     * @param {Hottest} reply
     * @returns How many are listed.
     */
    function show({ bases, hottest }) {
        const { event, params } = app.state;
        const wanted = params.find?.toLowerCase() ?? "";
        const offers = hottest
            .filter(({ name, self }) => self[event][0] && name.toLowerCase().includes(wanted))
            .sort((a, b) => b.self[event][1] - a.self[event][1]);
        const whole = bases[event][1];
        grid.setColumns([
            {
                id: "self",
                title: "Self",
                width: 110,
                align: "right",
                render: ({ self }) =>
                    heatCell(self[event][1] / offers[0].self[event][1], percent(self[event][1], whole)),
            },
            {
                id: "samples",
                title: "Samples",
                width: 90,
                align: "right",
                render: ({ self }) => count(self[event][0]),
            },
            {
                id: "function",
                title: "Function",
                render: (offer) => h("a", { href: app.href(placeOf(offer)), tabIndex: -1 }, offer.name),
            },
            { id: "library", title: "Library", width: 260, render: ({ dso }) => dso },
        ]);
        grid.setRows(offers);
        if (!grid.selected && offers.length) grid.selectIndex(0);
        return offers.length;
    }

    /** The selected function, or else the one that the search names. */
    function open() {
        const { find = null } = app.state.params;
        app.go(grid.selected ? placeOf(grid.selected) : { params: find ? { symbol: find } : {} });
    }

    return { element, grid, show, open };
}
