"""The directed geometric model, as users set it up and draw from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from daskmux.analyses.summary import Summary, Table
from daskmux.errors import InputError, real_number, whole_number
from daskmux.kernels.draws import key_of
from daskmux.kernels.geometric.bands import Ints
from daskmux.kernels.geometric.coordinates import (
    IN,
    OUT,
    Coordinates,
    LayerLaw,
    angle_correlations,
    draw_coordinates,
    radii,
)
from daskmux.kernels.geometric.edges import Keys, draw_edges, ends_of
from daskmux.network import Multiplex
from daskmux.network.reciprocity import RECIPROCITY, reciprocity

if TYPE_CHECKING:
    import xarray as xr

PerLayer = float | Sequence[float]

FULL_CORRELATION = 0.99
MOST_COPIES = 10**9
MOST_EDGES = 2 * 10**9
MOST_RUNS = 10**8

COORDINATES = {
    "theta_out": "angle of the node as a source, in radians",
    "theta_in": "angle of the node as a target, in radians",
    "kappa_out": "hidden out-degree",
    "kappa_in": "hidden in-degree",
    "r_out": "radius of the node as a source",
    "r_in": "radius of the node as a target",
    "beta": "how sharply the chance of an edge falls with distance",
    "mu": "density, calibrated to the mean degree",
    "circular_correlation": "circular correlation of the out-angles and in-angles",
    "pearson_correlation": "Pearson correlation of the out-angles and in-angles",
}


@dataclass(frozen=True)
class GeometricModel:
    """Random directed layers whose nodes lie on a circle and link to those nearby.

    `gamma_out` and `gamma_in` (above 2) are the exponents of the degrees, and `beta` (above 1) says
    how sharply links prefer near nodes. `g` ties a node's angle as a source to its angle as a
    target, and `v` ties its out-degree to its in-degree; both run from 0 to 1, and above 0.99 mean
    0.99. Each parameter after `layers` is one number, or one for each layer.
    """

    n: int = 10_000
    layers: int = 2
    mean_degree: PerLayer = 6
    gamma_out: PerLayer = 2.6
    gamma_in: PerLayer = 2.6
    beta: PerLayer = 3.5
    g: PerLayer = 0
    v: PerLayer = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", whole_number("n", self.n, 2, MOST_COPIES))
        layers = whole_number("layers", self.layers, 1, MOST_COPIES // self.n)
        object.__setattr__(self, "layers", layers)
        for name in LayerLaw._fields:
            object.__setattr__(self, name, self._per_layer(name))
        if self.n_edges > MOST_EDGES:
            raise InputError(
                f"This model has {self.n_edges:,} edges, and the most is {MOST_EDGES:,}. "
                "Lower n, layers or mean_degree."
            )

    @property
    def n_edges(self) -> int:
        """The expected number of edges in all layers."""
        return round(self.n * self.layers * float(np.mean(self.mean_degree)))

    def sample(self, seed: int = 0, run: int = 0) -> Multiplex:
        """Draw a network. It is the one that `robustness` attacks in that run, with that seed."""
        offsets, source, target = self.edges(*_checked_draw(seed, run), ordered=True)
        labels = tuple(range(self.n)), tuple(range(self.layers))
        directed, weight = (True,) * self.layers, np.ones(len(source))
        return Multiplex(*labels, directed, offsets, source, target, weight)

    def coordinates(self, seed: int = 0, run: int = 0) -> "xr.Dataset":
        """The hidden coordinates behind `sample(seed, run)`, named as `embed` names them."""
        import xarray as xr

        seed, run = _checked_draw(seed, run)
        by_layer = [_describe(law, self._place(seed, run, k)) for k, law in enumerate(self._laws)]
        variables = {}
        for name, meaning in COORDINATES.items():
            values = np.array([layer[name] for layer in by_layer])
            variables[name] = (("layer", "node")[: values.ndim], values, {"long_name": meaning})
        shares = reciprocity(self.sample(seed, run))
        variables["reciprocity"] = (("layer",), shares, {"long_name": RECIPROCITY})
        return xr.Dataset(variables, {"layer": np.arange(self.layers), "node": np.arange(self.n)})

    def edges(self, seed: int, run: int, ordered: bool = False) -> tuple[Keys, Ints, Ints]:
        """The `offsets`, `source` and `target` of `sample(seed, run)`, unsorted unless asked."""
        layers = []
        for layer, law in enumerate(self._laws):
            drawn, key = self._place(seed, run, layer), key_of(seed, "edges", layer, self.n, law)
            layers.append(draw_edges(key, run, drawn, law.beta, law.mean_degree))
            if ordered:
                layers[-1].sort()
        offsets = np.array([0, *accumulate(map(len, layers))])
        return offsets, *ends_of(np.concatenate(layers))

    def _place(self, seed: int, run: int, layer: int) -> Coordinates:
        law = self._laws[layer]
        return draw_coordinates(key_of(seed, "coordinates", layer, self.n, law), run, self.n, law)

    @cached_property
    def _laws(self) -> list[LayerLaw]:
        return [self._law(layer) for layer in range(self.layers)]

    def _law(self, layer: int) -> LayerLaw:
        values = (getattr(self, name) for name in LayerLaw._fields)
        law = LayerLaw(*(value[layer] if isinstance(value, tuple) else value for value in values))
        return law._replace(g=min(law.g, FULL_CORRELATION), v=min(law.v, FULL_CORRELATION))

    def _per_layer(self, name: str) -> PerLayer:
        """A parameter as one float, or as a tuple of floats that differ."""
        given = plain(getattr(self, name))
        if isinstance(given, str) or not isinstance(given, Iterable):
            return self._checked(name, given)
        values = tuple(self._checked(name, value) for value in np.ravel(np.array(given, object)))
        if len(values) != self.layers:
            raise InputError(
                f"{name} has {len(values)} values for {self.layers} layers. "
                "Give one number, or one for each layer."
            )
        return values if len(set(values)) > 1 else values[0]

    def _checked(self, name: str, given: object) -> float:
        if name in ("g", "v"):
            return real_number(name, given, 0, 1) + 0.0  # -0.0 would key another stream
        value = real_number(name, given)
        if name == "mean_degree" and not 1e-6 <= value < self.n - 1:
            raise InputError(
                f"mean_degree must be at least 1e-06 and below n − 1 = {self.n - 1:,}; "
                f"got {value:g}."
            )
        if name.startswith("gamma") and value <= 2:
            raise InputError(f"{name} must be above 2, or degrees have no mean; got {value:g}.")
        if name == "beta" and not 1 < value <= 1e6:
            raise InputError(f"beta must be above 1 and at most 1,000,000; got {value:g}.")
        return value


def plain(value: Any) -> Any:
    """An array as a list, and one without dimensions, such as a result's mean, as a number."""
    return np.asarray(value).tolist() if hasattr(value, "dtype") else value


