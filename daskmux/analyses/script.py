"""The Python lines that make a result again, from its parameters and its network's history."""

from collections.abc import Sequence
from typing import Any

from daskmux.analyses.calls import NETWORK, Call, Made, Needed, code_in, identifier
from daskmux.network import Multiplex
from daskmux.network.history import Step


def script(made: Made, history: Sequence[Step], store: str | None) -> str:
    """`store` is one that holds the network. It serves where the history cannot make it again."""
    calls: list[Any] = [made]
    lines = [f"result = {made!r}"]
    if NETWORK in code_in(made):
        steps = [_call_of(step) for step in history]
        is_whole = has_origin(history) and not any(_needed(steps))
        if store and not is_whole:
            lines.insert(0, f"net = dm.Multiplex.from_arrays(dm.Job({store!r}).spec.inputs)")
        else:
            lines[:0] = _network_lines(history, steps)
            calls += steps if has_origin(history) else [_FIRST_NETWORK, *steps]
    notes = [f"# Define `{name}` first: {meaning}." for name, meaning in _needed(calls).items()]
    if history and history[0].get("redacted"):
        notes.append("# The URL is given without its login, query and fragment.")
    return "\n".join(["import daskmux as dm", "", *notes, *lines])


_FIRST_NETWORK = Needed("net", "the network, as it was built in memory")


def has_origin(history: Sequence[Step]) -> bool:
    """Whether the history starts with the call that read or generated the network."""
    return bool(history) and "source" in history[0]


def _needed(calls: Sequence[Any]) -> dict[str, str]:
    return {code.text: code.meaning for code in code_in(calls) if isinstance(code, Needed)}


def _call_of(step: Step) -> Made:
    name, arguments = identifier(step["step"]), list[Any]()
    if step.get("source"):
        arguments = [step["source"]]
    elif name == "read":
        arguments = [Needed("data", "the table, graphs or matrices that were read")]
    elif "source" not in step and not hasattr(Multiplex, name) and name != "sample":
        arguments = [NETWORK]
    omitted = {
        keyword: Needed(f"{name}_{identifier(keyword)}", f"what `{name}` was given as `{keyword}`")
        for keyword in step.get("omitted", ())
    }
    return Made(name, Call(*arguments, **step["options"], **omitted))


def _network_lines(history: Sequence[Step], calls: Sequence[Made]) -> list[str]:
    lines: list[str] = []
    for step, made in zip(history, calls, strict=True):
        if "source" in step or made.call.arguments:
            lines.append(f"net = {made!r}")
        elif made.function == "sample" and lines:
            lines[-1] += f".sample{made.call!r}"
        else:
            lines.append(f"net = net.{made.function}{made.call!r}")
    return lines
