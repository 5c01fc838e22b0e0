"""Whether a network is more fragile than its reshuffles."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.layers.nulls import Reshuffled
from daskmux.analyses.results import parameters_of
from daskmux.analyses.robustness import (
    ABSENT,
    ATTACK,
    BY_LAYER,
    CASCADE,
    CONNECTIVITY,
    COUPLING,
    CUMULATIVE,
    NEEDS,
    REMOVE,
    RESHUFFLE_TEST,
    RUN_COUNT,
    SEED,
    summary,
)
from daskmux.analyses.robustness.methods import citations, method, recipe_call
from daskmux.analyses.robustness.orders import AttackOrder
from daskmux.analyses.robustness.plan import plan as attack_plan
from daskmux.analyses.robustness.runs import AttackJob
from daskmux.analyses.robustness.settings import DependencyTable, attack_spec, require_giant
from daskmux.analyses.summary import Summary, Table
from daskmux.analyses.sweeps import Sweep, SweptValues, by_point
from daskmux.errors import InputError
from daskmux.network import Label, Multiplex
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task, Variable
from daskmux.runtime.runner import RunOptions, execute

__all__ = ["plan", "recipe_call", "reshuffle_test", "summarize"]

LEVEL = 0.05
P_VALUE = "two-sided rank of the original's mean pc among the reshuffles"


@with_run_options
def reshuffle_test(
    net: Multiplex,
    *,
    by: str = Reshuffled.by,
    cascade: str = CASCADE.default,
    connectivity: str = CONNECTIVITY.default,
    attack: AttackOrder = ATTACK.default,
    remove: str = REMOVE.default,
    coupling: float = COUPLING.default,
    absent: str = ABSENT.default,
    dependencies: DependencyTable | None = None,
    needs: str = NEEDS.default,
    attacked_layers: Iterable[Label] | None = None,
    protected: Iterable[Label] | None = None,
    cumulative: bool = CUMULATIVE.default,
    by_layer: bool = BY_LAYER.default,
    p: ArrayLike | None = None,
    runs: int = RUN_COUNT.default,
    seed: int = SEED.default,
    sweep: SweptValues | None = None,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Attack a network `runs` times, and as many reshuffles of it once each.

    Parameters
    ----------
    net : Multiplex
        The network.
    by : {"targets", "nodes", "edges", "layers"}, default "targets"
        The null model, as in `Reshuffled`. "targets" needs directed layers.
    cascade, connectivity, attack, remove, coupling, absent, dependencies, needs
        The rule, as in `robustness`.
    attacked_layers, protected, cumulative, by_layer, p, runs, seed, sweep
        As in `robustness`.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - The variables of `robustness`, with a first dimension ``network`` for "original" and
          "reshuffled".
        - ``p_value``: the two-sided rank of the original's mean ``pc`` among the reshuffles'.
        - ``reciprocity(layer)``: for "targets", the share of edges that go both ways.

    Examples
    --------
    >>> import daskmux as dm
    >>> net = dm.GeometricModel(n=400, g=1, v=1).sample()
    >>> float(dm.reshuffle_test(net, runs=19).p_value)
    0.1
    """
    options = {name: value for name, value in locals().items() if name not in ("net", "by", "run")}
    spec = attack_spec(RESHUFFLE_TEST, Reshuffled(net, by), options)
    rules = Sweep.of(spec.parameters)
    both = replace(rules, values={"network": ["original", "reshuffled"], **rules.values})
    spec = replace(spec, parameters=both.added_to(spec.parameters))
    job = AttackJob.of(spec)
    planned = plan(spec, job)
    require_giant(job, rules)
    return execute(planned, **run)


def plan(spec: Spec, job: AttackJob | None = None) -> Plan:
    """The attacks on both networks, and the rank of the original."""
    attacks, swept = attack_plan(spec, job), Sweep.of(spec.parameters).values
    sweep = Sweep({name: values for name, values in swept.items() if name != "network"})
    tile = sweep.tile(8)
    p_value = Variable(tuple(sweep.values), float, P_VALUE, chunks=tile)
    tasks = [Task(at, at) for at in sweep.regions(tile)]
    return replace(
        attacks,
        variables={**attacks.variables, "p_value": p_value},
        stages=[*attacks.stages, Stage("rank", _rank, ("p_value",), ("pc", "pc_mean"), tasks)],
    )


def _rank(shared: object, region: Region, inputs: Arrays) -> Arrays:
    original = inputs["pc_mean"][0]
    # A reshuffle that outlasts its attack is more robust than any network that collapses.
    gap = np.nan_to_num(inputs["pc"][1]) - original[..., None]
    as_extreme = np.minimum((gap >= -1e-12).sum(axis=-1), (gap <= 1e-12).sum(axis=-1))
    p_value = np.minimum(1, 2 * (as_extreme + 1) / (gap.shape[-1] + 1))
    return {"p_value": np.where(np.isnan(original), np.nan, p_value)}


def summarize(result: xr.Dataset) -> Summary:
    """The verdict at each point, and then what `robustness` says."""
    if result.sizes.get("network") != 2:
        raise InputError("A test's summary needs both networks. Do not select along `network`.")
    runs, swept = parameters_of(result)["runs"], [str(dim) for dim in result["p_value"].dims]
    pc = {f"pc_{at}": result["pc_mean"].sel(network=at).variable for at in result["network"].values}
    names = ("pc_original", "pc_reshuffled", "p_value")
    tests = by_point(result.assign(pc), names)
    findings, tables = summary.caveats(result), summary.tables(result)
    if swept:
        differing = sum(test["p_value"] <= LEVEL for test in tests)
        found = f"the original differs from its reshuffles at {differing} of {len(tests)} points"
        rows = [[*test.values(), _verdict(test)] for test in tests]
        header = [*swept, *names, "original is"]
        tables.insert(0, Table("Original against reshuffled", header, rows))
    else:
        test, verdict = tests[0], _verdict(tests[0])
        found = (
            f"the original is {verdict} {'than' if test['p_value'] <= LEVEL else 'from'} its "
            f"reshuffles (pc {test['pc_original']:.3f} against {test['pc_reshuffled']:.3f}, "
            f"p-value {test['p_value']:.3g})"
        )
    if (least := min(1, 2 / (runs + 1))) > LEVEL:
        findings.append(
            f"With so few runs no p-value can be below {least:.2g}. Ask for 39 or more."
        )
    if "connectivity" not in swept and "reciprocity" in result:
        findings.append(
            "Strong and weak connectivity can disagree. See both with "
            "sweep={'connectivity': ['strong', 'weak']} (--sweep connectivity=strong,weak)."
        )
    values = {"runs": runs, **({"tests": tests} if swept else tests[0])}
    values["points"] = summary.averages(result)
    if "reciprocity" in result:
        values["reciprocity"] = result["reciprocity"].values
    return Summary(
        headline=f"{summary.subject(result)}: {found}.",
        findings=findings,
        tables=tables,
        values=values,
        method=f"{method(result)} The p-value is the {P_VALUE}.",
        citations=citations(result),
        terms={
            **summary.TERMS,
            "p-value": "How often a reshuffle is at least as unusual as the original network.",
        },
    )


def _verdict(test: dict[str, Any]) -> str:
    if not test["p_value"] <= LEVEL:
        return "not clearly different"
    return "more fragile" if test["pc_original"] > test["pc_reshuffled"] else "more robust"
