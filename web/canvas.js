// A canvas that fills its box at the screen's pixel ratio, and the theme's colours to draw with.

import { h } from "./dom.js";

/** @param {string} name A variable of theme.css without its dashes, such as "text" or "font". */
export function themeColour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

export function isDark() {
    return document.documentElement.dataset.theme === "dark";
}

export class Surface {
    #observer = new ResizeObserver(() => this.draw());
    #frame = 0;
    #paint;

    /**
     * @param {HTMLElement} box It is positioned, and has a size of its own.
     * @param {(context: CanvasRenderingContext2D, width: number, height: number) => void} paint Draws on the
     *   cleared canvas, in CSS pixels.
     */
    constructor(box, paint) {
        this.#paint = paint;
        this.canvas = h("canvas", { class: "surface" });
        this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
        box.append(this.canvas);
        this.#observer.observe(this.canvas);
        addEventListener("resize", this.drawSoon);
    }

    get width() {
        return this.canvas.clientWidth;
    }

    get height() {
        return this.canvas.clientHeight;
    }

    draw() {
        cancelAnimationFrame(this.#frame);
        const { width, height, canvas, context } = this;
        if (!width || !height) return;
        const across = Math.round(width * devicePixelRatio);
        const down = Math.round(height * devicePixelRatio);
        if (canvas.width !== across || canvas.height !== down)
            Object.assign(canvas, { width: across, height: down });
        context.reset();
        context.scale(across / width, down / height);
        this.#paint(context, width, height);
    }

    /** Draws once before the next frame, however often it is called. */
    drawSoon = () => {
        cancelAnimationFrame(this.#frame);
        this.#frame = requestAnimationFrame(() => this.draw());
    };

    /** @param {MouseEvent} event */
    pointOf(event) {
        const { left, top } = this.canvas.getBoundingClientRect();
        return { x: event.clientX - left, y: event.clientY - top };
    }

    close() {
        cancelAnimationFrame(this.#frame);
        this.#observer.disconnect();
        removeEventListener("resize", this.drawSoon);
    }
}
