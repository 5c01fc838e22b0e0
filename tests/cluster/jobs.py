"""A small job of every analysis. As a script, it runs or resumes them all in one folder."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import daskmux as dm


def draw(rng, n):
    return dm.Multiplex.from_matrices(rng.random((2, n, n)) < 0.2, directed=True)


def measure(net, rng):
    return {"edges": np.diff(net.offsets), "noise": rng.random()}


MODEL = dm.GeometricModel(n=120, layers=4, g=0.5)
NET = MODEL.sample(seed=1)
TRUTH = MODEL.coordinates(seed=1)
TWO_LAYERS = NET.select(layers=NET.layers[:2])
COHORT = {"all": NET, "fewer": NET.select(NET.layers[1:], NET.nodes[:80]), "two": TWO_LAYERS}
SUBJECTS = dm.planted_cohort(4, n=20, families=2, bands=2)
REDUCTIONS = dm.batch(dm.reduce, SUBJECTS, dim="subject")
JOBS = {
    "entropy": (dm.entropy, [NET], {}),
    "reduce": (dm.reduce, [NET], {}),
    "recompute": (dm.reduce, [NET], {"linkage": "recompute"}),
    "exhaustive": (dm.exhaustive, [NET], {"landscape": True}),
    "stability": (dm.stability, [NET], {"runs": 6}),
    "redundancy": (dm.redundancy, [NET], {}),
    "similarity": (dm.similarity, [NET], {}),
    "describe": (dm.describe, [NET], {}),
    "explain": (dm.explain, [NET, *NET.layers[:2]], {}),
    "robustness": (dm.robustness, [MODEL], {"sweep": {"g": [0, 1]}, "runs": 6}),
    "reshuffle": (dm.reshuffle_test, [TWO_LAYERS], {"runs": 4}),
    "critical_nodes": (dm.critical_nodes, [TWO_LAYERS], {}),
    "embed": (dm.embed, [TWO_LAYERS], {}),
    "correlation": (dm.correlation, [TRUTH], {}),
    "validate": (dm.validate, [TRUTH, NET], {"pairs": 100, "replicas": 2}),
    "predict_links": (dm.predict_links, [TRUTH, NET], {}),
    "batch": (dm.batch, [dm.reduce, COHORT], {}),
    "consensus": (dm.consensus, [REDUCTIONS], {"runs": 20}),
    "group_test": (dm.group_test, [REDUCTIONS, SUBJECTS.diagnosis], {"runs": 99}),
    "ensemble": (dm.ensemble, [measure, dm.Model(draw)], {"sweep": {"n": [9, 20]}, "runs": 600}),
}
WITH_FUNCTIONS = ("ensemble",)
"""A store keeps no code, so these resume only when their call is repeated."""


def run(name, **options):
    analysis, arguments, parameters = JOBS[name]
    return analysis(*arguments, **parameters, **options)


def submit(name, **options):
    analysis, arguments, parameters = JOBS[name]
    return dm.submit(analysis, *arguments, **parameters, **options)


def resume(name, store, client=None, detach=False):
    if name not in WITH_FUNCTIONS:
        dm.Job(store).resume(client=client, detach=detach)
    elif detach:
        submit(name, store=store, client=client)
    else:
        run(name, store=store, client=client)


def resume_all(folder, **options):
    for name in JOBS:
        resume(name, folder / name, **options)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    if len(sys.argv) > 2:
        with dm.connect(sys.argv[2]) as client, ThreadPoolExecutor(len(JOBS)) as pool:
            list(pool.map(lambda name: run(name, store=folder / name, client=client), JOBS))
    else:
        print("ready", flush=True)
        sys.stdin.read()
        resume_all(folder)
