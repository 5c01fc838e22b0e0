"""A first reduction, of layers whose groups are known."""

from dataclasses import replace
from itertools import groupby

from daskmux.analyses.reduction.reduce import reduce, summarize
from daskmux.analyses.reduction.synthetic import planted_multiplex
from daskmux.analyses.summary import Summary


def run_demo(*, noise: float, seed: int, progress: bool) -> Summary:
    """The reduction's summary, with what was found set beside what was planted."""
    net = planted_multiplex(noise=noise, seed=seed)
    summary = summarize(reduce(net, progress=progress))
    planted = [list(group) for _, group in groupby(map(str, net.layers), key=lambda name: name[0])]
    redundant = [group["layers"] for group in summary.values["redundant_groups"]]
    found = [group in redundant for group in planted]
    story = (
        f"Found {sum(found)} of the {len(planted)} planted groups. Each is {len(planted[0])} "
        f"copies of a graph of {len(net.nodes)} nodes, with {noise:.0%} of their edges moved."
    )
    return replace(
        summary,
        findings=[story, *summary.findings],
        values={**summary.values, "planted": planted, "found": found},
    )
