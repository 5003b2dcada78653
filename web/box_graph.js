// Rows of nested boxes on a canvas, with a selection, search marks and a status line: what the flame graph and
// the flame chart have in common. It knows nothing of costs; its owner gives colours and texts.

import { fittedLabel } from "./box_text.js";
import { Surface, themeColour } from "./canvas.js";
import { h, isShortcut } from "./dom.js";

/** @import { App, Changes, Cost, Fn } from "./types.js" */

/** @typedef {{from: number, to: number}} Span */

/**
 * @typedef {object} Box Its span is in any unit: a period, or a time.
 * @property {Box | null} parent
 * @property {number} level
 * @property {number} from
 * @property {number} to
 * @property {Fn | null} fn Null for the root.
 * @property {string} key The same for the same box after an update.
 * @property {Cost} [cost]
 * @property {Cost} [self]
 * @property {Changes} [changes] In a diff.
 * @property {Span} [narrow] Where the children lie that are too narrow for boxes.
 * @property {boolean} [isFaded]
 */

/**
 * @typedef {object} BoxOwner
 * @property {string} label
 * @property {(fn: Fn, box: Box) => string} fill
 * @property {(box: Box) => string} [rootFill]
 * @property {(box: Box) => string[][]} figures Rows of a title and its values, for the tooltip and status line.
 * @property {(box: Box) => void} open
 * @property {boolean} opensOnClick Or else on a double click.
 * @property {Record<string, () => void>} keys
 */

const ROW = 19;
const PADDING = 4;
const LEAST_LABEL = 22;
const FADED = 0.45;

/** @param {Box} box */
const nameOf = (box) => box.fn?.name ?? "all";

export class BoxGraph {
    /** @type {Span} The part that is in sight. */
    window = { from: 0, to: 1 };
    /** @type {Box | null} */
    selected = null;
    /** @type {(fn: Fn) => boolean} */
    #matches = () => false;
    #isSearching = false;
    /** @type {Box | null} */
    #hovered = null;
    /** @type {Box[][]} Each from left to right. */
    #rows = [];
    #frame = h("div", { class: "boxes-frame" });
    #content = h("div", { class: "boxes-content" }, this.#frame);
    #app;
    #owner;

