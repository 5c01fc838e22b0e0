"""How a result of attacks was made: its methods paragraph, its citations and its call."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import xarray as xr

from daskmux.analyses.calls import NETWORK, Call, Made, Needed
from daskmux.analyses.citations import DIRECTED_MODEL, GIANT_CASCADE, MUTUAL_CASCADE
from daskmux.analyses.functions import function_name, is_reference
from daskmux.analyses.results import parameters_of
from daskmux.analyses.robustness import ROBUSTNESS
from daskmux.analyses.robustness.model import GeometricModel
from daskmux.analyses.robustness.orders import NAMED_ORDERS
from daskmux.analyses.robustness.rules import FROM_TABLE, AttackRule
from daskmux.analyses.sweeps import Sweep, as_text
from daskmux.network.labels import counted

_CASCADE_CITATIONS = {"mutual": MUTUAL_CASCADE, "giant": GIANT_CASCADE}
_SENTENCES = {
    "isolation": "A node left without edges in a layer failed there, and component sizes were "
    "averaged over layers.",
    "mutual": "Components were the largest sets of nodes that are connected, through their own "
    "members, in every layer.",
    "giant": "A node outside its layer's largest component failed there, and the survivors were "
    "averaged over layers.",
    "union": "No failure spread, and a path could use any layer.",
    "strong": "Strong components had to follow the direction of edges.",
    "weak": "Weak components ignored the direction of edges.",
    "any": "A node with supports failed when it had lost all of them.",
    "all": "A node with supports failed when it had lost one of them.",
}
_ON_EXTRAPOLATION = (
    " Thresholds were extrapolated by a weighted fit of pc(N) = pc∞ + a·N^(-b), with b between 0.2 "
    "and 1, and have 95% profile likelihood intervals."
)
_RESHUFFLES = {
    "targets": "applied one random permutation to the targets of all edges in all layers",
    "nodes": "permuted the nodes of each layer on their own",
    "edges": "rewired each layer and kept its degrees",
    "layers": "dealt the edges to other layers",
}
_MODEL_FIELDS = [field.name for field in fields(GeometricModel)]


def values_taken(parameters: Mapping[str, Any], name: str) -> list[Any]:
    """The values of one parameter in a job, whether it is swept or not."""
    fixed = parameters.get(name, getattr(AttackRule, name, None))
    return dict(parameters.get("sweep", ())).get(name, [fixed])  # type: ignore[no-any-return]


def method(result: xr.Dataset) -> str:
    """The methods paragraph."""
    parameters = parameters_of(result)
    sentences = [
        *_on_the_network(parameters),
        *(
            f"{removed(result).capitalize()} were removed {_on_the_order(word)}"
            for word in values_taken(parameters, "attack")
        ),
        *_on_the_targets(result, parameters),
        rule_text(result),
    ]
    pc = "the smallest kept fraction"
    if "pc_skipped" not in result:
        pc = f"the smallest of {len(parameters['p'])} kept fractions"
    return (
        f"{' '.join(dict.fromkeys(sentences))} pc is {pc} at which the largest component exceeded "
        f"√N nodes. Means over {counted(parameters['runs'], 'run')} (seed {parameters['seed']}) "
        f"have 95% Student intervals.{_ON_EXTRAPOLATION if 'pc_infinite' in result else ''}"
    )


def removed(result: xr.Dataset) -> str:
    """What was attacked: "nodes", "edges", or both."""
    if "remove" in result.coords:
        return " or ".join(result["remove"].values.ravel())
    return " or ".join(values_taken(parameters_of(result), "remove"))


def rule_text(result: xr.Dataset) -> str:
    """The sentences on who failed, and on what a component is."""
    parameters = parameters_of(result)
    connectivities = [_SENTENCES[choice] for choice in values_taken(parameters, "connectivity")]
    return " ".join([*_on_the_cascade(result, parameters), *connectivities])


def citations(result: xr.Dataset) -> list[str]:
    """The papers that define the rules of a result."""
    cascades, attacks = (values_taken(parameters_of(result), at) for at in ("cascade", "attack"))
    papers = [paper for name, paper in _CASCADE_CITATIONS.items() if name in cascades]
    papers += [order.citation for name, order in NAMED_ORDERS.items() if name in attacks]
    return [DIRECTED_MODEL, *filter(None, papers)]


def recipe_call(result: xr.Dataset) -> Call:
    """The call that makes a result again."""
    parameters = parameters_of(result)
    sweep, kind = Sweep.of(parameters), parameters.get("network")
    names = [*(parameter.name for parameter in ROBUSTNESS.parameters), "attacked_layers"]
    keywords = {name: parameters[name] for name in names if name in parameters}
    if parameters["p"] == [step / 100 for step in range(100, -1, -1)]:
        del keywords["p"]
    if "attack" in keywords:
        keywords["attack"] = _attack_argument(keywords["attack"], "order")
    keywords |= dependencies_argument(parameters)
    if "n_protected" in result.attrs:
        keywords["protected"] = Needed("protected", "the protected nodes")
    swept: dict[str, Any] = {}
    for name, values in sweep.values.items():
        if name == "attack":
            values = [_attack_argument(word, f"order_{at}") for at, word in enumerate(values, 1)]
        if name != "network":
            is_named = name in sweep.names
            swept[name] = dict(zip(sweep.names[name], values, strict=True)) if is_named else values
    if swept:
        keywords["sweep"] = swept

    by = {"by": parameters["by"]} if "by" in parameters else {}
    if kind == "model":
        given = {name: parameters[name] for name in _MODEL_FIELDS if name in parameters}
        if "layers" in sweep.values:  # the default number may not fit a list by layer
            given["layers"] = sweep.values["layers"][0]
        return Call(Made("GeometricModel", Call(**given)), **keywords)
    if kind == "reshuffled":
        return Call(Made("Reshuffled", Call(NETWORK, **by)), **keywords)
    is_network = kind in ("original", None)
    return Call(NETWORK if is_network else Needed("model", "the model"), **by, **keywords)


def dependencies_argument(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The keyword of a call that gives a job's dependencies again, if it has any."""
    if not (source := parameters.get("dependencies")):
        return {}
    table = Needed("dependencies", "the table of dependencies")
    return {"dependencies": table if source == FROM_TABLE else source}


