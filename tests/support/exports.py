"""What the tests of several export formats share."""

import re

from support.scenes import PID, recording_of

# The tests count on its line numbers.
NESTED = """volatile int sink;
static inline __attribute__((always_inline)) void inner(void) {
#line 70 "inner.h"
    sink = 0x1234;
}
#line 10 "prog.c"
void leaf(void) { inner(); }
int main(void) {
    leaf();
    leaf();
}
"""

FILTERS = [
    (),
    ("--comms", "job0,job3"),
    ("--focus", "alpha", "--hide-frames", "beta"),
    ("--time", "20%-60%", "--collapse-recursion"),
]


def nested_recording(program, *events):
    """Of NESTED: 3 and 2 samples of period 10 at the store, through main's two calls. Also gives the
    store's own address."""
    (store,) = (each.address for each in program.instructions("leaf") if "0x1234" in each.text)
    recording = recording_of(program, *events)
    for count, caller in zip((3, 2), program.returns("main"), strict=True):
        recording.sample(PID, program.bias + store, callers=[caller], period=10, count=count)
    return recording, store


def reported(hotlens, data, *filters):
    """Each function's (self samples, self period, share of Children) as `report` has them."""
    options = ("--children", "-s", "symbol", "--show-total-period", "--percentage", "relative", *filters)
    return {
        row.symbol: (row["Samples"], row["Period"], row["Children"]) for row in hotlens.report(data, *options)
    }


def formats(hotlens):
    return re.findall(r"^  ([a-z]+)  +\S", hotlens("export", "--help").stdout, re.MULTILINE)