    /**
     * @param {App} app
     * @param {BoxOwner} owner
     */
    constructor(app, owner) {
        this.#app = app;
        this.#owner = owner;
        this.element = h(
            "div",
            { class: "boxes", tabindex: 0, role: "application", "aria-label": owner.label },
            this.#content,
        );
        this.status = h("div", { class: "boxes-status", role: "status" });
        this.surface = new Surface(this.#frame, (context, width, height) =>
            this.#paint(context, width, height),
        );
        this.element.addEventListener("scroll", () => {
            this.#hover(null);
            this.surface.drawSoon();
        });
        this.element.addEventListener("keydown", (event) => this.#onKey(event));
        this.#frame.addEventListener("mousemove", (event) => this.#hover(event));
        this.#frame.addEventListener("mouseleave", () => this.#hover(null));
        for (const kind of /** @type {const} */ (["click", "dblclick", "contextmenu"])) {
            this.#frame.addEventListener(kind, (event) => this.#onClick(event));
        }
    }

    /**
     * @param {Box[]} boxes Those of one level come from left to right.
     * @param {Span} window
     * @param {Box | null} [fallback] To be selected if the selected box is gone.
     */
    show(boxes, window, fallback = null) {
        this.#rows = [];
        for (const box of boxes) (this.#rows[box.level] ??= []).push(box);
        this.window = window;
        this.#hovered = null;
        this.#content.style.height = `${(this.#rows.length + 1) * ROW}px`;
        this.#select(boxes.find(({ key }) => key === this.selected?.key) ?? fallback);
        this.surface.draw();
    }

    /** @param {((fn: Fn) => boolean) | null} matches */
    mark(matches) {
        this.#isSearching = Boolean(matches);
        this.#matches = matches ?? (() => false);
        this.surface.drawSoon();
    }

    /**
     * Scrolls no further than it must to show a level, and `below` of the height after it.
     * @param {number} level
     * @param {number} [below]
     */
    reveal(level, below = 0) {
        const { scrollTop, clientHeight } = this.element;
        const least = (level + 2) * ROW - clientHeight * (1 - below);
        this.element.scrollTop = Math.min(Math.max(scrollTop, least), Math.max(0, level - 1) * ROW);
    }

    /** @param {number} value */
    #xOf(value) {
        return (value - this.window.from) / (this.window.to - this.window.from || 1);
    }

    /** @param {Box} box */
    #isInSight = (box) => box.to > this.window.from && box.from < this.window.to;

    /**
     * On whole pixels of the screen, with a hairline to the next box if there is room for one.
     * @param {Span} span
     * @param {number} width
     */
    #place(span, width) {
        const [left, right] = [span.from, span.to].map((value) =>
            Math.round(Math.min(Math.max(this.#xOf(value), 0), 1) * width * devicePixelRatio),
        );
        return [
            left / devicePixelRatio,
            Math.max(1, right - left - Number(right - left > 2)) / devicePixelRatio,
        ];
    }

    /**
     * @param {CanvasRenderingContext2D} context
     * @param {number} width
     * @param {number} height
     */
    #paint(context, width, height) {
        const top = Math.round(this.element.scrollTop);
        const [text, match, plain, font] = ["text", "match", "border", "font"].map(themeColour);
        const first = Math.max(0, Math.floor(top / ROW) - 1);
        context.translate(0, -top);
        context.textBaseline = "middle";
        for (const box of this.#rows
            .slice(first, Math.ceil((top + height) / ROW))
            .flat()
            .filter(this.#isInSight)) {
            const [x, across] = this.#place(box, width);
            const isMatch = box.fn && this.#matches(box.fn);
            const isFaded = this.#isSearching ? !isMatch : box.isFaded;
            context.globalAlpha = isFaded ? FADED : 1;
            const fill = box.fn ? this.#owner.fill(box.fn, box) : this.#owner.rootFill?.(box);
            context.fillStyle = isMatch ? match : (fill ?? plain);
            context.fillRect(x, box.level * ROW, across, ROW - 1);
            if (box.narrow) {
                const [left, length] = this.#place(box.narrow, width);
                context.fillStyle = plain;
                context.fillRect(left, (box.level + 1) * ROW, length, ROW - 1);
            }
            if (across < LEAST_LABEL) continue;
            context.globalAlpha = isFaded ? 0.75 : 1;
            context.fillStyle = text;
            context.font = `${box.fn?.inlined ? "italic " : ""}12px ${font}`;
            const label = fittedLabel(
                nameOf(box),
                (part) => context.measureText(part).width <= across - 2 * PADDING,
            );
            context.fillText(label, x + PADDING, box.level * ROW + ROW / 2);
        }
        context.globalAlpha = 1;
        this.#outline(context, this.#hovered, text, 1);
        this.#outline(context, this.selected, themeColour("accent"), 2);
    }

    /**
     * @param {CanvasRenderingContext2D} context
     * @param {Box | null} box
     * @param {string} colour
     * @param {number} line
     */
    #outline(context, box, colour, line) {
        if (!box || !this.#isInSight(box)) return;
        const [x, across] = this.#place(box, this.surface.width);
        Object.assign(context, { strokeStyle: colour, lineWidth: line });
        context.strokeRect(
            x + line / 2,
            box.level * ROW + line / 2,
            Math.max(across - line, 0),
            ROW - 1 - line,
        );
    }

    /** @param {MouseEvent} event */
    #boxAt(event) {
        const { x, y } = this.surface.pointOf(event);
        const { width } = this.surface;
        const row = this.#rows[Math.floor((y + this.element.scrollTop) / ROW)] ?? [];
        const isHit = (/** @type {Box} */ box) =>
            this.#xOf(box.from) * width <= x + 0.5 && x - 0.5 < this.#xOf(box.to) * width;
        return row.findLast(isHit) ?? null;
    }

    /** @param {MouseEvent | null} event */
    #hover(event) {
        const box = event && !event.buttons ? this.#boxAt(event) : null;
        if (box !== this.#hovered) this.surface.drawSoon();
        this.#hovered = box;
        this.#frame.classList.toggle("over-box", Boolean(box));
        if (event && box) this.#app.tooltip.show(this.#tooltip(box), event.clientX, event.clientY);
        else this.#app.tooltip.hide();
    }

    /** @param {Box} box */
    #tooltip(box) {
        const rows = this.#owner.figures(box).map(([title, ...values]) =>
            h(
                "tr",
                null,
                h("th", null, title),
                values.map((value) => h("td", null, value)),
            ),
        );
        return h(
            "div",
            { class: "box-tooltip" },
            h("strong", null, nameOf(box)),
            h("div", { class: "muted" }, box.fn?.dso),
            h("table", null, rows),
        );
    }

