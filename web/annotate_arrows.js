// One row's piece of the arrows from jumps to their targets. The lanes come with the rows; a jump that is too
// long for one gets a stub that points its way.

/** @typedef {import("./annotate_listing.js").Row} Row */

const UP = 1;
const DOWN = 2;
const RIGHT = 4;
const LANE = 7;
const TIP = 11;
const HEIGHT = 20;
const MIDDLE = HEIGHT / 2;

/** @param {number} lanes */
export function arrowsWidth(lanes) {
    return lanes * LANE + TIP;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function svg(tag, attributes) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
}

/**
 * @param {Row} row
 * @param {number} lane
 */
function bitsOf(row, lane) {
    return Number(row.lanes?.[lane] ?? 0);
}

/**
 * The lane in which a jump's arrow runs unbroken to its target, or -1.
 * @param {Row[]} rows
 * @param {Row} jump
 */
function laneOf(rows, jump) {
    const { target = jump, lanes = "" } = jump;
    const [top, bottom] = [jump.index, target.index].sort((a, b) => a - b);
    return [...lanes].findIndex((_, lane) => {
        let index = top;
        while (index < bottom && bitsOf(rows[index], lane) & DOWN) index++;
        return index === bottom && top < bottom && bitsOf(jump, lane) & bitsOf(target, lane) & RIGHT;
    });
}

/**
 * @param {number} bits
 * @param {number} lane
 * @param {number} width
 */
function piece(bits, lane, width) {
    const middle = `M${lane * LANE + 1.5} ${MIDDLE}`;
    return (
        (bits & UP ? `${middle}V0` : "") +
        (bits & DOWN ? `${middle}V${HEIGHT}` : "") +
        (bits & RIGHT ? `${middle}H${width - 1}` : "")
    );
}

/**
 * The row's part of the arrow of one jump.
 * @param {Row[]} rows
 * @param {Row} row
 * @param {Row} jump
 * @param {number} width
 */
function ownPiece(rows, row, jump, width) {
    const { target } = jump;
    if (!target) return "";
    const head = row === target ? headAt(width) : "";
    const lane = laneOf(rows, jump);
    const [top, bottom] = [jump.index, target.index].sort((a, b) => a - b);
    if (lane < 0) return head + (row === jump ? stubAt(width, target.index < jump.index) : "");
    if (row.index < top || row.index > bottom) return "";
    const isEnd = row === jump || row === target;
    return (
        head +
        piece((row.index > top ? UP : 0) | (row.index < bottom ? DOWN : 0) | (isEnd ? RIGHT : 0), lane, width)
    );
}

/** @param {number} width */
function headAt(width) {
    return `M${width - 5} ${MIDDLE - 3.5}l4 3.5l-4 3.5`;
}

/**
 * @param {number} width
 * @param {boolean} isUp
 */
function stubAt(width, isUp) {
    const way = isUp ? -1 : 1;
    return `M${width - 1} ${MIDDLE}h-6v${7 * way}m-3 ${-3 * way}l3 ${3 * way}l3 ${-3 * way}`;
}

/**
 * @param {Row[]} rows in the order of the code
 * @param {Row} row
 * @param {number} lanes
 * @param {Row | undefined} selected its arrow stands out
 */
export function drawArrows(rows, row, lanes, selected) {
    const width = arrowsWidth(lanes);
    const all = [...(row.lanes ?? "")].map((bits, lane) => piece(Number(bits), lane, width));
    all.push(row.isTarget ? headAt(width) : "", ownPiece(rows, row, row, width));
    const picture = svg("svg", {
        class: "annotate-arrows",
        viewBox: `0 0 ${width} ${HEIGHT}`,
        width: String(width),
        preserveAspectRatio: "none",
        "aria-hidden": "true",
    });
    picture.append(svg("path", { d: all.join("") }));
    const chosen = selected ? ownPiece(rows, row, selected, width) : "";
    if (chosen) picture.append(svg("path", { class: "chosen", d: chosen }));
    return picture;
}
