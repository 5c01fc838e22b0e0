"""One run of a job again: its network, its order, and what became of each node."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daskmux.analyses.functions import is_reference
from daskmux.analyses.models import MOST_RUNS
from daskmux.analyses.results import stored_spec
from daskmux.analyses.robustness import ROBUSTNESS
from daskmux.analyses.robustness.dependencies import table_of_rows
from daskmux.analyses.robustness.fates import Fates
from daskmux.analyses.robustness.networks import AttackedNetwork
from daskmux.analyses.robustness.orders import CumulativeOrder
from daskmux.analyses.robustness.runs import AttackJob, Point
from daskmux.analyses.robustness.settings import Subject, attack_spec
from daskmux.analyses.sweeps import Sweep
from daskmux.errors import InputError, real_number, whole_number
from daskmux.kernels.cascades.edges import EdgeScenario
from daskmux.kernels.cascades.rules import Scenario, attacked_at
from daskmux.network import Label, Multiplex
from daskmux.network.labels import listed
from daskmux.runtime.plan import Spec


@dataclass(frozen=True, repr=False)
class Replay:
    """What happened in one run. `replay` makes it."""

    network: Multiplex
    """The network that was attacked."""
    order: tuple[Any, ...]
    """The attacked nodes, first to last. As the `attack` on `network`, it repeats the run.

    If edges were removed, it holds the source, target and layer of each.
    """
    coupled: tuple[Label, ...]
    """The nodes whose failure in one layer is a failure in all."""
    pc: float = field(compare=False)
    area: float = field(compare=False)
    _attacked: AttackedNetwork = field(compare=False)
    _scenario: Scenario | None = field(compare=False)

    @cached_property
    def _fates(self) -> Fates:
        if self._scenario is None:
            raise InputError("The replay of an attack on edges has their order, but no failures.")
        return Fates(self.network, self._attacked, self._scenario)

    @cached_property
    def failures(self) -> pd.DataFrame:
        """When each node failed in each of its layers, as nodes were attacked one at a time.

        The columns are node, layer, p and attacks (when), step (of that attack's cascade, in which
        the attacked node has 0) and cause. A node that never fails has no values.
        """
        return self._fates.of_whole_attack()

    @property
    def dependencies(self) -> pd.DataFrame:
        """The rows of node, layer, needs_node and needs_layer that the run had."""
        return table_of_rows(self._attacked.dependency_rows, self.network)

    def at(self, p: float) -> pd.DataFrame:
        """The state of each node in each of its layers, when the fraction `p` is kept.

        The columns are node, layer, state and step. A survivor is "connected" to the largest
        component or "cut off" from it. Any other state is the cause of a failure: "attacked",
        "dependency", "isolated" or "disconnected".
        """
        targets = self._attacked.n_targets
        attacks = int(attacked_at(targets, real_number("p", p, 0, 1)))
        if attacks > len(self.order):
            raise InputError(f"This attack ends at p = {self.least_p:.6g}; got p = {p:g}.")
        return self._fates.after(attacks)

    def survivors(self, p: float) -> pd.DataFrame:
        """The node and layer of all that have not failed when the fraction `p` is kept."""
        states = self.at(p)
        alive = states["state"].isin(["connected", "cut off"])
        return states.loc[alive, ["node", "layer"]].reset_index(drop=True)

    @property
    def least_p(self) -> float:
        """The fraction that is kept at the end of the attack."""
        return 1 - len(self.order) / self._attacked.n_targets

    def __repr__(self) -> str:
        return (
            f"<Replay with pc = {self.pc:.4g}>\n"
            f"order: {listed(self.order)}\ncoupled: {listed(self.coupled)}"
        )


def replay(source: Subject | str | os.PathLike[str], run: int = 0, **parameters: Any) -> Replay:
    """Make one run of `robustness` or `reshuffle_test` again, and tell what happened in it.

    Parameters
    ----------
    source : str, path, Multiplex or model
        The job's store, or the network or model that was attacked.
    run : int, default 0
        The run's index.
    **parameters
        With a store, a label for each swept parameter. Otherwise the keywords that `robustness`
        was given, without a sweep.

    Returns
    -------
    Replay
        - ``network``, ``order``, ``coupled`` and ``dependencies``: what the run drew or was given.
        - ``pc`` and ``area``: its result.
        - ``failures``: a table of when each node failed, in which step of the cascade, and why.
        - ``at(p)`` and ``survivors(p)``: tables of every node's state, and of those that live.

    Examples
    --------
    Without its centre, a star's other nodes are isolated.

    >>> import daskmux as dm
    >>> edges = [0, 0, 0], [0, 0, 0], [1, 2, 3]
    >>> star = dm.Multiplex.from_edges(*edges, nodes=4, layers=1, directed=False)
    >>> dm.replay(star).failures.cause.tolist()
    ['attacked', 'isolated', 'isolated', 'isolated']
    """
    if spec := stored_spec(source):
        if spec.analysis not in ("robustness", "reshuffle_test"):
            raise InputError(f"This store holds a job of {spec.analysis}, which attacks nothing.")
        run = whole_number("run", run, 0, spec.parameters["runs"] - 1)
        return _replay(spec, Sweep.of(spec.parameters).point_labelled(parameters), run)
    spec = attack_spec(ROBUSTNESS, cast(Subject, source), parameters)
    point = Sweep.of(spec.parameters).point_labelled({})
    return _replay(spec, point, whole_number("run", run, 0, MOST_RUNS))


def _replay(spec: Spec, point: Point, run: int) -> Replay:
    # Only this point's function is needed, so the others of a sweep may be missing.
    parameters = Sweep({name: [value] for name, value in point.items()}).added_to(spec.parameters)
    values = {**spec.parameters, **point}
    if not spec.functions and (is_reference(values["attack"]) or values["network"] == "function"):
        raise InputError(
            "This run calls your own function, and a store keeps no code. Give dm.replay the "
            "network or model, the run, and the arguments that the job had."
        )
    job = AttackJob.of(replace(spec, parameters=parameters))
    model = job.model(point)
    attacked = job.network(model, job.rule(point), run)
    net = model.sample(spec.parameters["seed"], run) if attacked.whole is None else attacked.whole
    scenario = job.scenario(attacked, run)
    result = job.measure(attacked, scenario)
    pc, area = result.thresholds.pc, result.thresholds.area
    coupled = _labelled(net.nodes, np.flatnonzero(scenario.coupled))
    if isinstance(scenario, EdgeScenario):
        layer, source, target, _ = (column[result.order] for column in net.rows())
        ends = _labelled(net.nodes, source), _labelled(net.nodes, target)
        edges = tuple(zip(*ends, _labelled(net.layers, layer), strict=True))
        return Replay(net, edges, coupled, pc, area, attacked, None)
    order = _labelled(net.nodes, result.order)
    if attacked.rule.cascade == "giant" and attacked.rule.accumulates:
        order = CumulativeOrder(order)
    return Replay(net, order, coupled, pc, area, attacked, scenario.with_order(result.order))


def _labelled(labels: Sequence[Label], positions: NDArray[Any]) -> tuple[Label, ...]:
    return tuple(labels[at] for at in positions.tolist())