    /** @param {Box | null} box */
    #select(box) {
        this.selected = box;
        this.surface.drawSoon();
        if (!box)
            return this.status.replaceChildren(h("span", { class: "muted" }, "The arrow keys select a box"));
        const figures = this.#owner
            .figures(box)
            .map(([title, ...values]) => `${title} ${values.join(" · ")}`);
        this.status.replaceChildren(
            h("strong", null, nameOf(box)),
            h("span", { class: "muted" }, box.fn?.dso),
            ...figures.map((figure) => h("span", { class: "figure" }, figure)),
        );
    }

    /** @param {MouseEvent} event */
    #onClick(event) {
        const box = this.#boxAt(event);
        if (!box) return;
        this.#select(box);
        if (event.type === (this.#owner.opensOnClick ? "click" : "dblclick")) this.#owner.open(box);
        if (event.type !== "contextmenu" || !box.fn) return;
        event.preventDefault();
        this.#app.functionMenu(box.fn, event.clientX, event.clientY);
    }

    /**
     * @param {string} key
     * @returns {Box | null | undefined} Where it leads: null if nowhere, undefined if it is no key that moves.
     */
    #destination(key) {
        const rows = this.#rows.map((row) => row.filter(this.#isInSight));
        const box = this.selected && this.#isInSight(this.selected) ? this.selected : null;
        if (key === "n" || key === "N") {
            const all = key === "n" ? rows.flat() : rows.flat().reverse();
            const start = box ? all.indexOf(box) + 1 : 0;
            return [...all.slice(start), ...all].find(({ fn }) => fn && this.#matches(fn)) ?? null;
        }
        if (!key.startsWith("Arrow")) return undefined;
        if (!box) return rows[0]?.[0] ?? null;
        if (key === "ArrowUp") return box.parent;
        if (key === "ArrowDown") return rows[box.level + 1]?.find(({ parent }) => parent === box) ?? null;
        return rows[box.level][rows[box.level].indexOf(box) + (key === "ArrowLeft" ? -1 : 1)] ?? null;
    }

    /** @param {KeyboardEvent} event */
    #onKey(event) {
        if (!isShortcut(event)) return;
        const next = this.#destination(event.key);
        if (next) {
            this.#select(next);
            this.reveal(next.level);
        } else if (event.key === "Enter" && this.selected) {
            this.#owner.open(this.selected);
        } else if (Object.hasOwn(this.#owner.keys, event.key)) {
            this.#owner.keys[event.key]();
        } else if (next === undefined) {
            if (this.selected?.fn) this.#app.functionKey(event, this.selected.fn);
            return;
        }
        event.preventDefault();
    }

    close() {
        this.surface.close();
    }
}
