"""Whether a network is more fragile than its reshuffles."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from daskmux.analyses.results import parameters_of
from daskmux.analyses.robustness import (
    ATTACK,
    CASCADE,
    CONNECTIVITY,
    COUPLING,
    RESHUFFLE_TEST,
    RUN_COUNT,
    SEED,
)
from daskmux.analyses.robustness import plan as ensemble_plan
from daskmux.analyses.robustness import summary as words
from daskmux.analyses.robustness.settings import Attack, Reshuffled, Sweep, axes_of, ensemble_spec
from daskmux.analyses.summary import Summary, Table
from daskmux.errors import InputError
from daskmux.network import Multiplex
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task, Variable
from daskmux.runtime.runner import RunOptions, execute

LEVEL = 0.05


def reshuffle_test(
    net: Multiplex,
    *,
    cascade: str = CASCADE.default,
    connectivity: str = CONNECTIVITY.default,
    attack: Attack = ATTACK.default,
    coupling: float = COUPLING.default,
    p: ArrayLike | None = None,
    runs: int = RUN_COUNT.default,
    seed: int = SEED.default,
    sweep: Sweep | None = None,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Attack a directed network `runs` times, and as many reshuffles of it once each.

    The parameters and variables are those of `robustness`, with a first dimension `network` for
    "original" and "reshuffled". `p_value` ranks the original's mean `pc` among the reshuffles'.
    """
    spec = ensemble_spec(
        RESHUFFLE_TEST,
        Reshuffled(net),
        cascade=cascade,
        connectivity=connectivity,
        attack=attack,
        coupling=coupling,
        p=p,
        runs=runs,
        seed=seed,
        sweep=sweep,
    )
    parameters = {name: value for name, value in spec.parameters.items() if name != "network"}
    parameters["sweep"] = [["network", ["original", "reshuffled"]], *parameters["sweep"]]
    return execute(plan(replace(spec, parameters=parameters)), **run)


def plan(spec: Spec) -> Plan:
    both = ensemble_plan.plan(spec)
    shape = {name: both.sizes[name] for name in axes_of(spec.parameters) if name != "network"}
    tile = ensemble_plan.tile_of(shape, 8)
    meaning = "two-sided rank of the original's mean pc among the reshuffles"
    tasks = [Task(at, at) for at in ensemble_plan.tiles(shape, tile)]
    return replace(
        both,
        variables={**both.variables, "p_value": Variable((*shape,), float, meaning, chunks=tile)},
        stages=[*both.stages, Stage("rank", _rank, ("p_value",), ("pc", "pc_mean"), tasks)],
    )


def _rank(shared: object, region: Region, inputs: Arrays) -> Arrays:
    gap = inputs["pc"][1] - inputs["pc_mean"][0, ..., None]
    as_extreme = np.minimum((gap >= -1e-12).sum(axis=-1), (gap <= 1e-12).sum(axis=-1))
    return {"p_value": np.minimum(1, 2 * (as_extreme + 1) / (gap.shape[-1] + 1))}


def summarize(result: xr.Dataset) -> Summary:
    if result.sizes.get("network") != 2:
        raise InputError("A test's summary needs both networks. Do not select along `network`.")
    parameters, swept = parameters_of(result), [str(dim) for dim in result["p_value"].dims]
    pc = {f"pc_{name}": result["pc_mean"].sel(network=name) for name in result["network"].values}
    names = ("pc_original", "pc_reshuffled", "p_value")
    tests = words.by_point(result.assign({k: v.variable for k, v in pc.items()}), names)
    findings, tables = words.findings(result), words.tables(result)
    if swept:
        differing = sum(test["p_value"] <= LEVEL for test in tests)
        found = f"the original differs from its reshuffles at {differing} of {len(tests)} points"
        rows = [[*test.values(), _verdict(test)] for test in tests]
        tables.insert(
            0, Table("Original against reshuffled", [*swept, *names, "original is"], rows)
        )
    else:
        found = (
            "the original is {} its reshuffles (pc {pc_original:.3f} against {pc_reshuffled:.3f}, "
            "p-value {p_value:.3g})"
        ).format(_verdict(tests[0], linked=True), **tests[0])
    if (least := min(1, 2 / (parameters["runs"] + 1))) > LEVEL:
        findings.append(
            f"With so few runs no p-value can be below {least:.2g}. Ask for 39 or more."
        )
    if "connectivity" not in swept:
        findings.append(
            "Strong and weak connectivity can disagree. See both with "
            "sweep={'connectivity': ['strong', 'weak']} (--sweep connectivity=strong,weak)."
        )
    method = (
        f"{words.method(parameters)} Each reshuffle applied one random permutation to the targets "
        "of all edges in all layers. The p-value is the two-sided rank of the original's mean pc "
        "among the reshuffles."
    )
    values = {"runs": parameters["runs"], **({"tests": tests} if swept else tests[0])}
    values |= {"points": words.by_point(result), "reciprocity": result["reciprocity"].values}
    headline = f"{words.subject(result)}: {found}."
    return Summary(headline, findings, tables, values, method, [words.CITATION])


def _verdict(test: dict[str, Any], linked: bool = False) -> str:
    if test["p_value"] > LEVEL:
        return "not clearly different" + " from" * linked
    more_fragile = test["pc_original"] > test["pc_reshuffled"]
    return ("more fragile" if more_fragile else "more robust") + " than" * linked
