"""A user's own generator of networks."""

import copy
import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from daskmux.analyses.custom.sources import as_network
from daskmux.analyses.functions import UserFunction, function_of, keywords_of
from daskmux.analyses.models import NetworkModel, SpecEntry, checked_draw
from daskmux.analyses.sweeps import Sweep
from daskmux.errors import InputError, unwrapped
from daskmux.kernels.streams import stream
from daskmux.network import Multiplex
from daskmux.runtime.plan import Spec


class Model(NetworkModel):
    """A function of your own that draws networks, for `ensemble` and `robustness`.

    Parameters
    ----------
    draw : function
        It is called as ``draw(rng, **parameters)``, and returns a Multiplex, or graphs or matrices
        that `read` takes. It takes all its randomness from `rng`, a NumPy Generator that depends
        on the seed and the run alone. The model keeps a copy of it, as it is now.
    **parameters
        The values of its other arguments. A sweep may vary any of them.

    Examples
    --------
    >>> import daskmux as dm
    >>> def two_random_layers(rng, n, k):
    ...     edges = rng.random((2, n, n)) < k / n
    ...     return dm.Multiplex.from_matrices(edges, directed=True)
    >>> dm.Model(two_random_layers, n=50, k=4)
    Model(two_random_layers, n=50, k=4)
    """

    kind = "function"
    title = "Model"

    def __init__(self, draw: Callable[..., Any], /, **parameters: Any) -> None:
        self._keywords = [*dict.fromkeys([*keywords_of(draw, "draw", parameters), *parameters])]
        given = {name: unwrapped(value) for name, value in parameters.items()}
        self._values = {name: value for name, value in given.items() if _is_plain(value)}
        # Arrays, networks and the like become part of the function, and so of its fingerprint.
        captured = {name: value for name, value in given.items() if name not in self._values}
        self._draw = UserFunction.of(functools.partial(draw, **captured), "draw")

    def sample(self, seed: int = 0, run: int = 0) -> Multiplex:
        """Draw the network of one run.

        Parameters
        ----------
        seed, run : int, default 0
            With those of a job, this is the network that the job drew.

        Returns
        -------
        Multiplex

        Examples
        --------
        >>> import daskmux as dm
        >>> model = dm.Model(lambda rng, n: rng.random((2, n, n)), n=5)
        >>> model.sample(seed=1) == model.sample(seed=1)
        True
        """
        seed, run = checked_draw(seed, run)
        drawn = self._draw(stream(seed, "draw", run), **self._values)
        net = None if isinstance(drawn, str) else as_network(drawn, {})
        if not isinstance(net, Multiplex):
            raise InputError(
                f"{self._draw.name} must return a Multiplex, or graphs or matrices with one for "
                f"each layer; it returned {drawn!r:.60}."
            )
        return net

    def __repr__(self) -> str:
        return model_text(self._draw.name, self._values).removeprefix("dm.")

    def _spec_entry(self) -> SpecEntry:
        model = {"draw": self._draw.reference, "values": self._values, "keywords": self._keywords}
        return SpecEntry({"model": model}, functions=[self._draw])

    @classmethod
    def _from_spec(cls, spec: Spec) -> Self:
        model, stored = cls.__new__(cls), spec.parameters["model"]
        model._draw = function_of(spec, stored["draw"])
        model._keywords, model._values = stored["keywords"], stored["values"]
        swept = Sweep.of(spec.parameters).values.keys() & model._keywords
        return model._with_values({name: spec.parameters[name] for name in swept})

    def _sweepable(self) -> Sequence[str]:
        return self._keywords

    def _with_values(self, values: Mapping[str, Any]) -> Self:
        model = copy.copy(self)
        model._values = {**self._values, **values}
        return model


def model_text(name: str, values: Mapping[str, Any]) -> str:
    """The Python that makes a model."""
    return f"dm.Model({', '.join([name, *(f'{key}={value!r}' for key, value in values.items())])})"


def _is_plain(value: Any) -> bool:
    """Whether JSON gives the value back as it is."""
    return type(value) in (type(None), bool, int, str) or (
        type(value) is float and math.isfinite(value)
    )
