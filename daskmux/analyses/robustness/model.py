"""The geometric multiplex model, as users set it up and draw from it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from itertools import accumulate
from typing import Any, Self

import numpy as np
import xarray as xr
from dask.utils import format_bytes

from daskmux.analyses.models import DrawnEdges, NetworkModel, NetworkSize, SpecEntry, checked_draw
from daskmux.analyses.robustness import (
    BETA,
    CROSS_G,
    CROSS_V,
    GAMMA_IN,
    GAMMA_OUT,
    LAYER_COUNT,
    MEAN_DEGREE,
    NODE_COUNT,
    G,
    V,
)
from daskmux.analyses.summary import Summary, Table
from daskmux.analyses.sweeps import MOST_POINTS, as_list, plain
from daskmux.errors import InputError, real_number, true_or_false, whole_number
from daskmux.kernels.circular.correlation import circular_correlation
from daskmux.kernels.draws import key_of
from daskmux.kernels.geometric.coordinates import (
    IN,
    OUT,
    Coordinates,
    LayerLaw,
    coordinates_at,
    draw_places,
    draw_tied_places,
    radii,
    undirected,
)
from daskmux.kernels.geometric.edges import draw_edges, ends_of
from daskmux.network import Multiplex
from daskmux.network.reciprocity import RECIPROCITY, reciprocity
from daskmux.runtime.plan import Spec
from daskmux.runtime.resources import SMALL_TASK, memory_limit

PerLayer = float | Sequence[float]

FULL_CORRELATION = 0.99
OPTIONAL = ("directed", "gamma", "cross_g", "cross_v")
"""A job names these parameters only if they are set."""
MOST_COPIES = 10**9
MOST_EDGES = 2 * 10**9
BYTES_PER_EDGE, BYTES_PER_NODE = 28, 120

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
class GeometricModel(NetworkModel):
    """Random layers whose nodes lie on a circle and link to those nearby.

    `mean_degree`, the exponents, `beta`, `g` and `v` are each one number, or one for each layer.
    All but `directed` can be swept.

    Parameters
    ----------
    n : int, default 10000
        The number of nodes.
    layers : int, default 2
        The number of layers.
    mean_degree : float, default 6
        The mean out-degree, or the mean degree of an undirected layer.
    gamma_out, gamma_in : float, default 2.6
        The exponents of the out-degrees and in-degrees, above 2.
    beta : float, default 3.5
        How sharply links prefer near nodes, above 1.
    g : float, default 0
        Ties a node's angle as a source to its angle as a target. From 0 to 1, where anything
        above 0.99 means 0.99.
    v : float, default 0
        Ties a node's out-degree to its in-degree, on the same scale.
    directed : bool, default True
        If False, a node has one angle and one hidden degree in a layer, so `g` and `v` stay 0.
    gamma : float, optional
        One exponent in place of `gamma_out` and `gamma_in`, as an undirected layer has.
    cross_g, cross_v : float, default 0
        Tie each further layer's angles and hidden degrees to the first layer's, on the scale of
        `g` and `v`. They are the g and ν of Kleineberg et al. In directed layers they act on the
        in-coordinates.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.GeometricModel(n=100, layers=3, g=[0, 0.5, 1]).sample().layers
    (0, 1, 2)
    >>> dm.GeometricModel(n=100, directed=False, cross_g=0.8, cross_v=0.5).sample().directed
    (False, False)
    """

    kind = "model"
    title = "Geometric model"

    n: int = NODE_COUNT.default
    layers: int = LAYER_COUNT.default
    mean_degree: PerLayer = MEAN_DEGREE.default
    gamma_out: PerLayer = GAMMA_OUT.default
    gamma_in: PerLayer = GAMMA_IN.default
    beta: PerLayer = BETA.default
    g: PerLayer = G.default
    v: PerLayer = V.default
    directed: bool = True
    gamma: PerLayer | None = None
    cross_g: float = CROSS_G.default
    cross_v: float = CROSS_V.default

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", whole_number("n", self.n, 2, MOST_COPIES))
        layers = whole_number("layers", self.layers, 1, MOST_COPIES // self.n)
        object.__setattr__(self, "layers", layers)
        for name in LayerLaw._fields:
            object.__setattr__(self, name, self._per_layer(name))
        for name in ("cross_g", "cross_v"):
            object.__setattr__(self, name, self._checked(name, getattr(self, name)))
        object.__setattr__(self, "directed", true_or_false("directed", self.directed))
        if self.gamma is not None:
            object.__setattr__(self, "gamma", self._per_layer("gamma"))
        self._refuse_contradictions()
        if self.n_edges > MOST_EDGES:
            raise InputError(
                f"This model has {self.n_edges:,} edges, and the most is {MOST_EDGES:,}. "
                "Lower n, layers or mean_degree."
            )

    @property
    def n_edges(self) -> int:
        """The expected number of edges in all layers."""
        degrees = self.n * self.layers * float(np.mean(self.mean_degree))
        return round(degrees if self.directed else degrees / 2)

    def sample(self, seed: int = 0, run: int = 0) -> Multiplex:
        """Draw a network.

        Parameters
        ----------
        seed, run : int, default 0
            It is the network that `robustness` attacks in that run, with that seed.

        Returns
        -------
        Multiplex
            Layers without weights, whose nodes and layers are numbered from 0.

        Examples
        --------
        >>> import daskmux as dm
        >>> len(dm.GeometricModel(n=100).sample(seed=1).nodes)
        100
        """
        self._require_memory()
        seed, run = checked_draw(seed, run)
        _, offsets, source, target, directed = self._edges(seed, run, ordered=True)
        net = Multiplex(
            *self._labels(seed), directed, offsets, source, target, np.ones(len(source))
        )
        settings = {name: plain(np.array(value)) for name, value in self._settings().items()}
        draw = {"seed": seed, "run": run}
        return net.with_origin("GeometricModel", settings).with_step("sample", draw)

    def coordinates(self, seed: int = 0, run: int = 0) -> xr.Dataset:
        """Give the hidden coordinates of a drawn network, named as `embed` names them.

        Parameters
        ----------
        seed, run : int, default 0
            As in `sample`.

        Returns
        -------
        xarray.Dataset
            - ``theta_out``, ``theta_in``, ``kappa_out``, ``kappa_in``, ``r_out`` and
              ``r_in(layer, node)``: angles, hidden degrees and radii, as a source and as a target.
            - ``beta`` and ``mu(layer)``: the law of edges, with its calibrated density.
            - ``circular_correlation`` and ``pearson_correlation(layer)``: of the two angles.
            - ``reciprocity(layer)``: the share of edges that go both ways.
            - ``directed(layer)``: only in an undirected model, where it is 0, and where the out-
              and in-coordinates are the same.

        Examples
        --------
        >>> import daskmux as dm
        >>> dm.GeometricModel(n=100).coordinates().theta_out.shape
        (2, 100)
        """
        self._require_memory()
        seed, run = checked_draw(seed, run)
        by_layer = list(map(_describe, self._laws, self._coordinates(seed, run), strict=True))
        variables = {}
        for name, meaning in COORDINATES.items():
            values = np.array([layer[name] for layer in by_layer])
            variables[name] = (("layer", "node")[: values.ndim], values, {"long_name": meaning})
        shares = reciprocity(self.sample(seed, run))
        variables["reciprocity"] = (("layer",), shares, {"long_name": RECIPROCITY})
        if not self.directed:
            flags = np.zeros(self.layers, np.int8)
            variables["directed"] = (("layer",), flags, {"long_name": "0 for an undirected layer"})
        return xr.Dataset(variables, {"layer": np.arange(self.layers), "node": np.arange(self.n)})

    def _spec_entry(self) -> SpecEntry:
        return SpecEntry(self._settings())

    def _settings(self) -> dict[str, Any]:
        """The parameters, without those of `OPTIONAL` that are not in use."""
        settings = asdict(self)
        unused = [name for name in OPTIONAL if settings[name] == getattr(GeometricModel, name)]
        return {name: value for name, value in settings.items() if name not in unused}

    @classmethod
    def _from_spec(cls, spec: Spec) -> Self:
        names = {field.name for field in fields(cls)}
        return cls(**{name: value for name, value in spec.parameters.items() if name in names})

    def _sweepable(self) -> list[str]:
        return [field.name for field in fields(self) if field.name != "directed"]

    def _swept_value(self, name: str, value: Any) -> Any:
        """The ranges are checked with the other values of each point."""
        if name in ("n", "layers"):
            return whole_number(name, value)
        if isinstance(value, str) or not np.iterable(value):
            return real_number(name, value) + 0.0
        return [real_number(name, one) + 0.0 for one in as_list(name, value, MOST_POINTS)]

    def _labels(self, seed: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
        return tuple(range(self.n)), tuple(range(self.layers))

    def _size(self) -> NetworkSize:
        return NetworkSize(self.n, self.layers, self.n_edges)

    def _require_memory(self) -> None:
        needed = BYTES_PER_EDGE * self.n_edges + BYTES_PER_NODE * self.n
        if needed > SMALL_TASK and needed > (limit := memory_limit()):
            raise InputError(
                f"A network of this model needs {format_bytes(needed)} of memory, and this "
                f"machine has {format_bytes(limit)}. Lower n, layers or mean_degree."
            )

    def _edges(self, seed: int, run: int, ordered: bool = False) -> DrawnEdges:
        layers = []
        for layer, drawn in enumerate(self._coordinates(seed, run)):
            law = self._laws[layer]
            key = key_of(seed, "edges", layer, self.n, law)
            edges = draw_edges(key, run, drawn, law.beta, law.mean_degree)
            if not self.directed:  # Each pair was drawn in both directions, and one of them counts.
                edges = edges[np.less(*ends_of(edges))]
            if ordered:
                edges.sort()
            layers.append(edges)
        offsets = np.array([0, *accumulate(map(len, layers))])
        directed = (self.directed,) * self.layers
        return DrawnEdges(self.n, offsets, *ends_of(np.concatenate(layers)), directed)

    def _coordinates(self, seed: int, run: int) -> Iterator[Coordinates]:
        """Each layer's in turn."""
        cross = min(self.cross_g, FULL_CORRELATION), min(self.cross_v, FULL_CORRELATION)
        first = None
        for layer, law in enumerate(self._laws):
            key = key_of(seed, "coordinates", layer, self.n, law)
            if first is None:
                places = draw_places(key, run, self.n, law)
                first = places if any(cross) else None
            else:
                places = draw_tied_places(key, run, first, law, *cross)
            yield coordinates_at(places if self.directed else undirected(places), law)

    @cached_property
    def _laws(self) -> list[LayerLaw]:
        return [self._law(layer) for layer in range(self.layers)]

    def _law(self, layer: int) -> LayerLaw:
        named = {name: getattr(self, name) for name in LayerLaw._fields}
        if self.gamma is not None:
            named |= {"gamma_out": self.gamma, "gamma_in": self.gamma}
        values = named.values()
        law = LayerLaw(*(value[layer] if isinstance(value, tuple) else value for value in values))
        return law._replace(g=min(law.g, FULL_CORRELATION), v=min(law.v, FULL_CORRELATION))

    def _refuse_contradictions(self) -> None:
        exponents = self.gamma_out, self.gamma_in
        if self.gamma is not None and exponents != (GAMMA_OUT.default, GAMMA_IN.default):
            raise InputError("Give either gamma, or gamma_out and gamma_in.")
        if not self.directed and self.gamma_out != self.gamma_in:
            raise InputError("An undirected layer has one exponent. Give it as gamma (--gamma).")
        if not self.directed and (self.g or self.v):
            raise InputError(
                "g and v tie a node's two places within a directed layer, and in an undirected "
                "one it has only one. To tie the layers to each other, as Kleineberg et al. do, "
                "give cross_g and cross_v (--cross-g, --cross-v)."
            )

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
        if name in ("g", "v", "cross_g", "cross_v"):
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


