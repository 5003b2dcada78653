// A context menu. As a modal dialog it keeps the keyboard, closes on Escape and gives the focus back.

import { h, placeNear } from "./dom.js";

/**
 * @typedef {object} MenuItem
 * @property {string} title
 * @property {() => void} run
 * @property {string} [key]
 * @property {boolean} [checked]
 */

/**
 * @param {string} title
 * @param {MenuItem[][]} groups
 * @param {number} x
 * @param {number} y
 */
export function openMenu(title, groups, x, y) {
    const menu = h(
        "dialog",
        { class: "menu", role: "menu", "aria-label": title },
        h("div", { class: "menu-title", title }, title),
    );
    const close = () => {
        menu.close();
        menu.remove();
    };
    for (const group of groups.filter((items) => items.length)) {
        menu.append(h("hr"), ...group.map((item) => itemButton(item, close)));
    }
    menu.addEventListener("close", close);
    menu.addEventListener("contextmenu", (event) => event.preventDefault());
    menu.addEventListener("mousedown", (event) => {
        if (event.target !== menu) return;
        event.preventDefault();
        close();
    });
    menu.addEventListener("keydown", (event) => onKey(event, [...menu.querySelectorAll("button")]));
    document.body.append(menu);
    menu.showModal();
    placeNear(menu, x, y, 2);
}

/**
 * Runs the item that has this key, as its menu would.
 * @param {MenuItem[][]} groups
 * @param {string} key
 * @returns Whether there is one.
 */
export function runItem(groups, key) {
    const item = groups.flat().find((each) => each.key === key);
    item?.run();
    return Boolean(item);
}

/**
 * @param {MenuItem} item
 * @param {() => void} close
 */
function itemButton({ title, run, key, checked }, close) {
    const role = checked === undefined ? "menuitem" : "menuitemcheckbox";
    const button = h(
        "button",
        { role, "aria-checked": checked, "aria-keyshortcuts": key },
        h("span", null, title),
        key && h("kbd", null, key),
    );
    button.addEventListener("mousemove", () => button.focus());
    button.addEventListener("click", () => {
        close();
        run();
    });
    return button;
}

/**
 * @param {KeyboardEvent} event
 * @param {HTMLButtonElement[]} buttons
 */
function onKey(event, buttons) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const at = buttons.findIndex((button) => button === document.activeElement);
    const next = { ArrowDown: (at + 1) % buttons.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    const chosen = buttons.find((button) => button.ariaKeyShortcuts === event.key);
    if (next === undefined && !chosen) return;
    event.preventDefault();
    if (next === undefined) chosen?.click();
    else buttons.at(next)?.focus();
}
