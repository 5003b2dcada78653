// Brings the flame graph of `export --format svg` to life; src/export/svg.c draws it. An SVG file cannot
// have modules, so this is a plain script.

"use strict";

(() => {
    const LEAST_LABELLED_WIDTH = 16;
    const root = document.documentElement;
    const graph = /** @type {SVGElement} */ (document.querySelector("#boxes"));

    // A box comes after its parent, and the first is its own.
    const boxes = [...graph.querySelectorAll("svg")].map((node) => {
        const title = node.firstElementChild?.textContent ?? "";
        return {
            node,
            title,
            label: /** @type {Element} */ (node.lastElementChild),
            name: title.slice(0, title.lastIndexOf(" (")),
            parent: Number(node.dataset.parent),
            start: Number(node.dataset.start),
            cost: Number(node.dataset.cost),
        };
    });
    const indexes = new Map(boxes.map((box, index) => [/** @type {Element} */ (box.node), index]));
    let focus = 0;

    /**
     * @param {Element} parent
     * @param {string} tag
     * @param {Record<string, string>} properties
     */
    function add(parent, tag, properties) {
        const element = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
        Object.assign(element, properties);
        return parent.appendChild(element);
    }

    const bar = root.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "foreignObject"));
    bar.setAttribute("width", "100%");
    bar.setAttribute("height", boxes[0].node.getAttribute("y") ?? "");
    const controls = add(bar, "div", { id: "controls" });
    const matched = add(controls, "span", { id: "matched" });
    const search = /** @type {HTMLInputElement} */ (
        add(controls, "input", { type: "search", placeholder: "Search ( / )" })
    );
    const reset = add(controls, "button", { textContent: "Reset zoom" });
    const status = add(bar, "div", { id: "status" });

    /** @param {number} index */
    function zoom(index) {
        focus = index;
        reset.toggleAttribute("disabled", !focus);
        const { start, cost } = boxes[focus];
        const callers = new Set();
        for (let at = focus; at; at = boxes[at].parent) callers.add(boxes[at].parent);
        const inside = new Set([focus]);
        const pixels = root.clientWidth;
        boxes.forEach((box, at) => {
            if (inside.has(box.parent)) inside.add(at);
            const isShown = inside.has(at) || callers.has(at);
            box.node.classList.toggle("caller", callers.has(at));
            box.node.classList.toggle("outside", !isShown);
            if (!isShown) return;
            const width = at > focus ? box.cost / (cost || 1) : 1;
            box.node.setAttribute("x", `${at > focus ? (100 * (box.start - start)) / (cost || 1) : 0}%`);
            box.node.setAttribute("width", `${100 * width}%`);
            box.label.textContent = width * pixels >= LEAST_LABELLED_WIDTH ? box.name : "";
        });
    }

    // A sample counts once, however many of its frames match.
    function mark() {
        const wanted = search.value.toLowerCase();
        const counted = new Set();
        let cost = 0;
        boxes.forEach((box, at) => {
            const matches = at > 0 && wanted !== "" && box.name.toLowerCase().includes(wanted);
            box.node.classList.toggle("match", matches);
            if (matches && !counted.has(box.parent)) cost += box.cost;
            if (matches || counted.has(box.parent)) counted.add(at);
        });
        const share = ((100 * cost) / (boxes[0].cost || 1)).toFixed(2);
        const bound = graph.dataset.pruned === "true" ? "at least " : "";
        matched.textContent = wanted ? `Matched: ${bound}${share}% of all` : "";
    }

    /** @param {Event} event */
    function indexAt(event) {
        return indexes.get(/** @type {Element} */ (event.target).closest("svg") ?? root) ?? 0;
    }

    graph.addEventListener("click", (event) => zoom(indexAt(event)));
    graph.addEventListener("mouseover", (event) => (status.textContent = boxes[indexAt(event)].title));
    graph.addEventListener("mouseout", () => (status.textContent = ""));
    reset.addEventListener("click", () => zoom(0));
    search.addEventListener("input", mark);
    addEventListener("resize", () => zoom(focus));
    addEventListener("keydown", (event) => {
        if (event.key === "Escape") {
            search.value = "";
            mark();
            zoom(0);
        } else if (event.key === "/" && event.target !== search) {
            event.preventDefault();
            search.focus();
        }
    });
    root.classList.add("live");
    root.setAttribute("width", "100%");
    zoom(0);
})();
