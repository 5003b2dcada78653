// Which rows of a grid are in sight. Browsers limit an element's height, so in a very long list a pixel of
// the scroll bar stands for more than a pixel of rows, and the exact place is kept here.

/** In pixels, of the heading too. */
export const ROW_HEIGHT = 22;
const MOST_HEIGHT = 4_000_000;

export class Scroller {
    /** How far the rows are scrolled, in pixels. */
    offset = 0;
    #scrollTop = 0;
    #length = 0;
    #element;

    /** @param {HTMLElement} element It scrolls, and has a heading above the rows. */
    constructor(element) {
        this.#element = element;
    }

    /** Of the room for rows. */
    get height() {
        return Math.max(ROW_HEIGHT, this.#element.clientHeight - ROW_HEIGHT);
    }

    /** The height to give the element that holds the rows. */
    get extent() {
        return Math.min(this.#length * ROW_HEIGHT, MOST_HEIGHT);
    }

    /** Where in that element the first row in sight goes. */
    get top() {
        return this.#scrollTop - (this.offset % ROW_HEIGHT);
    }

    /** The rows in sight, if only in part. */
    get visible() {
        const first = Math.floor(this.offset / ROW_HEIGHT);
        const end = Math.min(this.#length, Math.ceil((this.offset + this.height) / ROW_HEIGHT));
        return { first, count: Math.max(0, end - first) };
    }

    /** Pixels of rows for each pixel of scrolling. */
    get #scale() {
        return this.extent < MOST_HEIGHT
            ? 1
            : (this.#length * ROW_HEIGHT - this.height) / (MOST_HEIGHT - this.height);
    }

    /** @param {number} length The number of rows. */
    setLength(length) {
        this.#length = length;
    }

    /** @param {number} offset */
    moveTo(offset) {
        this.offset = Math.max(0, Math.min(offset, this.#length * ROW_HEIGHT - this.height));
        this.#element.scrollTop = this.offset / this.#scale;
        this.#scrollTop = this.#element.scrollTop;
        if (this.#scale === 1) this.offset = this.#scrollTop;
    }

    followScrollBar() {
        if (this.#element.scrollTop === this.#scrollTop) return;
        this.#scrollTop = this.#element.scrollTop;
        this.offset = Math.max(0, this.#scrollTop * this.#scale);
    }

    /**
     * Brings a row into sight: to the nearest edge if it is close, else to the middle.
     * @param {number} index With -1 the place stays, as far as there are rows.
     */
    reveal(index) {
        this.followScrollBar();
        const { offset, height } = this;
        const top = index * ROW_HEIGHT;
        const nearest = index < 0 ? offset : Math.min(top, Math.max(offset, top + ROW_HEIGHT - height));
        this.moveTo(Math.abs(nearest - offset) > height ? top - height / 2 : nearest);
    }
}
