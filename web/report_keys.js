// The keys of the report as a row of chips, which can be added to, removed and reordered.

import { h } from "./dom.js";
import { openMenu } from "./menu.js";

/** @typedef {{name: string, title: string, kind: string}} ReportKey */

const OFFER_GROUPS = [
    ["field", "Tracepoint fields"],
    ["key", "Keys"],
    ["number", "Figures"],
];

/**
 * @param {string[]} names
 * @param {number} from
 * @param {number} to
 */
function moved(names, from, to) {
    const others = names.filter((_, i) => i !== from);
    others.splice(to, 0, names[from]);
    return others;
}

/**
 * @param {ReportKey[]} keys
 * @param {number} index
 * @param {(names: string[]) => void} onChange
 */
function chip(keys, index, onChange) {
    const names = keys.map(({ name }) => name);
    const { name, title } = keys[index];
    const remove = () => onChange(names.filter((_, i) => i !== index));
    const items = [
        index > 0 && { title: "Move left", run: () => onChange(moved(names, index, index - 1)) },
        index + 1 < keys.length && {
            title: "Move right",
            run: () => onChange(moved(names, index, index + 1)),
        },
        keys.length > 1 && { title: "Remove", run: remove },
    ].filter((item) => item !== false);
    const button = h("button", { title: `${title}. Click or drag to move it`, draggable: true }, name);
    button.addEventListener("click", () => {
        const { left, bottom } = button.getBoundingClientRect();
        if (items.length) openMenu(title, [items], left, bottom);
    });
    button.addEventListener("dragstart", (event) => event.dataTransfer?.setData("text/plain", name));
    button.addEventListener("dragover", (event) => event.preventDefault());
    button.addEventListener("drop", (event) => {
        event.preventDefault();
        const from = names.indexOf(event.dataTransfer?.getData("text/plain") ?? "");
        if (from >= 0) onChange(moved(names, from, index));
    });
    const cross = keys.length > 1 && h("button", { "aria-label": `Remove ${name}`, onclick: remove }, "×");
    return h("span", { class: "segmented key-chip" }, button, cross);
}

/**
 * @param {(names: string[]) => void} onChange
 * @returns {{element: HTMLElement, set: (keys: ReportKey[], offers: ReportKey[]) => void}}
 */
export function keyPicker(onChange) {
    const chips = h("span", { class: "key-chips" });
    const adder = h("select", { "aria-label": "Add a key" });
    /** @type {string[]} */
    let names = [];
    adder.addEventListener("change", () => onChange([...names, adder.value]));
    return {
        element: h("div", { class: "key-chips", role: "group", "aria-label": "Keys" }, chips, adder),
        set(keys, offers) {
            names = keys.map(({ name }) => name);
            chips.replaceChildren(...keys.map((_, index) => chip(keys, index, onChange)));
            adder.replaceChildren(h("option", { value: "", hidden: true }, "Add key"));
            for (const [kind, label] of OFFER_GROUPS) {
                const options = offers
                    .filter((offer) => offer.kind === kind && !names.includes(offer.name))
                    .map(({ name, title }) =>
                        h("option", { value: name }, name === title ? name : `${name} (${title})`),
                    );
                if (options.length) adder.append(h("optgroup", { label }, options));
            }
            adder.value = "";
        },
    };
}
