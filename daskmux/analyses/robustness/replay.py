"""One run of an ensemble again: its network, its attack order and its coupled nodes."""

import os
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from daskmux.analyses.models import MOST_RUNS
from daskmux.analyses.results import stored_spec
from daskmux.analyses.robustness import ROBUSTNESS
from daskmux.analyses.robustness.runs import Ensemble
from daskmux.analyses.robustness.settings import (
    Point,
    Subject,
    as_text,
    axes_of,
    ensemble_spec,
    points_of,
    sweep_labels,
)
from daskmux.errors import InputError, whole_number
from daskmux.kernels.cascades.runs import draw_reshuffle
from daskmux.network import Label, Multiplex
from daskmux.network.labels import listed
from daskmux.runtime.plan import Spec


@dataclass(frozen=True, repr=False)
class Replay:
    """What one run drew."""

    network: Multiplex
    """The network that was attacked, without weights or self loops."""
    order: tuple[Label, ...]
    """Every node, from the first attacked to the last."""
    coupled: tuple[Label, ...]
    """The nodes whose failure crosses layers."""

    def __repr__(self) -> str:
        return f"<Replay>\norder: {listed(self.order)}\ncoupled: {listed(self.coupled)}"


def replay(source: Subject | str | os.PathLike[str], run: int = 0, **parameters: Any) -> Replay:
    """Draw one run of `robustness` or `reshuffle_test` again.

    Give the job's store, with a label for each swept parameter: `replay("a.zarr", 3, g=0.5)`. Or
    give what `robustness` was given, without a sweep: `replay(net, 3, attack="random", seed=1)`.
    """
    if spec := stored_spec(source):
        if spec.analysis not in ("robustness", "reshuffle_test"):
            raise InputError(f"This store holds a job of {spec.analysis}, which attacks nothing.")
        run = whole_number("run", run, 0, spec.parameters["runs"] - 1)
        return _draw(spec, _point_at(spec, parameters), run)
    spec = ensemble_spec(ROBUSTNESS, cast(Subject, source), **parameters)
    return _draw(spec, _point_at(spec, {}), whole_number("run", run, 0, MOST_RUNS))


def _point_at(spec: Spec, labels: dict[str, Any]) -> Point:
    axes = axes_of(spec.parameters)
    if unswept := labels.keys() - axes.keys():
        raise InputError(f"This job does not sweep {listed(sorted(unswept))}.")
    chosen = {}
    for name, values in axes.items():
        known = sweep_labels(values).tolist()
        wanted = labels.get(name, known[0] if len(known) == 1 else None)
        spellings = (wanted if np.isscalar(wanted) else None, as_text(wanted))
        matches = [value for value, label in zip(values, known, strict=True) if label in spellings]
        if not matches:
            raise InputError(
                f"This job sweeps {name}. Choose with {name}=... (--at {name}=...) "
                f"one of {listed(known)}."
            )
        chosen[name] = matches[0]
    return next(points_of({**spec.parameters, **chosen, "sweep": []}))


def _draw(spec: Spec, point: Point, run: int) -> Replay:
    ensemble = Ensemble.of(spec)
    if point.model:
        net = point.model.sample(ensemble.seed, run)
    else:
        net = Multiplex.from_arrays(spec.inputs)
    if point.reshuffled:
        layer, source, target, _ = net.rows()
        target = draw_reshuffle(ensemble.seed, run, len(net.nodes))[target]
        labels: dict[str, Any] = {"nodes": net.nodes, "layers": net.layers}
        net = Multiplex.from_edges(layer, source, target, **labels, directed=True).without_loops()
    drawn = ensemble.attack(ensemble.graph(point, run), point, np.zeros(1, np.int64), run)
    order, coupled = drawn.order.tolist(), np.flatnonzero(drawn.coupled).tolist()
    return Replay(net, *(tuple(net.nodes[at] for at in nodes) for nodes in (order, coupled)))
