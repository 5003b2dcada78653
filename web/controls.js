// The controls of a toolbar. Each gives its `element`, and `set`, which shows a value without reporting it.

import { h } from "./dom.js";

/**
 * @template Value
 * @typedef {{element: HTMLElement, set: (value: Value) => void}} Control
 */

/** @typedef {string[][]} Choices Pairs of a value and its title. */

/**
 * The key "/" goes to it. Enter leaves it, and so does Escape, after emptying it.
 * @param {string} label
 * @param {(text: string) => void} onChange Called for every edit.
 * @param {(event: KeyboardEvent) => void} [onEnter] In place of leaving.
 * @returns {Control<string> & {element: HTMLInputElement}}
 */
export function searchBox(label, onChange, onEnter = undefined) {
    const element = h("input", {
        type: "search",
        placeholder: label,
        "aria-label": label,
        spellcheck: false,
    });
    element.addEventListener("input", () => onChange(element.value));
    element.addEventListener("keydown", (event) => {
        const isEnter = event.key === "Enter" && !event.isComposing;
        if (!isEnter && event.key !== "ArrowDown" && (event.key !== "Escape" || element.value)) return;
        event.preventDefault();
        if (isEnter && onEnter) return onEnter(event);
        element.blur();
        focusContent(element.closest(".view"));
    });
    return {
        element,
        set(text) {
            if (element.value !== text) element.value = text;
        },
    };
}

/**
 * Gives the keyboard to a view's list or graph.
 * @param {Element | null} view
 */
export function focusContent(view) {
    const content = [...(view?.querySelectorAll('[tabindex="0"]') ?? [])].find((element) =>
        element.checkVisibility(),
    );
    if (content instanceof HTMLElement) content.focus({ preventScroll: true });
}

/**
 * @param {string} label
 * @param {(isOn: boolean) => void} onChange
 * @returns {Control<boolean>}
 */
export function toggle(label, onChange) {
    const box = h("input", { type: "checkbox" });
    box.addEventListener("change", () => onChange(box.checked));
    return {
        element: h("label", { class: "toggle" }, box, label),
        set(isOn) {
            box.checked = isOn;
        },
    };
}

/**
 * @param {string} label
 * @param {Choices} choices
 * @param {(value: string) => void} onChange
 * @returns {Control<string>}
 */
export function segmented(label, choices, onChange) {
    const buttons = choices.map(([value, title]) =>
        h("button", { value, onclick: () => onChange(value) }, title),
    );
    return {
        element: h("div", { class: "segmented", role: "group", "aria-label": label }, buttons),
        set(value) {
            for (const button of buttons) button.ariaPressed = String(button.value === value);
        },
    };
}

/**
 * @param {string} label
 * @param {Choices} choices
 * @param {(value: string) => void} onChange
 * @returns {Control<string>}
 */
export function select(label, choices, onChange) {
    const options = choices.map(([value, title]) => h("option", { value }, title));
    const element = h("select", { "aria-label": label, title: label }, options);
    let byPointer = false;
    element.addEventListener("pointerdown", () => (byPointer = true));
    element.addEventListener("keydown", () => (byPointer = false));
    element.addEventListener("change", () => {
        // It would keep the page's keys for itself.
        if (byPointer) element.blur();
        onChange(element.value);
    });
    return {
        element,
        set(value) {
            element.value = value;
        },
    };
}
