"""What an ensemble of attacks shows, in plain words."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses.reduction.wording import counted, empty_layers, listed
from daskmux.analyses.results import parameters_of
from daskmux.analyses.robustness.settings import MODEL_FIELDS, as_text
from daskmux.analyses.summary import Summary, Table
from daskmux.network.reciprocity import HIGH_RECIPROCITY

CITATION = (
    "The robustness of interdependent directed networks with intra-layer angular correlations, "
    "Frontiers in Physics (2021), doi:10.3389/fphy.2021.755567"
)
AVERAGES = (
    *(f"{name}_{kind}" for name in ("pc", "pc_peak", "area") for kind in ("mean", "low", "high")),
    "pc_peak_skipped",
    "n_no_giant",
)
_WORDING = {
    "attack": {
        "degree": "Nodes were removed by their largest degree in the intact layers.",
        "adaptive": "Nodes were removed by their largest degree, ranked anew after each removal.",
        "random": "Nodes were removed in random order.",
        "given": "Nodes were removed in a given order.",
    },
    "cascade": {
        "isolation": "A node left without edges in a layer failed there, and if coupled in all "
        "layers; component sizes were averaged over layers.",
        "mutual": "Components were the largest sets of nodes that are connected, through their "
        "own members, in every layer.",
        "giant": "A node outside its layer's largest component failed there, and if coupled in "
        "all layers; survivors were averaged over layers.",
    },
    "connectivity": {
        "strong": "Strong components had to follow the direction of edges.",
        "weak": "Weak components ignored the direction of edges.",
    },
}


def summarize(result: xr.Dataset) -> Summary:
    parameters, points = parameters_of(result), by_point(result)
    runs = counted(parameters["runs"], "run")
    if result["pc_mean"].ndim:
        least, most = (extreme(point["pc_mean"] for point in points) for extreme in (min, max))
        swept = counted(len(points), "point")
        found = f"pc is {least:.3f} to {most:.3f} over {swept} of {runs} each"
    else:
        found = f"pc = {interval(points[0], 'pc')} over {runs}"
    return Summary(
        f"{subject(result)}: {found}.",
        findings(result),
        tables(result),
        {
            "runs": parameters["runs"],
            **({"points": points} if result["pc_mean"].ndim else points[0]),
        },
        method(parameters),
        [CITATION],
    )


def by_point(result: xr.Dataset, names: tuple[str, ...] = AVERAGES) -> list[dict[str, Any]]:
    """For each point of the sweep, its labels and its value of each of these variables."""
    first = result[names[0]]
    labels = np.meshgrid(*(result[dim].values for dim in first.dims), indexing="ij")
    columns = [column.ravel().tolist() for column in (*labels, *(result[n].values for n in names))]
    keys = [*map(str, first.dims), *names]
    return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]


def interval(point: Mapping[str, Any], name: str) -> str:
    mean, low, high = (point[f"{name}_{kind}"] for kind in ("mean", "low", "high"))
    if np.isnan(low):
        return "-" if np.isnan(mean) else f"{mean:.3f}"
    return f"{mean:.3f} ({low:.3f} to {high:.3f})"


def subject(result: xr.Dataset) -> str:
    if "n_nodes" not in result.attrs:
        return "Geometric model"
    layers, nodes = result.attrs["n_layers"], result.attrs["n_nodes"]
    reshuffled = ", reshuffled" * (parameters_of(result).get("network") == "reshuffled")
    return f"{counted(layers, 'layer')} of {counted(nodes, 'node')}{reshuffled}"


def tables(result: xr.Dataset) -> list[Table]:
    swept, names = [str(dim) for dim in result["pc_mean"].dims], ["pc", "pc_peak", "area"]
    rows = [
        [
            *(point[dim] for dim in swept),
            *(interval(point, name) for name in names),
            point["n_no_giant"],
            point["pc_peak_skipped"],
        ]
        for point in by_point(result)
    ]
    header = [*swept, *names, "runs without giant", "without peak"]
    found = [Table("Means over runs, with 95% intervals", header, rows)]
    if "reciprocity" in result:
        shares = [list(layer.values()) for layer in by_point(result, ("reciprocity",))]
        found.append(Table("Edges that go both ways in the original", ["layer", "share"], shares))
    return found


def findings(result: xr.Dataset) -> list[str]:
    parameters = parameters_of(result)
    settings = {"Rule": ("cascade", "connectivity", "attack", "coupling"), "Model": MODEL_FIELDS}
    found = [
        f"{title}: {', '.join(fixed)}."
        for title, names in settings.items()
        if (fixed := [_setting(name, parameters[name]) for name in names if name in parameters])
    ]
    found.append(
        "pc is the least fraction kept that holds a giant component: higher is more fragile."
    )
    if lacking := int(result["n_no_giant"].values.sum()):
        found.append(_without_giant(result, lacking))
    if empty := empty_layers(result):
        found.append(f"These layers have no edge, so every node fails there: {listed(empty, 400)}.")
    least_p = min(parameters["p"])
    if 0 < least_p < 1 and (standing := int((result["pc"].values == least_p).sum())):
        found.append(
            f"{standing:,} of {result['pc'].size:,} runs still have a giant component at the "
            f"smallest p, {least_p:g}, so their pc is only an upper bound. Extend p (--p) downward."
        )
    if parameters.get("network") == "original":
        found.append("The network is fixed, so the intervals reflect the attack's randomness only.")
    if "reciprocity" in result and (result["reciprocity"].values >= HIGH_RECIPROCITY).any():
        found.append(
            f"Up to {np.nanmax(result['reciprocity'].values):.0%} of a layer's edges go both ways. "
            "A reshuffle undoes that, which alone can explain a difference from the original, "
            "without any geometry."
        )
    return found


def _setting(name: str, value: Any) -> str:
    return f"{name} {as_text(value)}{' by layer' * isinstance(value, list)}"


def _without_giant(result: xr.Dataset, lacking: int) -> str:
    runs = f"{lacking:,} of {result['pc'].size:,} runs"
    if (most_kept := float(result["p"].max())) < 1:
        return f"{runs} have no giant component at p = {most_kept:g} or below, and count as pc = 1."
    remedy = (
        " Select fewer layers and the nodes that they share, with "
        "net.select(layers=[...], nodes='shared') (--layers, --nodes shared)."
    )
    lacks = result["n_no_giant"]
    if "network" in lacks.dims and not lacks.sel(network="original").values.any():
        runs, remedy = f"{lacking:,} of {result['pc'].size // 2:,} reshuffles", ""
    elif result.attrs.get("n_layers", 0) < 2:
        remedy = ""
    return (
        f"In {runs} the cascade leaves no giant component even before the first attack; they "
        f"count as pc = 1.{remedy}"
    )


def method(parameters: Mapping[str, Any]) -> str:
    axes = dict(parameters["sweep"])
    rules = [
        wording[choice]
        for name, wording in _WORDING.items()
        for choice in axes.get(name) or [parameters[name]]
    ]
    couplings = ", ".join(f"{q:g}" for q in axes.get("coupling") or [parameters["coupling"]])
    drawn = "Each run drew a new network from the directed geometric model. "
    return (
        f"{drawn * (parameters.get('network') == 'model')}{' '.join(rules)} The fraction of "
        f"coupled nodes was {couplings}. pc is the smallest of {len(parameters['p'])} "
        "kept fractions at which the largest component exceeded √N nodes. Means over "
        f"{parameters['runs']:,} runs (seed {parameters['seed']}) have 95% Student intervals."
    )
