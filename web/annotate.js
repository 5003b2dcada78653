// The annotation view: a function's source beside its assembly. Its params are `symbol` and `dso`; `copy`,
// among namesakes; `address`, or `file` and `line`, to select; `find`, `unit`, `split`; and each pane's order
// and hidden columns.

import { createHottest } from "./annotate_hottest.js";
import { isFile, parseAddress, prepare } from "./annotate_listing.js";
import { Panes, paramsOf } from "./annotate_panes.js";
import { searchBox, segmented, select } from "./controls.js";
import { h } from "./dom.js";
import { baseName, count, counted, fixed, percent } from "./format.js";

/** @import { Hottest } from "./annotate_hottest.js" */
/** @import { Choice, Listing } from "./annotate_listing.js" */
/** @import { App, View } from "./types.js" */

export const ANNOTATE_KEYS = [
    ["← →", "The source, or the assembly"],
    ["] [", "The next hottest, or the one before"],
    ["g", "The hottest"],
    ["Enter", "Follow a jump or a call; Back returns"],
    ["n N", "The next match, or the one before"],
];

const UNITS = [
    ["local", "% of function"],
    ["global", "% of all"],
    ["samples", "Samples"],
];

/**
 * The namesake that the URL means, if it tells.
 * @param {Choice[]} choices
 * @param {Record<string, string>} params
 */
function wantedOf(choices, { copy, address, file, line }) {
    const at = parseAddress(address);
    const above = choices.filter(
        (choice) => file && isFile(choice.file, file) && choice.line <= Number(line),
    );
    return (
        choices.find((choice) => choice.copy === copy) ??
        choices.find(({ start, end }) => at !== undefined && BigInt(start) <= at && at < BigInt(end)) ??
        above.sort((a, b) => b.line - a.line)[0]
    );
}

/** @param {Choice} choice */
function titleOf({ name, dso, file, line, start, isHost }) {
    return `${isHost ? "inlined in " : ""}${name} · ${file ? `${baseName(file)}:${line}` : dso} · ${start}`;
}

/**
 * @param {App} app
 * @param {Listing} listing
 */
function headingOf(app, { function: shown, choices, chosen, bases }) {
    const { event, params } = app.state;
    const share = (/** @type {"self" | "inclusive"} */ member) =>
        h(
            "span",
            { "data-figure": member },
            `${member} `,
            h("b", null, percent(shown[member][event][1], bases[event][1])),
        );
    const chooser = select(
        "The functions that this name stands for",
        choices.map((choice, i) => [String(i), titleOf(choice)]),
        (i) =>
            app.go({
                params: paramsOf(app, {
                    symbol: params.symbol,
                    dso: params.dso ?? null,
                    copy: choices[Number(i)].copy,
                }),
            }),
    );
    chooser.set(String(chosen));
    const onclick = (/** @type {MouseEvent} */ { clientX, clientY }) =>
        app.functionMenu(shown, clientX, clientY);
    return [
        h("a", { class: "annotate-name", title: shown.name, onclick }, shown.name),
        h("span", { class: "annotate-note" }, shown.dso),
        share("self"),
        app.event.hasStacks && share("inclusive"),
        h("span", { class: "annotate-note" }, counted(shown.inclusive[event][0], "sample")),
        shown.ipc && h("span", { "data-figure": "ipc" }, "IPC ", h("b", null, fixed(shown.ipc, 2))),
        (choices.length > 1 || choices[chosen].isHost) && chooser.element,
    ].flatMap((part) => part || []);
}

class Annotate {
    #app;
    #panes;
    #hottest;
    #heading = h("div", { class: "annotate-heading" });
    #back = h("a", null, "‹ Functions");
    #warnings = h("p", { class: "annotate-message", role: "status" });
    #matches = h("span", { class: "annotate-note annotate-matches" });
    #search;
    #unit;
    /** @type {{question: string, reply: any} | undefined} */
    #last;
    /** @type {Listing | undefined} */
    #listing;
    #found = "";

