"""A first reduction, of layers whose groups are known."""

from dataclasses import replace
from itertools import groupby

from daskmux.analyses.reduction.reduce import reduce, summarize
from daskmux.analyses.reduction.synthetic import planted_multiplex
from daskmux.analyses.summary import Summary, Table
from daskmux.kernels import trees


def run_demo(*, noise: float, seed: int, progress: bool) -> Summary:
    """The reduction's summary, with what was found set beside what was planted."""
    net = planted_multiplex(noise=noise, seed=seed)
    result = reduce(net, progress=progress)
    summary = summarize(result)
    planted = [list(group) for _, group in groupby(map(str, net.layers), key=lambda name: name[0])]
    branches = trees.branches(result["linkage"].values)
    found = {
        "the tree": [sorted(result["layer"].values[branch]) for branch in branches],
        "the silhouette cut": [g["layers"] for g in summary.values["best_silhouette"]["groups"]],
        "the cut by q": [g["layers"] for g in summary.values["groups"]],
    }
    held = {place: [group in groups for group in planted] for place, groups in found.items()}
    rows = [
        [" ".join(group), *("yes" if marks[index] else "no" for marks in held.values())]
        for index, group in enumerate(planted)
    ]
    story = [
        f"Planted: {len(planted)} groups of {len(planted[0])} similar layers over {len(net.nodes)} "
        f"nodes. Each layer is its group's graph with {noise:.0%} of the edges moved.",
        "Planted groups found: "
        + ", ".join(f"{sum(marks)} in {place}" for place, marks in held.items())
        + ".",
    ]
    if all(held["the tree"]) and not all(held["the cut by q"]):
        story.append(
            "q tends to miss noisy copies, since adding them up raises their entropy. So look at "
            "the tree and the silhouette too."
        )
    comparison = Table("Planted and found", ["planted", *(f"in {place}" for place in held)], rows)
    return replace(
        summary,
        findings=[*story, *summary.findings],
        tables=[comparison, *summary.tables],
        values={**summary.values, "planted": planted, "planted_found_in": held},
    )
