// The top-down and bottom-up trees. Their params are `open` (the unfolded paths; without it, the hot path),
// `node` (the selected path, which is always in sight), `sort`, `reverse` and `search`.

import { searchBox } from "./controls.js";
import { h } from "./dom.js";
import { count, percent } from "./format.js";
import { Grid } from "./grid.js";
import { AskError, NO_RESULT } from "./source.js";
import { treeColumns, treeOrder } from "./tree_columns.js";
import {
    adopt,
    findPooled,
    firstPaths,
    hotPath,
    listRows,
    packPaths,
    pathsAbove,
    readTree,
    searchNodes,
    takeFromPool,
    unpackPaths,
} from "./tree_model.js";

/** @import { TreeAnswer, TreeNode, TreeSearch } from "./tree_model.js" */
/** @import { App, Params, ViewKind } from "./types.js" */

/** @typedef {{scope: string, answer: TreeAnswer, root: TreeNode, picked: number}} Tree */

/** How many times as many are listed after a pool is unfolded. */
const MORE_CHILDREN = 4;

const KEYS = [
    ["→ ←", "Unfold, or fold"],
    ["*", "Unfold the hot path"],
    ["-", "Fold everything"],
    ["/", "Search"],
    ["n N", "The next match, or the one before"],
    ["Enter", "Annotate"],
];

class TreeView {
    #app;
    #isBottomUp;
    #grid;
    #searchBox;
    #status = h("span", { class: "tree-status", role: "status" });
    #note = h("span", { class: "tree-note" });
    /** @type {Tree | undefined} */
    #tree;
    /** @type {(TreeSearch & {text: string}) | undefined} */
    #found;
    /** @type {Set<string>} */
    #open = new Set();
    #sortedBy = "";

    /**
     * @param {HTMLElement} root
     * @param {App} app
     * @param {boolean} isBottomUp
     */
    constructor(root, app, isBottomUp) {
        this.#app = app;
        this.#isBottomUp = isBottomUp;
        this.#searchBox = searchBox(
            "Search functions",
            (text) => this.#set(text ? { search: text, node: null } : { search: null }),
            (event) => this.#stepToMatch(event.shiftKey ? -1 : 1),
        );
        root.append(
            h(
                "div",
                { class: "toolbar" },
                h("button", { onclick: () => this.#unfoldHotPath(), title: "Key: *" }, "Hot path"),
                h("button", { onclick: () => this.#foldAll(), title: "Key: -" }, "Fold all"),
                this.#note,
                h("span", { class: "spacer" }),
                this.#status,
                this.#searchBox.element,
            ),
        );
        this.#grid = this.#makeGrid(root);
    }

    /**
     * @param {HTMLElement} root
     * @returns {Grid<TreeNode>}
     */
    #makeGrid(root) {
        const app = this.#app;
        return new Grid(root, {
            label: this.#isBottomUp ? "Bottom-up tree" : "Top-down tree",
            empty: "No samples",
            columns: [],
            keyOf: (/** @type {TreeNode} */ node) => node.path,
            depthOf: (node) => node.depth - 1,
            foldOf: ({ children, path, pooled }) => {
                if (pooled) return app.isOffline ? null : "closed";
                return children?.length === 0 ? null : this.#open.has(path) ? "open" : "closed";
            },
            onSelect: ({ path }) => this.#set({ node: path, open: packPaths(this.#open) }),
            onToggle: (node) => this.#toggle(node),
            onOpen: (node) => (node.fn ? app.openFunction("annotate", node.fn) : this.#toggle(node)),
            onMenu: ({ fn }, x, y) => fn && app.functionMenu(fn, x, y),
            onKey: (event, { fn }) => this.#useKey(event.key) || (fn && app.functionKey(event, fn)),
            onSort: (sort) =>
                this.#set({ sort, reverse: sort === this.#sortedBy && !app.state.params.reverse }),
        });
    }

    /** @param {Parameters<App["setParams"]>[0]} params */
    #set(params) {
        this.#app.setParams(params, { replace: true });
    }

    /** @param {string} key */
    #useKey(key) {
        if (key === "*") this.#unfoldHotPath();
        else if (key === "-") this.#foldAll();
        else if (key === "n" || key === "N") this.#stepToMatch(key === "n" ? 1 : -1);
        else return false;
        return true;
    }

    /** @param {TreeNode} node */
    async #toggle({ path, pooled, parent }) {
        if (pooled) return parent && !this.#app.isOffline && this.#listMore(parent);
        if (!this.#open.delete(path)) this.#open.add(path);
        this.#set({ node: path, open: packPaths(this.#open) });
    }

    /** @param {TreeNode} parent */
    async #listMore(parent) {
        const tree = this.#tree;
        const listed = new Set(parent.children?.map(({ path }) => path));
        await this.#app.track(this.#fetchChildren(parent, undefined, MORE_CHILDREN * listed.size));
        const next = parent.children?.find(({ path }) => !listed.has(path));
        if (tree === this.#tree) this.#set({ node: next?.path, open: packPaths(this.#open) });
    }

    #foldAll() {
        const path = this.#grid.selected?.path;
        this.#set({ open: packPaths(new Set()), node: path && (pathsAbove(path)[0] ?? path) });
    }

