"""Cohorts of 2 × 30 simulated subjects with 12 bands of 100 regions, and larger ones."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy import stats

import daskmux as dm
from benchmarks.harness import Row, case, cores, in_new_process, long_case, seconds

GROUPS = ["control"] * 30 + ["patient"] * 30
STUDY = """
import sys, daskmux as dm
cohort = dm.batch(dm.reduce, sys.argv[1], read={"directed": False}, store=sys.argv[2])
dm.consensus(cohort)
dm.group_test(cohort, [subject % 2 for subject in range(cohort.sizes["network"])])
"""


def reduced(subjects=30, **options):
    return dm.batch(dm.reduce, dm.planted_cohort(subjects, **options), dim="subject")


@long_case
def cohort_planted() -> Iterator[Row]:
    """Whether the consensus finds the planted families, and the test the planted band A1."""
    for seed in range(8):
        cohort = reduced(seed=seed)
        time = seconds(lambda c=cohort: (dm.consensus(c), dm.group_test(c, GROUPS)))
        found = dm.consensus(cohort).group.values.tolist() == np.repeat([0, 1, 2], 4).tolist()
        pairs = dm.summarize(dm.group_test(cohort, GROUPS)).values["differing_pairs"]
        note = (
            f"families {'found' if found else 'missed'}; q would choose "
            f"{int(dm.consensus(cohort, by='q', runs=1).n_groups)} groups; {len(pairs)} pairs "
            f"differ, {sum('A1' in pair for pair in pairs)} of them with A1"
        )
        yield Row(f"seed {seed}", time, note=note)


@long_case
def cohort_false_findings() -> Iterator[Row]:
    """How often any pair differs in 1,000 cohorts, drawn from 400 subjects that are alike."""
    pool, random = reduced(200, effect=0), np.random.default_rng(0)
    for design, paired_by in [("unpaired", None), ("paired", [*range(30)] * 2)]:
        least = []

        def test_cohorts(paired_by=paired_by, least=least):
            for seed in range(1000):
                cohort = pool.isel(subject=random.choice(400, 60, replace=False))
                tested = dm.group_test(cohort, GROUPS, paired_by=paired_by, runs=999, seed=seed)
                least.append(float(tested.p_value.min()))

        time = seconds(test_cohorts)
        errors = stats.binomtest(sum(p_value <= 0.05 for p_value in least), len(least))
        low, high = errors.proportion_ci()
        yield Row(design, time, note=f"{errors.statistic:.1%} err ({low:.1%} to {high:.1%})")


@case
def cohort_test() -> Iterator[Row]:
    """9,999 permutations of 66 pairs, against SciPy's vectorized test, on one core."""
    cohort = reduced(n=20)
    distances = cohort.distance.values[:, *np.triu_indices(12, 1)]

    def welch(first, second, axis):
        return stats.ttest_ind(first, second, axis=axis, equal_var=False).statistic

    samples = distances[:30], distances[30:]
    with cores(1):
        ours = seconds(partial(dm.group_test, cohort, GROUPS), 3)
        theirs = seconds(partial(stats.permutation_test, samples, welch, batch=200), 2)
    yield Row("2 × 30 subjects, 12 layers", ours, theirs, "scipy.stats.permutation_test")


def study_memory(save) -> Iterator[Row]:
    matrices = dm.planted_cohort(10).values.astype(np.float32)
    for count in (200, 1000):
        with tempfile.TemporaryDirectory() as name:
            source = save(Path(name), [matrices[subject % 20] for subject in range(count)])
            wall, megabytes = in_new_process(["-c", STUDY, source, Path(name, "cohort.zarr")])
        yield Row(f"{count:,} subjects", wall, note=f"peak {megabytes:.0f} MB")


@long_case
def cohort_memory_array() -> Iterator[Row]:
    """The peak memory from one .npy file to the consensus and the test."""

    def save(folder, subjects):
        np.save(folder / "subjects.npy", subjects)
        return folder / "subjects.npy"

    yield from study_memory(save)


@long_case
def cohort_memory_folder() -> Iterator[Row]:
    """The peak memory from a folder with a file for each subject to the consensus and the test."""

    def save(folder, subjects):
        (folder / "subjects").mkdir()
        for number, matrices in enumerate(subjects):
            np.save(folder / "subjects" / f"s{number}.npy", matrices)
        return folder / "subjects"

    yield from study_memory(save)