def summarize_sample(net: Multiplex, truth: "xr.Dataset") -> Summary:
    """What came out of one draw. One `g` ties the angles more tightly as N grows."""
    n, edges = len(net.nodes), np.diff(net.offsets)
    names = ("circular_correlation", "pearson_correlation", "reciprocity", "mu")
    columns = {"layer": net.layers, "edges": edges.tolist(), "mean_degree": (edges / n).tolist()}
    columns |= {name: truth[name].values.tolist() for name in names}
    table = Table("Layers", list(columns), list(zip(*columns.values(), strict=True)))
    headline = f"Drew {edges.sum():,} directed edges among {n:,} nodes."
    return Summary(headline, tables=[table], values={"n_nodes": n, **columns})


def _checked_draw(seed: int, run: int) -> tuple[int, int]:
    return whole_number("seed", seed), whole_number("run", run, 0, MOST_RUNS)


def _describe(law: LayerLaw, drawn: Coordinates) -> dict[str, Any]:
    """One layer's value of each of `COORDINATES`."""
    theta, (kappa_out, kappa_in) = 2 * np.pi * drawn.turn, drawn.kappa
    least = law.kappa_min(OUT), law.kappa_min(IN)
    radius = radii(kappa_out, kappa_in, *least, drawn.mu, len(kappa_out))
    values = *theta, kappa_out, kappa_in, *radius, law.beta, drawn.mu, *angle_correlations(*theta)
    return dict(zip(COORDINATES, values, strict=True))
