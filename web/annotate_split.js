// The divider between two panes, which the pointer or the arrow keys move.

import { h } from "./dom.js";

const LEAST = 10;
const USUAL = 46;
const STEP = 4;

/**
 * @param {HTMLElement} left
 * @param {HTMLElement} right
 * @param {(percent: number | null) => void} onMove With the left pane's width, or null for the usual one.
 */
export function createSplit(left, right, onMove) {
    const divider = h("div", {
        class: "annotate-divider",
        role: "separator",
        tabIndex: 0,
        "aria-label": "Width of the source",
        "aria-orientation": "vertical",
    });
    const element = h("div", { class: "annotate-split" }, left, divider, right);
    let width = USUAL;

    /** @param {number} percent */
    function set(percent) {
        width = Math.round(Math.min(100 - LEAST, Math.max(LEAST, Number.isNaN(percent) ? USUAL : percent)));
        left.style.width = `${width}%`;
        divider.ariaValueNow = String(width);
    }

    divider.addEventListener("pointerdown", ({ button }) => {
        if (button !== 0) return;
        const dragging = new AbortController();
        const { signal } = dragging;
        const box = element.getBoundingClientRect();
        const drop = () => {
            dragging.abort();
            onMove(width);
        };
        addEventListener("pointermove", ({ clientX }) => set((100 * (clientX - box.left)) / box.width), {
            signal,
        });
        addEventListener("pointerup", drop, { signal });
        addEventListener("pointercancel", drop, { signal });
    });
    divider.addEventListener("dblclick", () => onMove(null));
    divider.addEventListener("keydown", (event) => {
        if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
        event.preventDefault();
        set(width + (event.key === "ArrowLeft" ? -STEP : STEP));
        onMove(width);
    });
    return { element, set };
}
