// The types that modules share. Name one with /** @import { App } from "./types.js" */.

/** @typedef {[samples: number, period: number]} Cost */

/**
 * @typedef {object} Fn A function, as the server describes it.
 * @property {string} name As it is shown.
 * @property {string | null} symbol Raw; null for code without a name.
 * @property {string} dso
 * @property {boolean} [inlined]
 * @property {boolean} [kernel]
 */

/**
 * @typedef {object} Change What both sides of a diff spent on something.
 * @property {[before: Cost, after: Cost]} costs
 * @property {number} trend 1 for a significant rise, -1 for a significant fall, or 0.
 * @property {number | null} growth In percent; null for what is new.
 * @property {string[]} figures
 */

/** @typedef {{self: Change, inclusive: Change}} Changes */

/**
 * @typedef {object} EventSummary
 * @property {string} name
 * @property {Cost} total
 * @property {"ns" | ""} unit Of its period.
 * @property {boolean} hasStacks
 * @property {boolean} isTracepoint
 */

/**
 * @typedef {object} Summary
 * @property {string} title
 * @property {EventSummary[]} events
 * @property {number} duration In nanoseconds.
 * @property {string} startTime In seconds.
 * @property {string} verdict
 * @property {boolean} isSound
 * @property {{before: string, after: string, event: number, byShare: boolean, onlySignificant: boolean}} [diff] The rest is of AFTER.
 * @property {any} info What `info --format json` gives.
 */

/**
 * @typedef {object} State All that the URL's fragment holds.
 * @property {string} view
 * @property {number | null} event
 * @property {string[]} zooms The filter stack, each KIND:VALUE.
 * @property {string} [tracks] What the timeline has a track for; it outlasts a change of view.
 * @property {Record<string, string>} params The view's own.
 */

/** @typedef {string | number | boolean | null | undefined} Param True is sent as 1; false and null are left out. */
/** @typedef {Record<string, Param | Param[]>} Params */

/**
 * @typedef {object} Source Where answers come from: the server, or an exported page's own data.
 * @property {boolean} isOffline
 * @property {(name: string, query: URLSearchParams, signal?: AbortSignal) => Promise<any>} ask
 */

/**
 * @typedef {object} View
 * @property {(signal: AbortSignal) => Promise<void>} update Called after every change of state or theme.
 * @property {() => void} [close]
 */

/**
 * @typedef {object} ViewKind
 * @property {string} id
 * @property {string} title
 * @property {boolean} offline Whether an exported page has it.
 * @property {boolean} [compares] Only a diff has it.
 * @property {string[][]} keys Pairs of a key and what it does.
 * @property {(root: HTMLElement, app: App) => View} create
 */

/** @typedef {import("./app.js").App} App */

export {};