    async #unfoldHotPath() {
        const tree = this.#tree;
        const top = this.#grid.selected ?? tree?.root;
        if (!tree || !top || top.pooled) return;
        // What came with an ancestor goes only as deep as that ancestor's hot path could.
        if (top.fn && !this.#app.isOffline) await this.#app.track(this.#fetchChildren(top));
        if (tree !== this.#tree) return;
        const paths = hotPath(top, tree.picked, this.#isBottomUp).map(({ path }) => path);
        this.#set({ open: packPaths(new Set([...this.#open, ...paths])), node: paths.at(-1) });
    }

    /** @param {number} step */
    #stepToMatch(step) {
        const paths = this.#found?.paths ?? [];
        const at = paths.indexOf(this.#grid.selected?.path ?? "");
        if (paths.length) this.#set({ node: paths.at(at < 0 ? 0 : (at + step) % paths.length) });
    }

    /**
     * @param {string} name
     * @param {Params} params
     * @param {AbortSignal} [signal]
     */
    #ask(name, params, signal) {
        return this.#app.ask(name, { "bottom-up": this.#isBottomUp, ...params }, signal);
    }

    /**
     * @param {TreeNode} node
     * @param {AbortSignal} [signal]
     * @param {number} [most]
     */
    async #fetchChildren(node, signal, most) {
        const answer = await this.#ask("tree", { path: node.path, most }, signal);
        adopt(node, readTree(answer, node.path).children ?? []);
    }

    /**
     * Fetches the first node on the way to `path` that is in a pool.
     * @param {TreeNode} root
     * @param {string | undefined} path
     * @param {AbortSignal} signal
     * @returns Whether there was one.
     */
    async #fetchPooled(root, path, signal) {
        const place = path && !this.#app.isOffline && findPooled(root, path);
        if (!place) return false;
        try {
            takeFromPool(place, readTree(await this.#ask("tree", { path: place.path }, signal), place.path));
            return true;
        } catch (error) {
            // A filter may have removed it.
            if (error instanceof AskError && error.status === NO_RESULT) return false;
            throw error;
        }
    }

    /** @param {AbortSignal} signal */
    async #fetchTree(signal) {
        const { event, zooms } = this.#app.state;
        const scope = JSON.stringify([event, zooms]);
        if (this.#tree?.scope === scope) return this.#tree;
        this.#tree = this.#found = undefined;
        /** @type {TreeAnswer} */
        const answer = await this.#ask("tree", {}, signal);
        const picked = answer.columns.findIndex((column) => column.event === event);
        return (this.#tree = { scope, answer, root: readTree(answer, ""), picked: Math.max(0, picked) });
    }

    /**
     * @param {Tree} tree
     * @param {string} text
     * @param {AbortSignal} signal
     */
    async #search({ root, picked }, text, signal) {
        if (!text) this.#found = undefined;
        else if (text !== this.#found?.text) {
            const found = this.#app.isOffline
                ? searchNodes(root, text, picked)
                : await this.#ask("tree-search", { text }, signal);
            this.#found = { ...found, text };
        }
    }

    /**
     * @param {Tree} tree
     * @param {string | undefined} selected
     */
    #showMatches({ answer, picked }, selected) {
        const found = this.#found;
        const place = (found?.paths.indexOf(selected ?? "") ?? -1) + 1;
        const share = percent(found?.cost[1] ?? 0, answer.columns[picked].base[1]);
        if (!found) this.#status.textContent = "";
        else if (!found.count) this.#status.textContent = answer.least ? "No match in this file" : "No match";
        else
            this.#status.textContent =
                `${answer.least ? "At least " : ""}${share} matched · ${place ? `${place} of ` : ""}` +
                `${count(found.count)} ${found.count === 1 ? "place" : "places"}`;
    }

    /** @param {AbortSignal} signal */
    async update(signal) {
        const { params, event } = this.#app.state;
        this.#searchBox.set(params.search ?? "");
        const tree = await this.#fetchTree(signal);
        await this.#search(tree, params.search, signal);
        signal.throwIfAborted();

        const selected = params.node ?? this.#found?.paths[0];
        const unfolded = params.open
            ? unpackPaths(params.open)
            : firstPaths(tree.root, tree.picked, this.#isBottomUp);
        const open = new Set([...unfolded, ...(selected ? pathsAbove(selected) : [])]);
        const columns = treeColumns(this.#app, tree.answer);
        const sorted =
            columns.find(({ id }) => id === params.sort) ??
            columns.find(({ id }) => id === `total:${event}`) ??
            columns[1];
        const { descending, compare } = treeOrder(sorted, Boolean(params.reverse), tree.picked);
        let rows, due;
        do {
            rows = listRows(tree.root, open, compare);
            due = rows.filter(({ children, path }) => !children && open.has(path));
            await Promise.all(due.map((node) => this.#fetchChildren(node, signal)));
        } while (due.length || (await this.#fetchPooled(tree.root, selected, signal)));
        signal.throwIfAborted();

        this.#open = open;
        this.#sortedBy = sorted.id;
        this.#grid.setColumns(columns);
        this.#grid.setSort(sorted.id, descending);
        this.#grid.setRows(rows);
        if (!this.#grid.select(selected ?? null)) this.#grid.selectIndex(rows.length ? 0 : -1);
        this.#showMatches(tree, selected);
        this.#note.textContent = this.#app.event.hasStacks
            ? `Under each function are ${this.#isBottomUp ? "its callers" : "those that it calls"}`
            : `${this.#app.event.name} was recorded without call stacks; use perf record -g`;
    }
}

/** @type {(id: string, title: string) => ViewKind} */
const treeKind = (id, title) => ({
    id,
    title,
    offline: true,
    keys: KEYS,
    create: (root, app) => new TreeView(root, app, id === "bottom-up"),
});

export const TREE_VIEWS = [treeKind("top-down", "Top-down"), treeKind("bottom-up", "Bottom-up")];
