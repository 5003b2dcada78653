// The views. Their tabs are in the order of TAB_ORDER.

import { ANNOTATE_KEYS, createAnnotate } from "./annotate.js";
import { CHART_VIEW } from "./chart.js";
import { FLAME_VIEW } from "./flame.js";
import { CALLS_KEYS, createCalls } from "./calls.js";
import { createDataTypes, TYPES_KEYS } from "./data_types.js";
import { DIFF_VIEW } from "./diff.js";
import { DIFF_FLAME_VIEW } from "./diff_flame.js";
import { createReport, REPORT_KEYS } from "./report.js";
import { createSummary } from "./summary.js";
import { TREE_VIEWS } from "./trees.js";

/** @import { ViewKind } from "./types.js" */

const TAB_ORDER = [
    "diff",
    "diff-flame",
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
    DIFF_VIEW,
    DIFF_FLAME_VIEW,
    { id: "calls", title: "Callers", offline: false, keys: CALLS_KEYS, create: createCalls },
    { id: "report", title: "Report", offline: false, keys: REPORT_KEYS, create: createReport },
    { id: "types", title: "Data types", offline: false, keys: TYPES_KEYS, create: createDataTypes },
    { id: "summary", title: "Summary", offline: true, keys: [], create: createSummary },
];

export const VIEWS = TAB_ORDER.flatMap((id) => KINDS.filter((kind) => kind.id === id));
