"""Judging the stacks of a real recording, whose counts vary from run to run."""

import re


def share(folded, pattern, among=""):
    """The part of the stacks that match `among` which also match `pattern`, by cost."""
    chosen = {stack: cost for stack, cost in folded.items() if re.search(among, stack)}
    assert chosen, f"no stack matches {among}: {list(folded)[:10]}"
    return sum(cost for stack, cost in chosen.items() if re.search(pattern, stack)) / sum(chosen.values())
