"""What a job of attacks found, in plain words."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses.means import STATISTICS, interval_text
from daskmux.analyses.models import model_class
from daskmux.analyses.results import parameters_of
from daskmux.analyses.robustness.methods import citations, method, removed, values_taken
from daskmux.analyses.robustness.orders import WORST
from daskmux.analyses.robustness.scaling import EXTRAPOLATED
from daskmux.analyses.summary import Summary, Table
from daskmux.analyses.sweeps import as_text, by_point
from daskmux.network.labels import counted, listed
from daskmux.network.reciprocity import HIGH_RECIPROCITY

TERMS = {
    "p": "The fraction of the nodes, or of the edges, that the attack has not yet removed.",
    "giant component": "A connected set of more than √N of the N nodes.",
    "pc": "The smallest fraction kept at which a giant component is left. Higher is more fragile.",
    "pc_peak": "The fraction kept at which the second largest component is largest, which marks a "
    "gradual collapse.",
    "pc_jump": "The fraction kept just before the single removal that costs most. It marks an "
    "abrupt collapse too.",
    "jump": "The share of the nodes that this one removal costs.",
    "delta_n": "How many removals take the largest component from 40% of its intact size down to "
    "that size's square root. 1 is as abrupt as can be.",
    "area": "The largest component's share of the nodes, averaged over the whole attack. Higher is "
    "more robust.",
}
_MEASURES = ("pc", "pc_peak", "area")
_OF_ABRUPTNESS = ("pc_jump", "jump", "delta_n")
_COUNTS = {
    "n_no_giant": "runs without giant",
    "pc_peak_skipped": "without peak",
    "pc_skipped": "without collapse",
}


def summarize(result: xr.Dataset) -> Summary:
    """Where the network collapses, and what moves that point."""
    runs, points = parameters_of(result)["runs"], averages(result)
    swept = [str(dim) for dim in result["pc_mean"].dims]
    known = [point["pc_mean"] for point in points if not np.isnan(point["pc_mean"])]
    if not known:
        found = f"a giant component outlasts the attack in {counted(result['pc'].size, 'run')}"
    elif swept:
        found = (
            f"pc is {min(known):.3f} to {max(known):.3f} over {counted(len(points), 'point')} of "
            f"{counted(runs, 'run')} each"
        )
    else:
        found = f"pc = {interval_text(points[0], 'pc')} over {counted(runs, 'run')}"
    findings = (
        _across_the_sweep(result, points, swept) if len(points) > 1 else _at(result, points[0])
    )
    findings += _on_the_search(result)
    findings += _on_the_critical_point(result, points)
    findings.append(
        f"pc is the smallest fraction of {removed(result)} kept that holds a giant component, so "
        "higher is more fragile. pc_peak is where the second component peaks. area is the largest "
        "component's mean share over the attack."
    )
    values = {"runs": runs, **({"points": points} if swept else points[0])}
    if "pc_infinite" in result:
        values["extrapolated"] = _limits(result)
    return Summary(
        headline=f"{subject(result)}: {found}.",
        findings=findings + caveats(result),
        tables=tables(result),
        values=values,
        method=method(result),
        citations=citations(result),
        terms=TERMS,
    )


def averages(result: xr.Dataset) -> list[dict[str, Any]]:
    """For each point of the sweep, its labels, means, intervals and counts."""
    measures = [name for name in (*_MEASURES, *_OF_ABRUPTNESS) if name in result]
    names = [f"{name}_{statistic}" for name in measures for statistic in STATISTICS]
    return by_point(result, [*names, *(name for name in _COUNTS if name in result)])


def subject(result: xr.Dataset) -> str:
    """What was attacked."""
    kind = parameters_of(result).get("network")
    if "n_nodes" not in result.attrs:
        return model_class(str(kind)).title
    layers, nodes = result.attrs["n_layers"], result.attrs["n_nodes"]
    size = f"{counted(layers, 'layer')} of {counted(nodes, 'node')}"
    return f"{size}, reshuffled" if kind == "reshuffled" else size


def tables(result: xr.Dataset) -> list[Table]:
    """The means at each point, and what is known of each layer."""
    swept, points = [str(dim) for dim in result["pc_mean"].dims], averages(result)
    counts = ["n_no_giant", "pc_peak_skipped"]
    if any(point.get("pc_skipped") for point in points):
        counts.append("pc_skipped")
    header = [*swept, *_MEASURES, *(_COUNTS[name] for name in counts)]
    rows = [
        [
            *(point[dim] for dim in swept),
            *(interval_text(point, name) for name in _MEASURES),
            *(point[name] for name in counts),
        ]
        for point in points
    ]
    found = [Table("Means over runs, with 95% intervals", header, rows)]
    if "jump" in result:
        rows = [
            [
                *(point[dim] for dim in swept),
                *(interval_text(point, name) for name in ("pc_jump", "jump")),
                interval_text(point, "delta_n", ".1f"),
            ]
            for point in points
        ]
        found.append(Table("How abrupt the collapse is", [*swept, *_OF_ABRUPTNESS], rows))
    if "pc_infinite" in result:
        others = [str(dim) for dim in result["pc_infinite"].dims]
        rows = [
            [*(point[dim] for dim in others), *(_limit_text(point, name) for name in EXTRAPOLATED)]
            for point in _limits(result)
        ]
        found.append(Table("Extrapolated to infinite size", [*others, *EXTRAPOLATED], rows))
    if "layer_largest_mean" in result and not swept and {"layer", "p"} <= result.sizes.keys():
        curves = result["layer_largest_mean"].sortby("p", ascending=False)
        shown = np.unique([abs(curves["p"].values - p).argmin() for p in (1, 0.9, 0.75, 0.5)])
        columns = {f"p = {curves['p'].values[at]:g}": curves.values[:, at] for at in shown}
        title = "Each layer's largest component, as a share of its nodes"
        found.append(Table.of_columns(title, {"layer": result["layer"].values, **columns}))
    if "reciprocity" in result:
        shares = [list(layer.values()) for layer in by_point(result, ["reciprocity"])]
        found.append(Table("Edges that go both ways in the original", ["layer", "share"], shares))
    return found


def caveats(result: xr.Dataset) -> list[str]:
    """How far to trust a result."""
    parameters, found, n_runs = parameters_of(result), [], result["pc"].size
    if lacking := int(result["n_no_giant"].values.sum()):
        found.append(
            f"{lacking:,} of {n_runs:,} runs have no giant component to lose, and count as pc = 1."
        )
    if "pc_skipped" not in result:
        found.append(
            "This result is from an earlier daskmux, whose thresholds lie on its grid of p."
        )
    elif standing := int(result["pc_skipped"].values.sum()):
        found.append(
            f"In {standing:,} of {n_runs:,} runs the attack ends before the collapse. They have no "
            "pc, and their area covers only the attack."
        )
    if empty := np.atleast_1d(result.attrs.get("empty_layers", [])).tolist():
        found.append(f"These layers have no edge between two nodes: {listed(empty)}.")
    if absent := result.attrs.get("n_absent_dependencies"):
        found.append(
            f"{absent:,} of {result.attrs['n_dependencies']:,} dependencies name a node in a layer "
            "where it has no edge. It does not exist there, so it supports no one."
        )
    if parameters.get("dependencies") == "table" and result.attrs.get("n_interlayer"):
        found.append(
            "The table gave the dependencies, so the edges between layers were left aside."
        )
    if values_taken(parameters, "network") == ["original"]:
        found.append("The network is fixed, so the intervals reflect the attack's randomness only.")
    if "reciprocity" in result and (result["reciprocity"].values >= HIGH_RECIPROCITY).any():
        found.append(
            f"Up to {np.nanmax(result['reciprocity'].values):.0%} of a layer's edges go both ways. "
            "A reshuffle undoes that, which alone can explain a difference from the original, "
            "without any geometry."
        )
    return found


def _at(result: xr.Dataset, point: Mapping[str, Any]) -> list[str]:
    if not point["pc_mean"] < 1:
        return []
    share = f"{1 - point['pc_mean']:.1%} of the {removed(result)}"
    return [f"The giant component is lost once {share} are removed."]


def _on_the_search(result: xr.Dataset) -> list[str]:
    parameters, area = parameters_of(result), result["area"]
    is_one_search = parameters.get("attack") == WORST and parameters.get("network") == "original"
    if not is_one_search or area.dims != ("run",):
        return []
    best = area.isel(run=int(area.values.argmin()))
    run = int(best["run"])
    return [
        f"The most damaging order is that of run {run}, with area {float(best):.4f}. A worse one "
        f"may exist. List it with dm.replay(store, run={run}) (daskmux replay STORE --run {run})."
    ]


def _on_the_critical_point(result: xr.Dataset, points: list[dict[str, Any]]) -> list[str]:
    found = []
    if len(points) == 1 and np.isfinite(points[0].get("pc_jump_mean", np.nan)):
        found.append(
            f"The costliest single removal takes {points[0]['jump_mean']:.1%} of the nodes from "
            f"the largest component, at p = {points[0]['pc_jump_mean']:.3f}."
        )
    limits = _limits(result) if "pc_infinite" in result else []
    if len(limits) == 1 and np.isfinite(limits[0]["pc_infinite"]):
        found.append(
            f"Extrapolated to infinite size, pc is {_limit_text(limits[0], 'pc')} and pc_jump is "
            f"{_limit_text(limits[0], 'pc_jump')}. The intervals assume that each nears its limit "
            "as a power of N, which pc does only roughly in a gradual collapse."
        )
    return found


def _limits(result: xr.Dataset) -> list[dict[str, Any]]:
    ends = ("", "_low", "_high")
    return by_point(result, [f"{name}_infinite{end}" for name in EXTRAPOLATED for end in ends])


def _limit_text(point: Mapping[str, Any], name: str) -> str:
    limit = f"{name}_infinite"
    return interval_text({**point, f"{limit}_mean": point[limit]}, limit, ".4f")


def _across_the_sweep(
    result: xr.Dataset, points: list[dict[str, Any]], swept: list[str]
) -> list[str]:
    ranked = sorted(
        (at for at in points if not np.isnan(at["pc_mean"])), key=lambda at: at["pc_mean"]
    )
    if len(ranked) < 2:
        return []
    robust, fragile = (
        f"{', '.join(f'{dim} = {as_text(point[dim])}' for dim in swept)} "
        f"(pc {point['pc_mean']:.3f})"
        for point in (ranked[0], ranked[-1])
    )
    if ranked[0]["pc_mean"] == ranked[-1]["pc_mean"]:
        return ["pc is the same at every point."]
    found = [f"It is most fragile at {fragile}, and most robust at {robust}."]
    if ranked[0]["pc_high"] >= ranked[-1]["pc_low"]:
        return [*found, "Even those two have intervals that overlap, so chance may explain it."]
    pc = result["pc_mean"].compute()
    effects = {dim: pc.mean([other for other in swept if other != dim]) for dim in swept}
    spans = {dim: float(means.max() - means.min()) for dim, means in effects.items()}
    varied = [dim for dim in swept if result.sizes[dim] > 1]
    for dim in sorted(varied, key=lambda dim: -spans[dim]):
        if len(varied) > 1 or result.sizes[dim] > 2:
            found.append(_effect(dim, effects[dim], among_others=len(varied) > 1))
    return found


def _effect(dim: str, means: xr.DataArray, among_others: bool) -> str:
    opening = "Averaged over the other parameters, pc" if among_others else "pc"
    if means[dim].dtype.kind in "iuf":
        values = means.sortby(dim).values
        for verb, sign in (("rises", 1), ("falls", -1)):
            if (sign * np.diff(values) > 0).all():
                return f"{opening} {verb} with {dim}, from {values[0]:.3f} to {values[-1]:.3f}."
    return f"{opening} varies by {float(means.max() - means.min()):.3f} with {dim}."