    /**
     * @param {HTMLElement} root
     * @param {App} app
     */
    constructor(root, app) {
        this.#app = app;
        this.#panes = new Panes(app);
        this.#hottest = createHottest(app);
        this.#search = searchBox(
            "Search",
            (find) => app.setParams({ find: find || null }, { replace: true }),
            () => {
                this.#search.element.blur();
                if (this.#listing) this.#panes.active.grid.focus();
                else this.#hottest.open();
            },
        );
        this.#unit = segmented("Unit", UNITS, (unit) =>
            app.setParams({ unit: unit !== "local" && unit }, { replace: true }),
        );
        this.#panes.element.hidden = this.#hottest.element.hidden = true;
        const toolbar = h(
            "div",
            { class: "toolbar" },
            this.#back,
            this.#heading,
            this.#matches,
            this.#search.element,
            this.#unit.element,
        );
        root.append(toolbar, this.#warnings, this.#panes.element, this.#hottest.element);
    }

    /**
     * Asks only if the function, the event or the filters have changed. `copy` is sent only where the name
     * alone gives another function, so that an exported page needs one reply for a name.
     * @param {AbortSignal} signal
     */
    async #reply(signal) {
        const { event, zooms, params } = this.#app.state;
        const asked = params.symbol ? { symbol: params.symbol, dso: params.dso } : {};
        const question = JSON.stringify([event, zooms, asked, params.copy]);
        if (question === this.#last?.question) return this.#last.reply;
        this.#panes.forget();
        let reply = await this.#app.ask("annotate", asked, signal);
        const wanted = params.symbol ? wantedOf(reply.choices, params) : undefined;
        if (wanted && wanted !== reply.choices[reply.chosen])
            reply = await this.#app.ask("annotate", { ...asked, copy: wanted.copy }, signal);
        this.#last = { question, reply: params.symbol ? prepare(reply) : reply };
        return reply;
    }

    /** @param {AbortSignal} signal */
    async update(signal) {
        const { symbol, find = "", unit = "local" } = this.#app.state.params;
        this.#back.href = this.#app.href({
            params: paramsOf(this.#app, { symbol: null, dso: null, copy: null }),
        });
        this.#back.hidden = this.#unit.element.hidden = !symbol;
        this.#search.set(find);
        this.#unit.set(unit);
        const reply = await this.#reply(signal).catch((error) => {
            if (!signal.aborted) this.#heading.replaceChildren();
            this.#listing = undefined;
            throw error;
        });
        if (signal.aborted) return;
        this.#panes.element.hidden = !symbol;
        this.#hottest.element.hidden = Boolean(symbol);
        if (symbol) this.#showListing(reply, find);
        else this.#showHottest(reply, find);
    }

    /**
     * @param {Hottest} reply
     * @param {string} find
     */
    #showHottest(reply, find) {
        const listed = this.#hottest.show(reply);
        if (this.#listing) this.#hottest.grid.focus();
        this.#listing = undefined;
        this.#heading.replaceChildren("Choose a function to see its source and assembly");
        this.#warnings.textContent = "";
        this.#matches.textContent = find ? counted(listed, "function") : "";
    }

    /**
     * @param {Listing} listing
     * @param {string} find
     */
    #showListing(listing, find) {
        const panes = this.#panes;
        const isNew = listing !== this.#listing;
        this.#listing = listing;
        if (isNew) {
            this.#heading.replaceChildren(...headingOf(this.#app, listing));
            this.#warnings.textContent = listing.warnings.join("\n");
            if (this.#hottest.element.contains(document.activeElement)) this.#hottest.grid.element.blur();
        }
        panes.show(listing);
        if (!isNew && find === this.#found) return;
        const [lines, instructions] = [panes.source.search(find), panes.assembly.search(find)];
        this.#found = find;
        this.#matches.textContent = find
            ? `${count(lines)} in source, ${count(instructions)} in assembly`
            : "";
        if (!isNew) panes.findNext(0);
    }

    close() {
        this.#panes.forget();
    }
}

/**
 * @param {HTMLElement} root
 * @param {App} app
 * @returns {View}
 */
export function createAnnotate(root, app) {
    return new Annotate(root, app);
}
