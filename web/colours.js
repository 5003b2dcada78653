// A function's colour: the hue tells its library, and the shade tells neighbours apart. The theme's text
// colour can be read on all of them.

import { isDark } from "./canvas.js";

/** @import { Fn } from "./types.js" */

const KERNEL_HUE = 245;
const PROGRAM_HUES = [55, 70, 40];
const LIBRARY_HUES = [100, 125, 150, 175, 200, 20];

/** @param {string} text */
function hash(text) {
    let value = 0x811c9dc5;
    for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 0x01000193);
    return value >>> 8;
}

/** @param {Pick<Fn, "dso" | "kernel">} fn */
function hueOf({ dso, kernel }) {
    if (kernel) return KERNEL_HUE;
    const hues = /\.so\b|^\[/.test(dso) ? LIBRARY_HUES : PROGRAM_HUES;
    return hues[hash(dso) % hues.length];
}

/**
 * Programs are orange, the kernel is blue, inlined code is paler, and code without a name is nearly grey.
 * @param {Fn} fn
 * @param {boolean} [dark]
 */
export function functionColour(fn, dark = isDark()) {
    const shade = hash(fn.name);
    const lightness = (dark ? 42 : 80) + (shade % 9);
    const chroma = fn.symbol === null ? 0.02 : fn.inlined ? 0.06 : dark ? 0.09 : 0.105;
    return `oklch(${lightness}% ${chroma} ${hueOf(fn) + ((shade >> 4) % 15) - 7})`;
}

/**
 * Red for a rise, and blue for a fall.
 * @param {number} trend
 * @param {number} strength From 0 to 1.
 */
export function trendColour(trend, strength) {
    const lightness = isDark() ? 36 + 13 * strength : 89 - 17 * strength;
    return `oklch(${lightness}% ${0.05 + 0.11 * strength} ${trend > 0 ? 25 : 255})`;
}
