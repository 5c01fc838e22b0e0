import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import daskmux as dm
from daskmux.analyses.cohorts import group_test as module

UPPER = np.triu_indices(6, 1)
GROUPS = ["control"] * 8 + ["patient"] * 8
PEOPLE = [*range(8), *reversed(range(8))]


def with_distances(cohort, condensed):
    distance = np.zeros(cohort.distance.shape)
    distance[:, *UPPER] = condensed
    return cohort.assign(distance=cohort.distance.copy(data=distance + distance.swapaxes(1, 2)))


@pytest.fixture(scope="module")
def tested(cohort):
    return dm.group_test(cohort, GROUPS)


@pytest.mark.parametrize("paired", [False, True])
def test_p_values_are_those_of_all_permutations(cohort, paired):
    rows = [*range(6), *range(10, 16)] if paired else [*range(4), *range(8, 14)]
    part, groups = cohort.isel(subject=rows), np.take(GROUPS, rows)
    distances = part.distance.values[:, *UPPER]
    first, second = distances[groups == "control"], distances[groups == "patient"]
    second = second[::-1] if paired else second

    def t(first, second, axis=0):
        if paired:
            return stats.ttest_rel(second, first, axis=axis).statistic
        return stats.ttest_ind(second, first, axis=axis, equal_var=False).statistic

    kind = "samples" if paired else "independent"
    every = stats.permutation_test((first, second), t, permutation_type=kind, vectorized=True)
    largest = np.abs(every.null_distribution).max(axis=1)
    expected = (largest[:, None] >= np.abs(t(first, second)) - 1e-9).mean(axis=0)
    result = dm.group_test(part, groups, paired_by=np.take(PEOPLE, rows) if paired else None)
    np.testing.assert_allclose(result.t.values[UPPER], t(first, second), atol=1e-5)
    np.testing.assert_allclose(result.p_value.values[UPPER], expected, atol=0.02)
    assert result.p_value.min() == pytest.approx(expected.min(), abs=0.006)
    np.testing.assert_allclose(result.difference.values[UPPER], second.mean(0) - first.mean(0))


def test_the_planted_band_is_found_and_marked(tested):
    summary = dm.summarize(tested)
    assert sorted(summary.values["differing_pairs"]) == [("A1", "A2"), ("A1", "A3")]
    assert summary.findings[0] == "The layer A1 is in all of these pairs."
    cells, frames = dm.plot.differences.chart(tested).marks
    assert cells.values[0, 1] == tested.difference[0, 1] > 0
    centres = zip(frames.x.mean(axis=1), frames.y.mean(axis=1), strict=True)
    assert sorted(centres) == [(0, 1), (0, 2), (1, 0), (2, 0)]


@pytest.mark.slow
@pytest.mark.parametrize("paired_by", [None, PEOPLE])
def test_groups_that_are_alike_differ_in_one_cohort_of_twenty(cohort, paired_by):
    random, errors = np.random.default_rng(0), 0
    for seed in range(300):
        alike = with_distances(cohort, random.beta(2, 9, (16, 15)) + random.random((16, 1)) / 9)
        result = dm.group_test(alike, GROUPS, paired_by=paired_by, runs=99, seed=seed)
        errors += bool(result.p_value.min() <= 0.05)
    assert stats.binomtest(errors, 300, 0.05).pvalue > 0.01


@pytest.mark.parametrize("paired_by", [None, PEOPLE])
def test_distances_that_do_not_vary(cohort, paired_by):
    condensed = np.full((16, 15), 0.3)
    condensed[8:, 0] = 0.4
    condensed[8:, 1] += 1e-16
    result = dm.group_test(with_distances(cohort, condensed), GROUPS, paired_by=paired_by)
    assert result.p_value[0, 1] < 0.02
    assert (result.p_value.values[UPPER][1:] == 1).all()


