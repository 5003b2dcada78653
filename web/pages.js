// Rows that a route gives a page at a time (`first` and `count`), shown in a grid.

/** @import { Grid } from "./grid.js" */
/** @import { App, Params } from "./types.js" */

const PAGE = 200;
const MOST_PAGES = 50;

/** @template Row */
class Pages {
    length = 0;
    /** @type {Map<number, Row[]>} */
    #pages = new Map();
    /** @type {Promise<unknown>} */
    #fetching = Promise.resolve();
    #wanted = { first: 0, count: 0 };

    /**
     * @param {App} app
     * @param {string} route
     * @param {Params} params
     */
    constructor(app, route, params) {
        this.app = app;
        this.route = route;
        this.params = params;
    }

    /** @param {number} index */
    at(index) {
        return this.#pages.get(Math.floor(index / PAGE))?.[index % PAGE];
    }

    /**
     * @param {number} page
     * @param {Params} [more]
     * @param {AbortSignal} [signal]
     */
    async fetch(page, more, signal) {
        const params = { ...this.params, ...more, first: page * PAGE, count: PAGE };
        const answer = await this.app.ask(this.route, params, signal);
        this.length = answer.count;
        this.#pages.set(page, answer.rows);
        return answer;
    }

    /**
     * Fetches go one after another, so what a scroll bar has been dragged past is never asked for.
     * @param {number} first
     * @param {number} count
     */
    need(first, count) {
        this.#wanted = { first, count };
        const fetchWanted = () => this.#fetchRows(this.#wanted);
        this.#fetching = this.#fetching.then(fetchWanted, fetchWanted);
        return this.app.track(this.#fetching);
    }

    /** @param {{first: number, count: number}} rows */
    async #fetchRows({ first, count }) {
        if (this.#pages.size > MOST_PAGES) this.#pages = new Map([...this.#pages].slice(-MOST_PAGES / 2));
        for (
            let page = Math.floor(first / PAGE);
            page * PAGE < Math.min(first + count, this.length);
            page++
        ) {
            if (!this.#pages.has(page)) await this.fetch(page);
        }
    }
}

/**
 * Gives a function that shows the rows for some parameters, and selects the one that the answer has as `found`
 * for those in `find`. Where only the selection has changed, and the grid has it already, nothing is asked.
 * @template Row
 * @param {App} app
 * @param {string} route
 * @param {Grid<Row>} grid
 * @param {(answer: any) => void} [prepare] Called once the grid has the new rows, to fit its columns to them.
 * @returns {(params: Params, find: Params, isSelected: boolean, signal: AbortSignal) => Promise<void>}
 */
export function pagesIn(app, route, grid, prepare) {
    let shown = "";
    return async (params, find, isSelected, signal) => {
        const all = { event: app.state.event, z: app.state.zooms, ...params };
        if (isSelected && JSON.stringify(all) === shown) return;
        /** @type {Pages<Row>} */
        const pages = new Pages(app, route, all);
        const answer = await pages.fetch(Math.floor(grid.visible.first / PAGE), find, signal);
        if (answer.found !== undefined) await pages.need(answer.found, 1);
        signal.throwIfAborted();
        shown = JSON.stringify(all);
        grid.select(null);
        grid.setRows(pages);
        prepare?.(answer);
        if (answer.found === undefined) grid.scrollTo(0);
        else grid.selectIndex(answer.found);
    };
}
