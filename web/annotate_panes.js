// The source beside the assembly. A selection in one marks and reveals its rows in the other, and is kept in
// the URL as `address`, or as `file` and `line`.

import { assemblyColumns, sourceColumns } from "./annotate_columns.js";
import { callsOf, hottestOf, instructionAt, isFile, parseAddress, referenceTo } from "./annotate_listing.js";
import { Pane } from "./annotate_pane.js";
import { createSplit } from "./annotate_split.js";
import { h } from "./dom.js";
import { openMenu } from "./menu.js";

/** @import { Link, Listing, Row } from "./annotate_listing.js" */
/** @import { App, Param } from "./types.js" */

const NOWHERE = { address: null, file: null, line: null };

/** Browsers refuse to change the URL as often as a held key repeats. */
const SAVING_MILLISECONDS = 120;
const NO_LINES = "This function has no line information. Build it with -g, or install its debug symbols.";
const NO_TEXT = "This export has no source text. Export with --with-source to include it.";

/** @param {Record<string, Param>} params */
function placeKey({ address, file, line }) {
    return [address, file, line].join("\n");
}

/**
 * A link to a function's annotation, with the same columns and order.
 * @param {App} app
 * @param {Record<"symbol" | "dso" | "copy", string | null>} link
 */
export function paramsOf(app, { symbol, dso, copy }) {
    const all = Object.entries({ ...app.state.params, ...NOWHERE, find: null, symbol, dso, copy });
    return Object.fromEntries(all.flatMap(([name, value]) => (value === null ? [] : [[name, value]])));
}

export class Panes {
    #app;
    #split;
    #status = h("footer", { class: "annotate-status" });
    /** @type {Listing | undefined} */
    #listing;
    /** What the panes were last laid out by. */
    #arrangement = "";
    /** The selection as the URL last had it. */
    #place = "";
    /** @type {(() => void) | undefined} */
    #save;

    /** @param {App} app */
    constructor(app) {
        this.#app = app;
        this.source = this.#createPane("source", "line");
        this.assembly = this.#createPane("assembly", "address");
        /** The one in which the reader chose last. */
        this.active = this.assembly;
        this.#split = createSplit(this.source.element, this.assembly.element, (split) =>
            app.setParams({ split }, { replace: true }),
        );
        this.element = h("div", { class: "annotate-panes" }, this.#split.element, this.#status);
    }

