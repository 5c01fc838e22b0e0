"""A small analysis with every kind of stage, whose tasks log their calls and fail on request."""

import os
import signal
import time
from pathlib import Path

import numpy as np

from daskmux.errors import InputError
from daskmux.runtime.plan import Plan, Spec, Stage, Task, Variable, spans
from daskmux.runtime.runner import execute

CHUNK = 4
WEIGHTS = np.array([1.5, 2.0, 0.25])
LABELS = np.array(["Genève", "<b>", "007"], dtype=object)


def toy(
    *, runs=10, scale=1.0, version=1, cut=0, log=None, fault=None, pause=0.0, memory=0, **options
):
    """`cut` stands for how a release of daskmux cuts the work. It scales the internal sums."""
    inputs = {"weights": WEIGHTS, "labels": LABELS}
    spec = Spec("toy", {"runs": runs, "scale": scale}, inputs, version)
    return execute(plan(spec, log, fault, pause, memory, cut), **options)


def plain(runs, scale=1.0):
    """The values that the toy should give."""
    return np.sqrt(np.arange(runs))[:, None] * WEIGHTS * scale


def plan(spec, log=None, fault=None, pause=0.0, memory=0, cut=0):
    runs = spec.parameters["runs"]
    blocks = spans(runs, CHUNK)
    draws = [Task({"run": block}, seconds=0.02, memory=memory) for block in blocks]
    sums = [
        Task({"block": range(i, i + 1)}, {"run": block}, (cut,)) for i, block in enumerate(blocks)
    ]
    return Plan(
        spec,
        {"run": np.arange(runs), "label": spec.inputs["labels"], "block": len(blocks)},
        {
            "value": Variable(("run", "label"), "f8", "a draw", "m", chunks={"run": CHUNK}),
            "nothing": Variable(("run",), "i4", "only fill values", chunks={"run": CHUNK}),
            "part": Variable(("block", "label"), "f8", "sums", chunks={"block": 1}, internal=True),
            "average": Variable(("label",), "f8", "the mean over runs"),
            "best": Variable((), "i8", "the label with the highest mean"),
        },
        [
            Stage("draw", draw, ("value", "nothing"), tasks=draws),
            Stage("add", add, ("part",), ("value",), sums),
            Stage("merge", merge, ("average",), ("part",), [Task(args=(runs, cut))]),
            Stage("choose", choose, ("best",), ("average",)),
        ],
        shared=(
            spec.inputs["weights"] * spec.parameters["scale"] * spec.version,
            log,
            fault,
            pause,
        ),
        attrs={"fact": np.int64(7)},
    )


def draw(shared, region, inputs):
    weights, log, fault, pause = shared
    runs = region["run"]
    if log:
        with Path(log).open("a") as file:
            file.write("".join(f"{run}\n" for run in runs))
    time.sleep(pause)
    if fault and 9 in runs:
        time.sleep(0.8)  # so that the other draws end first
        if fault == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        raise {"input": InputError, "bug": ZeroDivisionError}[fault]("run 9 is cursed")
    return {"value": np.sqrt(runs)[:, None] * weights, "nothing": np.full(len(runs), -1)}


def add(shared, region, inputs, cut):
    return {"part": inputs["value"].sum(axis=0, keepdims=True) * 2**cut}


def merge(shared, region, inputs, runs, cut):
    return {"average": inputs["part"].sum(axis=0) / runs / 2**cut}


def choose(shared, region, inputs):
    return {"best": inputs["average"].argmax()}


def logged_runs(log):
    return sorted(map(int, log.read_text().split())) if log.exists() else []
