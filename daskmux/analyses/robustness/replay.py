"""One run of a job again: its network, its order, and what became of each node."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from daskmux.analyses.functions import is_reference
from daskmux.analyses.models import MOST_RUNS
from daskmux.analyses.results import stored_spec
from daskmux.analyses.robustness import ROBUSTNESS
from daskmux.analyses.robustness.dependencies import table_of_rows
from daskmux.analyses.robustness.fates import Fates
from daskmux.analyses.robustness.orders import CumulativeOrder
from daskmux.analyses.robustness.runs import AttackJob, Point
from daskmux.analyses.robustness.settings import Subject, attack_spec
from daskmux.analyses.sweeps import Sweep
from daskmux.errors import InputError, real_number, whole_number
from daskmux.kernels.cascades.rules import attacked_at
from daskmux.network import Label, Multiplex
from daskmux.network.labels import listed
from daskmux.runtime.plan import Spec


@dataclass(frozen=True, repr=False)
class Replay:
    """What happened in one run. `replay` makes it."""

    network: Multiplex
    """The network that was attacked."""
    order: tuple[Label, ...]
    """The attacked nodes, first to last. As the `attack` on `network`, it repeats the run."""
    coupled: tuple[Label, ...]
    """The nodes whose failure in one layer is a failure in all."""
    pc: float = field(compare=False)
    area: float = field(compare=False)
    _fates: Fates = field(compare=False)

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
        return table_of_rows(self._fates.attacked.dependency_rows, self.network)

    def at(self, p: float) -> pd.DataFrame:
        """The state of each node in each of its layers, when the fraction `p` is kept.

        The columns are node, layer, state and step. A survivor is "connected" to the largest
        component or "cut off" from it. Any other state is the cause of a failure: "attacked",
        "dependency", "isolated" or "disconnected".
        """
        targets = self._fates.attacked.n_targets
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
        return 1 - len(self.order) / self._fates.attacked.n_targets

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
    taken = scenario.attack._replace(order=result.order, adaptive=False)

    order, coupled = (
        tuple(net.nodes[at] for at in positions.tolist())
        for positions in (result.order, np.flatnonzero(scenario.coupled))
    )
    if attacked.rule.cascade == "giant" and attacked.rule.accumulates:
        order = CumulativeOrder(order)
    pc, area = result.thresholds.pc, result.thresholds.area
    return Replay(
        net, order, coupled, pc, area, Fates(net, attacked, scenario._replace(attack=taken))
    )
