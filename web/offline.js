// The start of an exported page. Its answers are in the document, each with the question that it is for.

import { startShell } from "./shell.js";
import { AskError, NO_RESULT } from "./source.js";

/** @import { Source } from "./types.js" */

/** The parameters that must be the same, where one that is absent counts as 0. */
const EXACT = new Map([
    ["flame", ["event", "up"]],
    ["tree", ["bottom-up"]],
    ["annotate", ["symbol"]],
]);

/** These must be the same only if the question has them. The first answer that fits is the hottest. */
const NARROWING = ["dso", "copy"];

const REFUSALS = new Map([
    ["flame", "This event has no samples."],
    [
        "annotate",
        "This function's code is not included in this file, which has that of the hottest functions only. " +
            "Open the recording with hotlens web to see it.",
    ],
]);

/** @returns {Source} */
function documentSource() {
    const answers = [...document.querySelectorAll("script[data-question]")].map((element) => {
        const [name, parameters] = (element.getAttribute("data-question") ?? "").split("?");
        return { name, query: new URLSearchParams(parameters), element };
    });
    return {
        isOffline: true,
        async ask(name, query) {
            const keys = [...(EXACT.get(name) ?? []), ...NARROWING.filter((key) => query.get(key))];
            const answer = answers.find(
                (known) =>
                    known.name === name &&
                    keys.every((key) => (known.query.get(key) ?? "0") === (query.get(key) ?? "0")),
            );
            if (!answer)
                throw new AskError(REFUSALS.get(name) ?? "This is not included in this file.", NO_RESULT);
            const reply = JSON.parse(answer.element.textContent ?? "");
            if (reply.error) throw new AskError(reply.error, NO_RESULT);
            return reply;
        },
    };
}

startShell(documentSource());
