// Light, dark, or as the system has it. The choice is the reader's and not the profile's, so it is not in
// the URL. It is a cookie, as local storage would be lost with each new port.

import { select } from "./controls.js";

const CHOICES = [
    ["system", "System"],
    ["light", "Light"],
    ["dark", "Dark"],
];

/**
 * Applies the theme, and gives the control that changes it.
 * @param {() => void} onChange
 */
export function themeSwitch(onChange) {
    const system = matchMedia("(prefers-color-scheme: dark)");
    let choice = /\bhotlens-theme=(light|dark)/.exec(document.cookie)?.[1] ?? "system";
    const apply = () => {
        const isDark = choice === "system" ? system.matches : choice === "dark";
        document.documentElement.dataset.theme = isDark ? "dark" : "light";
    };
    const control = select("Theme", CHOICES, (value) => {
        choice = value;
        document.cookie = `hotlens-theme=${value}; path=/; max-age=31536000; samesite=strict`;
        apply();
        onChange();
    });
    system.addEventListener("change", () => {
        apply();
        onChange();
    });
    control.set(choice);
    apply();
    return control.element;
}
