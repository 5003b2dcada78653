"""Stacks of hundreds of frames, which part from each other at every depth."""

import json
import random
from collections import Counter

import pytest

from support.scenes import with_stacks

FUNCTIONS = ("alpha", "beta", "gamma")


@pytest.fixture(scope="module")
def stacks():
    """Each keeps the callers of an earlier one, many of them up to a round number of frames."""
    choose = random.Random(1)
    made = [("main", *choose.choices(FUNCTIONS, k=299))]
    for kept in (63, 64, 65, 127, 128, 129, 192, 256, *choose.sample(range(1, 300), 12)):
        callers = choose.choice([stack for stack in made if len(stack) >= kept])[:kept]
        made += [callers, callers + tuple(choose.choices(FUNCTIONS, k=choose.choice((1, 64, 100))))]
        made.append(("main", "beta", *callers[1:]))
    choose.shuffle(made)
    return {stack: choose.randrange(1, 4) for stack in made}


@pytest.fixture
def recording(abc, stacks):
    return with_stacks(abc, {";".join(stack): count for stack, count in stacks.items()})


def test_folded_stacks_are_whole_and_in_order(hotlens, recording, stacks):
    lines = hotlens("export", "--format", "folded", "-i", recording).stdout.splitlines()
    assert lines == [f"app;{';'.join(stack)} {count}" for stack, count in sorted(stacks.items())]


@pytest.mark.parametrize("order", ["caller", "callee"])
@pytest.mark.parametrize("threshold", [0, 10.1])
def test_a_graph_has_each_branch_that_reaches_the_threshold(hotlens, recording, stacks, order, threshold):
    text = hotlens("report", "-i", recording, "--format", "json", "-g", f"graph,{threshold},{order}").stdout
    rows = json.loads(text)["tables"][0]["rows"]
    assert {row["symbol"] for row in rows} == {"main", *FUNCTIONS}
    least = int(sum(stacks.values()) * threshold / 100)
    for row in rows:
        expected = Counter()
        for stack, count in stacks.items():
            frames = stack if order == "caller" else stack[::-1]
            if row["symbol"] in frames:
                start = 0 if row["symbol"] == stack[-1] else frames.index(row["symbol"])
                for end in range(start, len(frames)):
                    expected[frames[start : end + 1]] += count
        ways, found = {-1: ()}, {}
        for index, node in enumerate(row["call_graph"]):
            ways[index] = (*ways[node["parent"]], node["name"])
            found[ways[index]] = node["samples"]
        assert found == {way: count for way, count in expected.items() if count >= least}
