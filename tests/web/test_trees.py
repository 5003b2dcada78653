"""The top-down and bottom-up trees."""

from collections import Counter

import pytest
from selenium.webdriver import Keys

from support.scenes import PID, busy_machine, one_process, recording_of, with_stacks

STACKS = {"main;alpha;beta": 50, "main;alpha": 10, "main;beta;gamma;alpha": 2, "main;gamma": 30, "main": 8}
FOLDED = 1


def read_tree(server, path="", names=(), **parameters):
    """{(name, ...): [total, self, total, self, ...]}, unfolding all that comes folded."""
    reply, nodes, way = server.get("api/tree", path=path, **parameters), {}, [(path, names)]
    for level, mark, function, fold, *costs in reply["nodes"][1:]:
        name = reply["functions"][function]["name"] if mark else function
        way[level:] = [(way[level - 1][0] + mark, (*way[level - 1][1], name))]
        nodes[way[level][1]] = costs
        if fold == FOLDED:
            nodes |= read_tree(server, *way[level], **parameters)
    return nodes


def two_events(program):
    recording = recording_of(program, "cycles", "page-faults")
    main = [program.at("main", 8)]
    recording.sample(PID, program.at("alpha", 8), callers=main, period=300)
    recording.sample(PID, program.at("beta", 8), callers=main, period=100)
    recording.sample(PID, program.at("beta", 8), callers=main, period=1, event=1)
    recording.sample(PID, program.at("gamma", 8), callers=main, period=9, event=1)
    return recording


def column(page, name):
    return [row[name] for row in page.rows()]


def selected(page):
    return page.text(".grid-row[aria-selected=true] [data-column=function]")


@pytest.mark.parametrize("is_bottom_up", [0, 1])
def test_every_node_has_the_cost_of_the_folded_stacks_through_it(hotlens, web, abc, is_bottom_up):
    recording = hotlens.path_of(busy_machine(abc, 300)[0])
    totals, selves = Counter(), Counter()
    for stack, period in hotlens.folded(recording, "--period").items():
        names = tuple(stack.split(";")[1:])[:: -1 if is_bottom_up else 1]
        totals.update({names[: depth + 1]: period for depth in range(len(names))})
        selves[names[:1] if is_bottom_up else names] += period
    nodes = read_tree(web("-i", recording), **{"bottom-up": is_bottom_up})
    assert {names: (total[1], own[1]) for names, (total, own) in nodes.items()} == {
        names: (total, selves[names]) for names, total in totals.items()
    }


def test_a_node_that_only_one_event_has_appears_whichever_is_picked(web, abc):
    server, nothing = web("-i", two_events(abc)), [0, 0]
    for event in (0, 1):
        assert read_tree(server, event=event) == {
            ("main",): [[2, 400], nothing, [2, 10], nothing],
            ("main", "alpha"): [[1, 300], [1, 300], nothing, nothing],
            ("main", "beta"): [[1, 100], [1, 100], [1, 1], [1, 1]],
            ("main", "gamma"): [nothing, nothing, [1, 9], [1, 9]],
        }


def test_small_nodes_are_pooled_with_their_whole_cost(web, abc):
    nodes = read_tree(web("-i", with_stacks(abc, STACKS)), least=400_000)
    assert {names: total[0] for names, (total, _) in nodes.items()} == {
        ("main",): 100,
        ("main", "alpha"): 60,
        ("main", "alpha", "beta"): 50,
        ("main", -2): 32,
    }


def test_a_path_holds_under_filters_until_they_leave_no_such_stack(web, abc):
    server = web("-i", with_stacks(abc, STACKS))
    found = server.get("api/tree-search", text="ALPH")
    assert (found["cost"][0], found["count"]) == (62, 2)
    hot, cold = found["paths"]
    assert server.get("api/tree", path=hot, z="no-function:beta")["nodes"][0][4][0] == 10
    assert "no sample" in server.get("api/tree", 422, path=cold, z="no-function:beta")["error"]
    for path in ("12", "1234567g", hot + "1"):
        assert "hexadecimal" in server.get("api/tree", 400, path=path)["error"]


def test_a_very_deep_stack_is_a_whole_path(web, abc):
    nodes = web("-i", with_stacks(abc, {";".join(["alpha", "beta"] * 1000): 1})).get("api/tree")["nodes"]
    assert [node[0] for node in nodes] == list(range(2001))


def test_the_tree_unfolds_sorts_and_searches_and_the_url_keeps_it(web, page, abc):
    tree = page(web("-i", with_stacks(abc, STACKS)), "view=top-down")
    assert [(row["function"], row["total:0"], row["self:0"], row["library"]) for row in tree.rows()] == [
        ("main", "100.00%", "8.00%", "abc"),
        ("alpha", "60.00%", "10.00%", "abc"),
        ("beta", "50.00%", "50.00%", "abc"),
        ("gamma", "30.00%", "30.00%", "abc"),
        ("beta", "2.00%", "", "abc"),
    ]
    tree.press(Keys.END, "*")
    assert column(tree, "function")[-3:] == ["beta", "gamma", "alpha"]
    tree.click("[role=columnheader]", "Self")
    expected = ["main", "gamma", "alpha", "beta", "beta", "gamma", "alpha"]
    assert column(tree, "function") == expected
    assert (column(tree.reload(), "function"), selected(tree)) == (expected, "alpha")
    tree.press("x")
    assert column(tree, "total:0") == ["100.00%", "78.95%"]
    assert (column(tree.back(), "function"), selected(tree)) == (expected, "alpha")

    assert column(tree.press("-"), "function") == ["main"]
    tree.press("/", "gam")
    assert tree.text(".tree-status") == "32.00% matched · 1 of 2 places"
    tree.press(Keys.ENTER)
    assert tree.text(".grid-row[aria-selected=true] [data-column='total:0']") == "2.00%"


def test_the_bottom_up_tree_shows_each_event_as_report_does(hotlens, web, page, abc):
    recording = hotlens.path_of(two_events(abc))
    tree = page(web("-i", recording), "view=bottom-up&event=1")
    assert column(tree, "function") == ["gamma", "main", "beta", "alpha"]
    for event, rows in enumerate(hotlens.tables(recording, "--no-children", "-s", "symbol").values()):
        shown = {row["function"]: row[f"self:{event}"] for row in tree.rows() if row[f"self:{event}"]}
        assert shown == {row.symbol: f"{row['Overhead']:.2f}%" for row in rows}


def test_a_crowd_of_children_is_pooled_until_it_is_searched_or_unfolded(web, page):
    recording = one_process()
    for index in range(600):
        recording.mmap(PID, 0x10000 * (index + 1), 0x1000, f"/missing/lib{index}.so")
        recording.sample(PID, 0x10000 * (index + 1), callers=[], period=1 if index >= 500 else 1000 - index)
    total = sum(range(501, 1001)) + 100
    tree = page(web("-i", recording), "view=bottom-up&search=lib599")
    assert selected(tree) == "[lib599.so]"
    last = tree.press(Keys.END).rows()[-1]
    assert (last["function"], last["total:0"]) == ("99 smaller functions", f"{99 / total:.2%}")
    assert tree.press(Keys.RIGHT).find(".grid").get_attribute("aria-rowcount") == "601"
