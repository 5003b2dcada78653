// The views. Their tabs are in the order of TAB_ORDER.

import { ANNOTATE_KEYS, createAnnotate } from "./annotate.js";
import { CHART_VIEW } from "./chart.js";
import { FLAME_VIEW } from "./flame.js";
import { createSummary } from "./summary.js";
import { TREE_VIEWS } from "./trees.js";

/** @import { ViewKind } from "./types.js" */

const TAB_ORDER = [
    "summary",
    "flame",
    "top-down",
    "bottom-up",
    "calls",
    "report",
    "chart",
    "annotate",
    "types",
];

/** @type {ViewKind[]} */
const KINDS = [
    ...TREE_VIEWS,
    { id: "annotate", title: "Annotate", offline: true, keys: ANNOTATE_KEYS, create: createAnnotate },
    FLAME_VIEW,
    CHART_VIEW,
    { id: "summary", title: "Summary", offline: true, keys: [], create: createSummary },
];

export const VIEWS = TAB_ORDER.flatMap((id) => KINDS.filter((kind) => kind.id === id));