    /**
     * @param {"source" | "assembly"} name
     * @param {string} naturalOrder
     * @returns {Pane}
     */
    #createPane(name, naturalOrder) {
        const functionOf = (/** @type {Row} */ row) =>
            row.link ?? /** @type {Listing} */ (this.#listing).function;
        return new Pane(this.#app, name, naturalOrder, {
            onSelect: (row) => this.choose(this[name], row),
            onOpen: (row) => this.#follow(row),
            onMenu: (row, x, y) => this.#app.functionMenu(functionOf(row), x, y),
            onKey: (event, row) =>
                this.#onKey(this[name], event.key) || this.#app.functionKey(event, functionOf(row)),
        });
    }

    /** @param {Listing} listing */
    show(listing) {
        const { params } = this.#app.state;
        const isNew = listing !== this.#listing;
        const isElsewhere = placeKey(params) !== this.#place;
        const { sourceSort, assemblySort, sourceHide, assemblyHide, unit } = params;
        const arrangement = JSON.stringify([sourceSort, assemblySort, sourceHide, assemblyHide, unit]);
        this.#listing = listing;
        this.#split.set(Number(params.split));
        if (isNew || arrangement !== this.#arrangement) this.#arrange(listing);
        this.#arrangement = arrangement;
        if (isNew || isElsewhere) this.#goToPlace(listing);
    }

    /** Drops a selection that has not reached the URL yet. */
    forget() {
        this.#save = undefined;
    }

    /** @param {Listing} listing */
    #arrange(listing) {
        const context = {
            app: this.#app,
            listing,
            linkTo: this.#linkTo.bind(this),
            follow: this.#follow.bind(this),
            selectedInstruction: () => this.assembly.grid.selected,
        };
        this.source.show(listing.source, sourceColumns(context, this.source.isSorted));
        this.assembly.show(listing.assembly, assemblyColumns(context, this.assembly.isSorted));
        this.assembly.grid.refresh();
        this.element.classList.toggle("without-source", !listing.source.length);
        this.element.classList.toggle("without-assembly", !listing.assembly.length);
    }

    /**
     * To the place in the URL, or else to the hottest.
     * @param {Listing} listing
     */
    #goToPlace(listing) {
        const { params, event } = this.#app.state;
        const address = parseAddress(params.address);
        const instruction = address === undefined ? undefined : instructionAt(listing, address);
        const line = listing.source.find(
            (row) =>
                row.row === "line" &&
                row.line === Number(params.line) &&
                (!params.file || isFile(listing.files[row.file ?? 0].path, params.file)),
        );
        const within = listing.assembly.filter((row) => row.within);
        const hadFocus =
            this.element.contains(document.activeElement) || document.activeElement === document.body;
        this.forget();
        this.#place = placeKey(params);
        if (instruction) this.#select(this.assembly, instruction, true);
        else if (line || !listing.assembly.length)
            this.#select(this.source, line ?? hottestOf(listing.source, event), true);
        else this.#select(this.assembly, hottestOf(within.length ? within : listing.assembly, event), true);
        if (hadFocus) this.active.grid.focus();
    }

    /**
     * @param {Pane} pane
     * @param {Row | undefined} row
     * @param {boolean} inMiddle
     */
    #select(pane, row, inMiddle) {
        const { source, assembly } = this;
        const other = pane === source ? assembly : source;
        const linked = pane === source ? (row?.instructions ?? []) : this.#linesOf(row);
        const counterpart = pane === source ? hottestOf(linked, this.#app.state.event) : linked[0];
        this.active = pane;
        // A message takes room from the rows, so it comes before they are scrolled.
        this.#explain((pane === source ? row : counterpart) ?? source.grid.selected);
        pane.select(row, inMiddle);
        pane.mark([]);
        if (counterpart || inMiddle) other.select(counterpart, inMiddle);
        other.mark(linked);
        assembly.grid.refresh();
        this.#describe(/** @type {Listing} */ (this.#listing));
    }

    /**
     * Innermost first.
     * @param {Row | undefined} row of the assembly
     */
    #linesOf(row) {
        return ((row?.call ?? row)?.lines ?? []).map((index) => this.source.all[index]);
    }

    /**
     * Says why there is no text, or why it may be wrong.
     * @param {Row | undefined} line
     */
    #explain(line) {
        const { files, source } = /** @type {Listing} */ (this.#listing);
        const first = source.find((row) => row.hasCode);
        if (!first) this.source.tell(NO_LINES);
        else if (first.text === undefined) this.source.tell(NO_TEXT);
        else this.source.tell(files[line?.file ?? first.file ?? 0].problem ?? "");
    }

    /**
     * Says through which inlined calls the instruction came.
     * @param {Listing} listing
     */
    #describe(listing) {
        const { files } = listing;
        const instruction = this.assembly.grid.selected;
        const steps = this.#linesOf(instruction).map((line, depth) => [
            depth ? " inlined at " : "",
            h(
                "a",
                { title: files[line.file ?? 0].path, onclick: () => this.visit(this.source, line) },
                referenceTo(listing, line),
            ),
        ]);
        const inlined = (instruction?.call ?? instruction)?.inlined;
        this.#status.replaceChildren(inlined ? `${inlined}, ` : "", ...steps.flat());
    }

    /**
     * Selects a row for the reader.
     * @param {Pane} pane
     * @param {Row} row
     */
    choose(pane, row) {
        this.#select(pane, row, false);
        const save = () => {
            if (this.#save !== save) return;
            const place = this.#placeOf(row);
            this.forget();
            this.#place = placeKey(place);
            this.#app.setParams(place, { replace: true });
        };
        this.#save = save;
        void this.#app.track(new Promise((resolve) => setTimeout(resolve, SAVING_MILLISECONDS)).then(save));
    }

    /**
     * The same, and gives it the keyboard.
     * @param {Pane} pane
     * @param {Row | undefined} row
     */
    visit(pane, row) {
        if (!row) return;
        this.choose(pane, row);
        pane.grid.focus();
    }

    /** @param {Row} row */
    #placeOf(row) {
        const file = row.line ? this.#listing?.files[row.file ?? 0].path : null;
        return { ...NOWHERE, address: (row.call ?? row).address ?? null, file, line: row.line ?? null };
    }

    /**
     * Puts a row in the URL now, so that Back returns to it.
     * @param {Row} row
     */
    #leaveFrom(row) {
        this.choose(this.source.all[row.index] === row ? this.source : this.assembly, row);
        this.#save?.();
    }

    /**
     * @param {Row} row
     * @param {Link} link
     */
    #open(row, link) {
        this.#leaveFrom(row);
        this.#app.go({ params: paramsOf(this.#app, link) });
    }

    /**
     * @param {Row} row
     * @param {Link} link
     * @param {(Node | string)[]} text
     */
    #linkTo(row, link, ...text) {
        const href = this.#app.href({ params: paramsOf(this.#app, link) });
        const onclick = (/** @type {MouseEvent} */ event) => {
            if (event.ctrlKey || event.metaKey || event.shiftKey) return;
            event.preventDefault();
            this.#open(row, link);
        };
        return h("a", { href, tabIndex: -1, title: `${link.name} in ${link.dso}`, onclick }, text);
    }

    /**
     * Goes where a jump or a call leads. Of several callees, the reader picks one.
     * @param {Row} row
     */
    #follow(row) {
        const calls = callsOf(row, this.#app.state.event).flatMap(({ link }) => link ?? []);
        const links = [...new Map(calls.map((link) => [link.copy, link])).values()];
        if (row.target) {
            this.#leaveFrom(row);
            this.#place = placeKey(this.#placeOf(row.target));
            this.#select(this.assembly, row.target, false);
            this.assembly.grid.focus();
            this.#app.setParams(this.#placeOf(row.target));
        } else if (links.length === 1) this.#open(row, links[0]);
        else if (links.length) {
            const {
                left = 0,
                bottom = 0,
                width = 0,
            } = this.active.element.querySelector("[aria-selected=true]")?.getBoundingClientRect() ?? {};
            const items = links.map((link) => ({
                title: `${link.name} in ${link.dso}`,
                run: () => this.#open(row, link),
            }));
            openMenu("Calls", [items], left + width / 3, bottom);
        } else if (row.kind === "call") this.#app.say("No sample shows where this call went");
    }

    /**
     * The next match: in the pane that is in use, or else in the other.
     * @param {number} step
     */
    findNext(step) {
        for (const pane of [this.active, this.source, this.assembly]) {
            const row = pane.nextFound(step);
            if (row) return this.choose(pane, row);
        }
    }

    /**
     * @param {Pane} pane
     * @param {string} key
     */
    #onKey(pane, key) {
        const enter = (/** @type {Pane} */ to) => {
            if (!to.all.length) return;
            // The other pane keeps its row, so that looking across and back loses nothing.
            if (!to.grid.selected) this.choose(to, to.nextHot(0) ?? to.rows[0]);
            this.active = to;
            to.grid.focus();
        };
        const find = (/** @type {number} */ step) => {
            this.active = pane;
            this.findNext(step);
            this.active.grid.focus();
        };
        /** @type {Record<string, () => void>} */
        const keys = {
            ArrowLeft: () => enter(this.source),
            ArrowRight: () => enter(this.assembly),
            "]": () => this.visit(pane, pane.nextHot(1)),
            "[": () => this.visit(pane, pane.nextHot(-1)),
            g: () => this.visit(pane, pane.nextHot(0)),
            n: () => find(1),
            N: () => find(-1),
        };
        if (!Object.hasOwn(keys, key)) return false;
        keys[key]();
        return true;
    }
}