def summarize_sample(net: Multiplex, truth: xr.Dataset) -> Summary:
    """What came out of one draw. One `g` ties the angles more tightly as N grows."""
    n, edges = len(net.nodes), np.diff(net.offsets)
    of_direction = ("circular_correlation", "pearson_correlation", "reciprocity")
    names = (*of_direction, "mu") if net.directed[0] else ("mu",)
    degrees = edges / n if net.directed[0] else 2 * edges / n
    columns = {"layer": net.layers, "edges": edges.tolist(), "mean_degree": degrees.tolist()}
    columns |= {name: truth[name].values.tolist() for name in names}
    table = Table("Layers", list(columns), list(zip(*columns.values(), strict=True)))
    kind = "directed" if net.directed[0] else "undirected"
    headline = f"Drew {edges.sum():,} {kind} edges among {n:,} nodes."
    return Summary(headline, tables=[table], values={"n_nodes": n, **columns})


def _describe(law: LayerLaw, drawn: Coordinates) -> dict[str, Any]:
    """One layer's value of each of `COORDINATES`."""
    theta, (kappa_out, kappa_in) = 2 * np.pi * drawn.turn, drawn.kappa
    least = law.kappa_min(OUT), law.kappa_min(IN)
    radius = radii(kappa_out, kappa_in, *least, drawn.mu, len(kappa_out))
    correlations = circular_correlation(*theta), np.asarray(np.corrcoef(theta))[0, 1]
    values = *theta, kappa_out, kappa_in, *radius, law.beta, drawn.mu, *correlations
    return dict(zip(COORDINATES, values, strict=True))