def test_groups_are_taken_in_any_form(subjects, cohort, tested, tmp_path):
    series = subjects.diagnosis.to_series()[::-1]
    table = series.reset_index().assign(age=30)
    table.to_csv(tmp_path / "participants.tsv", sep="\t", index=False)
    for groups in (
        series,
        series.to_dict(),
        subjects.diagnosis,
        series.to_frame(),
        series.rename_axis(None).to_frame(),
    ):
        assert dm.group_test(cohort, groups).identical(tested)
    for groups in (table, tmp_path / "participants.tsv"):
        assert dm.group_test(cohort, groups, column="diagnosis").identical(tested)


def test_between_chooses_two_groups_and_their_order(cohort):
    groups = [*GROUPS[:-2], "other", "other"]
    result = dm.group_test(cohort, groups, between=["patient", "control"], runs=99)
    plain = dm.group_test(cohort.isel(subject=slice(14)), GROUPS[:14], runs=99)
    np.testing.assert_allclose(result.difference, -plain.difference)
    assert result.group_size.values.tolist() == [6, 8]
    assert "other groups: 2 subjects" in dm.summarize(result).findings[-1]


def test_too_few_subjects_are_said_to_be_so(cohort):
    result = dm.group_test(cohort.isel(subject=slice(5, 11)), GROUPS[5:11])
    assert result.p_value.min() > 0.09
    assert "p-value of about 0.1." in dm.summarize(result).findings[-1]


@pytest.mark.parametrize("paired_by", [None, PEOPLE])
def test_more_runs_extend_a_store(cohort, paired_by, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "CELLS_PER_TASK", 31 * 25)
    options = {"paired_by": paired_by, "store": tmp_path / "t.zarr"}
    dm.group_test(cohort, GROUPS, runs=33, **options)
    extended = dm.group_test(cohort, GROUPS, runs=60, **options)
    variables = {"cohort": cohort, "groups": GROUPS, "paired_by": paired_by}
    exec(dm.recipe(extended).python, variables)
    np.testing.assert_allclose(extended.null_t, variables["result"].null_t, rtol=1e-12)
    assert len(np.unique(extended.null_t)) > 40


@pytest.mark.parametrize(
    ("groups", "options", "message"),
    [
        (GROUPS[1:], {}, "15 groups for 16 subjects"),
        ({"s01": "control"}, {}, "No group is given for 's02'"),
        ([None, *GROUPS[1:]], {}, "No group is given for 's01'"),
        ({"control": ["s01"]}, {}, "Map each subject to one group"),
        (pd.Series(["a", "b"], ["s01", "s01"]), {}, "listed twice"),
        (["x", *GROUPS[1:]], {}, "Choose two with between"),
        (["x", *GROUPS[1:]], {"between": ["x", "patient"]}, "'x' has one"),
        (GROUPS, {"between": ["control", "patients"]}, "Did you mean 'patient'"),
        (GROUPS, {"between": "control"}, "two different groups"),
        (GROUPS, {"paired_by": True}, "a value for each subject"),
        (GROUPS, {"paired_by": range(16)}, "'0' has 1 in 'control' and 0 in 'patient'"),
        (GROUPS, {"column": "group"}, "no table"),
        (pd.DataFrame({"id": ["s01"], "a": ["x"], "b": ["y"]}), {}, "Name the second"),
        (GROUPS, {"runs": 10}, "at least 19"),
    ],
)
def test_a_design_in_doubt_is_refused(cohort, groups, options, message):
    with pytest.raises(dm.InputError, match=message):
        dm.group_test(cohort, groups, **options)


def test_a_paired_test_on_the_command_line(subjects, cohort, cli):
    np.save("subjects.npy", subjects)
    pd.DataFrame({"scan": range(16), "state": GROUPS, "person": PEOPLE}).to_csv(
        "g.csv", index=False
    )
    assert cli("batch", "reduce", "subjects.npy", "-o", "cohort.zarr").exit_code == 0
    ran = cli("group-test", "cohort.zarr", "g.csv", "--paired-by", "person", "--json")
    expected = dm.group_test(cohort, GROUPS, paired_by=PEOPLE)
    np.testing.assert_allclose(dm.open(json.loads(ran.stdout)["store"]).p_value, expected.p_value)
