// Elements made from values. Text only ever becomes a text node, so no name can turn into markup.

/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * Of `props`, `onclick` and the like are listeners, `style` and `dataset` are objects, and the names that the
 * element has as properties are set as such. The rest (`class`, `role`, `aria-label`) are attributes.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any> | null} [props]
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, props, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(props ?? {})) {
        if (value === undefined || value === null) continue;
        if (name === "style" || name === "dataset") Object.assign(element[name], value);
        else if (name.startsWith("on")) element.addEventListener(name.slice(2).toLowerCase(), value);
        else if (name in element) Reflect.set(element, name, value);
        else element.setAttribute(name, String(value));
    }
    for (const child of children.flat()) {
        if (child || child === 0) element.append(typeof child === "number" ? String(child) : child);
    }
    return element;
}

/**
 * Puts a fixed element beside a point of the window, on the side where it fits.
 * @param {HTMLElement} element
 * @param {number} x
 * @param {number} y
 * @param {number} gap
 */
export function placeNear(element, x, y, gap) {
    const margin = 4;
    const { width, height } = element.getBoundingClientRect();
    const top = y + gap + height > innerHeight - margin ? y - gap - height : y + gap;
    element.style.left = `${Math.max(margin, Math.min(x + gap, innerWidth - width - margin))}px`;
    element.style.top = `${Math.max(margin, top)}px`;
}

/**
 * Whether a key press is free to be a shortcut: not the browser's, not typing, and not used already.
 * @param {KeyboardEvent} event
 */
export function isShortcut(event) {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return false;
    return !(
        event.target instanceof Element &&
        event.target.closest("input:not([type=checkbox]), textarea, select, dialog")
    );
}
