// The element of one of a grid's rows.

import { h } from "./dom.js";

/** @import { Columns } from "./columns.js" */
/** @import { GridOptions } from "./grid.js" */

/** The pixels for each level of a tree. */
export const INDENT = 12;

/**
 * @template Row
 * @param {Row | undefined} row One that has not come yet is left blank.
 * @param {number} index
 * @param {Columns<Row>} columns
 * @param {GridOptions<Row>} options
 */
export function rowElement(row, index, columns, { depthOf, foldOf, rowClass }) {
    const element = h("div", { role: "row", "aria-rowindex": index + 2 });
    element.className = `grid-row ${index % 2 ? "odd" : ""} ${(row !== undefined && rowClass?.(row)) || ""}`;
    if (row === undefined) return element;
    for (const column of columns.shown) {
        const cell = h("div", {
            class: `grid-cell ${column.align ?? ""}`,
            role: "gridcell",
            "data-column": column.id,
        });
        if (column === columns.tree && (depthOf || foldOf)) {
            const [depth, fold] = [depthOf?.(row) ?? 0, foldOf?.(row)];
            cell.append(
                h("span", {
                    class: `twisty ${fold ?? ""}`,
                    style: { marginLeft: `${depth * INDENT}px` },
                }),
            );
            element.ariaLevel = String(depth + 1);
            if (fold) element.ariaExpanded = String(fold === "open");
        }
        cell.append(column.render(row));
        element.append(cell);
    }
    return element;
}

/**
 * Gives a cell that is too narrow for its text a tooltip with all of it.
 * @param {MouseEvent} event
 */
export function showCutText(event) {
    const cell = /** @type {Element} */ (event.target).closest(".grid-cell");
    if (cell instanceof HTMLElement && cell.scrollWidth > cell.clientWidth)
        cell.title = cell.textContent ?? "";
}
