// Numbers as text, the same in every locale, as on the command line.

/** @import { Cost, EventSummary } from "./types.js" */

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @type {[number, string][]} */
const TIME_UNITS = [
    [1e9, "s"],
    [1e6, "ms"],
    [1e3, "µs"],
];

/**
 * percent(1, 8) and percent(0.125) are both "12.50%".
 * @param {number} part
 * @param {number} [whole]
 */
export function percent(part, whole = 1) {
    return `${fixed(whole ? (100 * part) / whole : 0, 2)}%`;
}

/**
 * @param {number} value
 * @param {number} decimals At least 1.
 */
export function fixed(value, decimals) {
    // toFixed rounds an exact tie, such as 3.125, up; printf rounds it to even.
    const isTieAboveEven = Math.abs(value * 2 ** (decimals + 1)) % 4 === 1;
    return (isTieAboveEven ? Math.trunc(value * 10 ** decimals) / 10 ** decimals : value).toFixed(decimals);
}

/** @param {number} value */
export function count(value) {
    return GROUPED.format(value);
}

/**
 * Such as "1 sample" and "1,200 samples".
 * @param {number} value
 * @param {string} noun
 */
export function counted(value, noun) {
    return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/**
 * @param {number} nanoseconds
 * @param {number} [digits] The significant ones.
 */
export function duration(nanoseconds, digits = 3) {
    const rounded = Math.abs(Number(nanoseconds.toPrecision(digits)));
    const [size, unit] = TIME_UNITS.find(([least]) => rounded >= least) ?? [1, "ns"];
    const decimals = size === 1 ? 0 : Math.max(0, digits - String(Math.floor(rounded / size)).length);
    return `${(nanoseconds / size).toFixed(decimals)} ${unit}`;
}

/**
 * A cost's period in its event's unit: a time or a count.
 * @param {Cost | number[]} value
 * @param {Pick<EventSummary, "unit">} event
 */
export function cost([, period], event) {
    return event.unit === "ns" ? duration(period) : count(period);
}

/**
 * An event's name for a heading: a tracepoint goes without its subsystem, unless another would look the same.
 * @param {{name: string, isTracepoint: boolean}[]} events
 * @param {number} index
 */
export function eventLabel(events, index) {
    const labels = events.map(({ name, isTracepoint }) =>
        isTracepoint ? name.replace(/^[^:]*:/, "") : name,
    );
    return labels.filter((label) => label === labels[index]).length > 1 ? events[index].name : labels[index];
}

/**
 * Where recordings are merged, a thread or process has its recording's number above its own 32 bits.
 * @param {number | null} id
 */
export function idLabel(id) {
    if (id === null) return "";
    return id < 2 ** 32 ? String(id) : `${id % 2 ** 32} #${Math.floor(id / 2 ** 32)}`;
}

/** @param {string} path */
export function baseName(path) {
    return path.slice(path.lastIndexOf("/") + 1);
}
