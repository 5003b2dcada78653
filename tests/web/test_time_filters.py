"""The page's time filters add rows up from samples in time order; the command line's go by a column."""

import random
from collections import Counter
from typing import NamedTuple

import pytest

from support.scenes import PID, recording_of

START, STEP, STEPS = 5_000_000_000, 1000, 200
FUNCTIONS = ("main", "alpha", "beta", "gamma")


class Sample(NamedTuple):
    step: int
    tid: int
    stack: tuple
    period: int


@pytest.fixture(scope="module")
def scene(abc, tmp_path_factory):
    """Large enough for several threads, out of order, and with many samples at each time."""
    choose = random.Random(3)
    recording = recording_of(abc, comm="app")
    places = {(name, offset): abc.at(name, offset) for name in FUNCTIONS for offset in (4, 8)}
    samples = []
    for step in choose.sample(list(range(STEPS)) * 8, STEPS * 8):
        stack = tuple(choose.choices(FUNCTIONS, k=choose.randint(1, 3)))
        sample = Sample(step, PID + choose.randrange(3), stack, choose.randint(1, 999))
        leaf, *callers = (places[name, choose.choice((4, 8))] for name in reversed(stack))
        more = {"period": sample.period, "time": START + step * STEP, "raw": bytes(4092)}
        recording.sample(PID, leaf, tid=sample.tid, callers=callers, **more)
        samples.append(sample)
    return recording.write(tmp_path_factory.mktemp("times") / "perf.data"), samples


def own_costs(flame):
    stacks, costs = [()], {}
    for parent, function, _, own, *_ in flame["boxes"][1:]:
        stacks.append((*stacks[parent], flame["functions"][function]["name"]))
        if own[0]:
            costs[stacks[-1]] = tuple(own)
    return costs


def add_up(samples):
    counts, periods = Counter(sample.stack for sample in samples), Counter()
    for sample in samples:
        periods[sample.stack] += sample.period
    return {stack: (count, periods[stack]) for stack, count in counts.items()}


def flame_of(server, *zooms):
    return own_costs(server.get("api/flame?width=100000" + "".join(f"&z={zoom}" for zoom in zooms)))


def costly(costs):
    """What a flame graph of that width must show."""
    least = sum(period for _, period in costs.values()) / 100000
    return {stack: cost for stack, cost in costs.items() if cost[1] >= least}


@pytest.mark.parametrize("jobs", ["1", "4"])
def test_a_time_filter_leaves_the_samples_in_its_range(hotlens, web, scene, jobs):
    path, samples = scene
    server = web("-i", path, "--jobs", jobs)
    for first, end in [(0, 1), (20, 50), (10, 190), (199, 500), (0, 200)]:
        inside = [sample for sample in samples if first <= sample.step < end]
        zoom = f"time:{first * STEP}-{end * STEP}"
        assert costly(flame_of(server, zoom)) == costly(add_up(inside))
        printed = hotlens.samples(path, "symbol", "--time", f"{first}us,{end - 0.5}us", "--jobs", jobs)
        assert printed == Counter(sample.stack[-1] for sample in inside)

        fewer = [sample for sample in inside if sample.tid == PID + 1 and "beta" not in sample.stack]
        if fewer:
            shown = flame_of(server, zoom, f"thread:{PID + 1}", "no-function:beta")
            assert costly(shown) == costly(add_up(fewer))


def test_ranges_that_overlap_count_a_sample_once(web, scene):
    path, samples = scene
    server = web("-i", path, "--time", "100us,190us 5us,20us 10us,30us 30us,40us")
    inside = [sample for sample in samples if 5 <= sample.step <= 40 or 100 <= sample.step <= 190]
    assert costly(flame_of(server)) == costly(add_up(inside))
    narrower = [sample for sample in inside if 35 <= sample.step < 110]
    assert costly(flame_of(server, f"time:{35 * STEP}-{110 * STEP}")) == costly(add_up(narrower))


def test_functions_under_a_filter_have_the_totals_of_the_samples_left(web, scene):
    path, samples = scene
    server = web("-i", path)
    for first, end, tid in [(20, 50, PID), (0, 200, PID + 2), (199, 200, PID + 1)]:
        left = [sample for sample in samples if first <= sample.step < end and sample.tid == tid]
        reply = server.get(f"api/functions?z=time:{first * STEP}-{end * STEP}&z=thread:{tid}")
        expected = Counter(name for sample in left for name in set(sample.stack))
        assert {row["function"]["name"]: row["total"][0] for row in reply["rows"]} == expected
