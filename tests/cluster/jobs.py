"""A small job of every analysis. As a script, it runs or resumes them all in one folder."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import daskmux as dm

MODEL = dm.GeometricModel(n=120, layers=4, g=0.5)
NET = MODEL.sample(seed=1)
TWO_LAYERS = NET.select(layers=NET.layers[:2])
JOBS = {
    "entropy": (dm.entropy, NET, {}),
    "reduce": (dm.reduce, NET, {}),
    "recompute": (dm.reduce, NET, {"linkage": "recompute"}),
    "exhaustive": (dm.exhaustive, NET, {"landscape": True}),
    "stability": (dm.stability, NET, {"runs": 6}),
    "robustness": (dm.robustness, MODEL, {"sweep": {"g": [0, 1]}, "runs": 6}),
    "reshuffle": (dm.reshuffle_test, TWO_LAYERS, {"runs": 4}),
    "embed": (dm.embed, TWO_LAYERS, {}),
    "correlation": (dm.correlation, MODEL.coordinates(seed=1), {}),
}


def run(name, **options):
    analysis, source, parameters = JOBS[name]
    return analysis(source, **parameters, **options)


def submit(name, **options):
    analysis, source, parameters = JOBS[name]
    return dm.submit(analysis, source, **parameters, **options)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    if len(sys.argv) > 2:
        with dm.connect(sys.argv[2]) as client, ThreadPoolExecutor(len(JOBS)) as pool:
            list(pool.map(lambda name: run(name, store=folder / name, client=client), JOBS))
    else:
        print("ready", flush=True)
        sys.stdin.read()
        for name in JOBS:
            dm.Job(folder / name).resume()