def _attack_argument(word: str, variable: str) -> Any:
    return word if word in NAMED_ORDERS else Needed(variable, "the attack's nodes or function")


def _on_the_network(parameters: Mapping[str, Any]) -> list[str]:
    kinds = values_taken(parameters, "network")
    if "model" in kinds:
        way = "directed" if parameters.get("directed", True) else "undirected"
        unused = ["directed"] if way == "directed" else ["directed", "g", "v"]
        if values_taken(parameters, "gamma") != [None]:
            unused += ["gamma_out", "gamma_in"]
        settings = [
            f"{name} {' or '.join(map(as_text, values_taken(parameters, name)))}"
            for name in _MODEL_FIELDS
            if name not in unused and values_taken(parameters, name) != [None]
        ]
        return [f"Each run drew a network from the {way} geometric model ({'; '.join(settings)})."]
    if "reshuffled" in kinds:
        return [f"Each reshuffle {_RESHUFFLES[parameters.get('by', 'targets')]}."]
    return [] if "original" in kinds else ["Each run drew a new network from the given model."]


def _on_the_order(word: str) -> str:
    if is_reference(word):
        return f"in the order that the function {function_name(word)} gave."
    if word in NAMED_ORDERS:
        return NAMED_ORDERS[word].method
    return "in a given order."


def _on_the_targets(result: xr.Dataset, parameters: Mapping[str, Any]) -> list[str]:
    sentences = []
    if layers := parameters.get("attacked_layers"):
        sentences.append(f"The attack, and p, covered only {', '.join(map(str, layers))}.")
    if protected := result.attrs.get("n_protected"):
        sentences.append(f"It spared {counted(protected, 'protected node')}.")
    return sentences


def _on_the_cascade(result: xr.Dataset, parameters: Mapping[str, Any]) -> list[str]:
    cascades, source = values_taken(parameters, "cascade"), parameters.get("dependencies")
    sentences = [_SENTENCES[cascade] for cascade in cascades]
    if "giant" in cascades and result.attrs["analysis"] != "critical_nodes":
        cumulative = parameters.get("cumulative", False)
        rules = [
            AttackRule("giant", attack=word, remove=remove, cumulative=cumulative)
            for word in values_taken(parameters, "attack")
            for remove in values_taken(parameters, "remove")
        ]
        if any(rule.accumulates for rule in rules):
            sentences.append("Where a cascade followed each removal, failures accumulated.")
        if not all(rule.accumulates for rule in rules):
            sentences.append("For a fixed order, each kept fraction began from the intact network.")
    if source:
        origin = "a table" if source == FROM_TABLE else "the edges between layers"
        sentences.append(f"Dependencies came from {origin}.")
        sentences += [_SENTENCES[needs] for needs in values_taken(parameters, "needs")]
    elif cascades != ["union"]:
        shares = ", ".join(map(as_text, values_taken(parameters, "coupling")))
        sentences.append(f"The fraction of nodes whose failure crossed all layers was {shares}.")
    if source or "exempt" in values_taken(parameters, "absent"):
        sentences.append(
            "A node was exempt from the layers where it had no edge, and N was each layer's own "
            "number of nodes."
        )
    return sentences
