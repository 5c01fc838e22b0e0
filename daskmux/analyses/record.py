"""The record of an analysis: what the command line, export and the report know about it.

Records import nothing heavy, so that `daskmux --help` stays quick. They name the modules that do
the work, and load them on first use.
"""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

lazy import xarray as xr

from daskmux.analyses.calls import NETWORK, Call, Needed
lazy from daskmux.analyses.summary import Summary, Table
lazy from daskmux.network.history import history_of, history_sentence, input_sentence
lazy from daskmux.runtime.plan import Arrays, Plan, Spec


@dataclass(frozen=True)
class Parameter:
    """A keyword of an analysis, and the option of its command."""

    name: str
    default: Any
    """The public function's signature takes its default from here."""
    help: str
    kind: type | None = None
    """What the option's text becomes, if that is not the type of the default."""
    opposite: str = ""
    """The option that means False, if it is not "no-" and the name."""
    metavar: str | None = None


@dataclass(frozen=True)
class Analysis:
    """One analysis."""

    name: str
    """Of its public function and its command, and in the `analysis` attribute of its results."""
    version: int
    """Raise it when the same call comes to give other values, so that stores are not mixed up."""
    purpose: str
    """The help of its command."""
    module: str
    """Has the public function, `plan(spec)` and `summarize(result)`. It may have `tables(result)`,
    for those that are too long for a terminal, and `recipe_call(result)`, if the job's parameters
    are not simply the function's keywords."""
    parameters: Sequence[Parameter] = ()
    takes_network: bool = True
    """If so, its command is made from this record. Otherwise `cli/commands` has it."""
    figures: str = ""
    """The function in `daskmux.plot` that lists its figures, as "module:function"."""
    tree: str = ""
    """The variable that holds a tree of layers, if there is one."""
    groups: str = ""
    """The variable that holds each layer's group, if there is one."""

    @property
    def function(self) -> Callable[..., xr.Dataset]:
        function: Callable[..., xr.Dataset] = getattr(import_module(self.module), self.name)
        return function

    def spec(
        self,
        parameters: Mapping[str, Any],
        inputs: Arrays,
        history: Sequence[Mapping[str, Any]] = (),
    ) -> Spec:
        """A job of this analysis. `history` is that of its network."""
        return Spec(self.name, parameters, inputs, self.version, history)

    def plan(self, spec: Spec) -> Plan:
        plan: Plan = import_module(self.module).plan(spec)
        return plan

    def summarize(self, result: xr.Dataset) -> Summary:
        """The module's summary, with the history of the network before its method."""
        summary: Summary = import_module(self.module).summarize(result)
        history = history_of(result)
        method = f"{history_sentence(history)} {summary.method}".strip()
        return replace(summary, input=summary.input or input_sentence(history), method=method)

    def call(self, result: xr.Dataset) -> Call:
        """The arguments with which the public function makes this result again."""
        module = import_module(self.module)
        if hasattr(module, "recipe_call"):
            call: Call = module.recipe_call(result)
            return call
        parameters = json.loads(result.attrs["parameters"])
        signature = inspect.signature(self.function).parameters
        arguments = [
            NETWORK if name == "net" else Needed(name, f"what `{self.name}` was given as `{name}`")
            for name, parameter in signature.items()
            if parameter.default is parameter.empty
            and parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
            and name not in parameters
        ]
        keywords = {name: value for name, value in parameters.items() if name in signature}
        return Call(*arguments, **keywords)

    def tables(self, result: xr.Dataset) -> list[Table]:
        module = import_module(self.module)
        return module.tables(result) if hasattr(module, "tables") else []
