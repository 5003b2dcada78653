// Answers from the server, and the ways in which asking fails.

/** @import { Source } from "./types.js" */

/** The status of a question that was understood but has no answer, as when the filters leave nothing. */
export const NO_RESULT = 422;
export const MALFORMED = 400;
export const UNREACHABLE = 0;

export class AskError extends Error {
    /**
     * @param {string} message
     * @param {number} status
     */
    constructor(message, status) {
        super(message);
        this.status = status;
    }
}

/** @returns {Source} */
export function serverSource() {
    return {
        isOffline: false,
        async ask(name, query, signal) {
            const response = await fetch(`api/${name}?${query}`, { signal }).catch(() => {
                signal?.throwIfAborted();
                throw new AskError(
                    "hotlens web has stopped, or the tunnel to it is closed. If you start it again, open the new address that it prints.",
                    UNREACHABLE,
                );
            });
            if (response.ok) return response.json();
            const refusal = await response.json().catch(() => null);
            throw new AskError(
                refusal?.error ?? `The server answered ${response.status} ${response.statusText}.`,
                response.status,
            );
        },
    };
}
