// The page's state as the fragment of its URL, such as #view=calls&event=1&z=thread:7&symbol=main.

/** @import { State } from "./types.js" */

const RESERVED = ["view", "event", "z", "tracks"];

/**
 * @param {string} fragment
 * @returns {State} Its view and event are not checked against those that exist.
 */
export function parseState(fragment) {
    const query = new URLSearchParams(fragment.replace(/^#/, ""));
    const event = query.get("event") ?? "";
    return {
        view: query.get("view") ?? "",
        event: /^\d+$/.test(event) ? Number(event) : null,
        zooms: query.getAll("z"),
        tracks: query.get("tracks") ?? undefined,
        params: Object.fromEntries([...query].filter(([name]) => !RESERVED.includes(name))),
    };
}

/** @param {State} state */
export function formatState({ view, event, zooms, tracks, params }) {
    const query = new URLSearchParams({ view });
    if (event !== null) query.set("event", String(event));
    for (const zoom of zooms) query.append("z", zoom);
    if (tracks) query.set("tracks", tracks);
    for (const [name, value] of Object.entries(params)) query.append(name, value);
    return `#${query.toString().replaceAll("%3A", ":").replaceAll("%2C", ",")}`;
}
