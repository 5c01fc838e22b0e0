import json

import numpy as np
import pytest
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

import daskmux as dm

FAMILIES = [0, 0, 0, 1, 1, 1]


def clusters(linkage):
    _, nodes = hierarchy.to_tree(linkage, rd=True)
    return [frozenset(node.pre_order()) for node in nodes if not node.is_leaf()]


def network(matrices):
    return dm.Multiplex.from_matrices(matrices.values, layers=matrices.layer.values, directed=False)


@pytest.fixture(scope="module")
def shared(cohort):
    return dm.consensus(cohort, runs=400)


def test_the_tree_is_that_of_the_mean_distances(cohort, shared):
    mean = cohort.distance.mean("subject").values
    np.testing.assert_allclose(shared.distance, mean)
    np.testing.assert_allclose(shared.linkage, hierarchy.ward(squareform(mean)), atol=1e-7)
    np.testing.assert_allclose(shared.entropy, cohort.entropy.mean("subject"))
    assert shared.group.values.tolist() == FAMILIES


def test_q_is_the_mean_of_all_subjects_with_its_interval(cohort, shared):
    np.testing.assert_allclose(shared.q, cohort.q.mean("subject"))
    interval = stats.ttest_1samp(cohort.q.values[:, :-1], 0).confidence_interval()
    np.testing.assert_allclose([shared.q_low[:-1], shared.q_high[:-1]], interval)
    assert dm.consensus(cohort, by="q", runs=1).n_groups == 6 - shared.q.argmax("step")


def test_support_is_that_of_a_plain_bootstrap(cohort, shared):
    distances, random = cohort.distance.values, np.random.default_rng(5)
    means = [random.choice(distances, len(distances)).mean(axis=0) for _ in range(400)]
    found = [clusters(hierarchy.ward(squareform(mean))) for mean in means]
    shares = [np.mean([one in tree for tree in found]) for one in clusters(shared.linkage.values)]
    assert min(shares) < 0.9
    np.testing.assert_allclose(shared.branch_support, shares, atol=0.1)


def test_agreement_counts_the_subjects_with_the_same_groups(cohort, shared):
    cuts = hierarchy.cut_tree(shared.linkage.values)
    same = [(hierarchy.cut_tree(tree) == cuts).all(axis=0) for tree in cohort.linkage.values]
    assert 0 < np.mean(same, axis=0).min() < 1
    np.testing.assert_allclose(shared.subject_agreement, np.mean(same, axis=0))


def test_layers_are_matched_by_label(subjects, cohort):
    turned = {k: network(subjects[k].roll(layer=k, roll_coords=True)) for k in range(4)}
    result = dm.consensus(dm.batch(dm.reduce, turned), runs=20)
    expected = dm.consensus(cohort.isel(subject=slice(4)), runs=20)
    for name in expected.data_vars:
        np.testing.assert_allclose(result[name], expected[name], atol=1e-7, err_msg=name)


def test_a_subject_that_lacks_a_layer_is_named_and_can_be_left_out(subjects):
    networks = {name: network(subjects[k, :4]) for k, name in enumerate("ab")}
    alone = dm.consensus(dm.batch(dm.reduce, networks), runs=5)
    mixed = dm.batch(dm.reduce, networks | {"c": network(subjects[2, 1:])})
    with pytest.raises(dm.InputError, match="'c' differs from the others in 'A1', 'B2', 'B3'"):
        dm.consensus(mixed)
    assert dm.consensus(mixed.drop_sel(network="c"), runs=5).equals(alone)


def test_it_is_cut_drawn_and_exported_like_a_reduction(shared, tmp_path):
    three = dm.cut(shared, n_groups=3)
    assert three.branch_support.equals(shared.branch_support)
    assert "averaged over 16 subjects" in dm.summarize(three).method
    assert dm.subtree(shared, group=1).layer.values.tolist() == ["B1", "B2", "B3"]
    assert dm.compare(shared, dm.cut(shared, n_groups=2)).adjusted_rand == 1
    curve = dm.plot.quality.chart(three).marks[0]
    np.testing.assert_array_equal([curve.y, curve.low], [shared.q, shared.q_low])
    dm.export(shared, tmp_path)
    assert {"tree.nwk", "groups.csv"} <= {path.name for path in tmp_path.iterdir()}


def test_the_summary_gives_the_support_of_the_groups(shared):
    summary = dm.summarize(shared)
    assert summary.headline == "Consensus of 16 subjects: 6 layers in 2 groups"
    assert "support of at least 100.0%" in summary.findings[0]
    weak = shared.assign(branch_support=shared.branch_support * 0.6)
    assert "below 95% for 2 groups, and as low as 60.0%" in dm.summarize(weak).findings[0]


def test_the_options_of_the_batch_carry_over(subjects):
    mixed = subjects[:3, [0, 1, 3, 4, 2]]
    ordered = dm.consensus(dm.batch(dm.reduce, mixed, ordered=True), n_groups=3, runs=5)
    assert ordered.change_point.values.tolist() == [0, 0, 1, 0, 1]
    redundant = dm.consensus(dm.batch(dm.redundancy, mixed, threshold=0.25), runs=5)
    assert redundant.group.values.tolist() == [0, 0, 1, 1, 0]
    assert "less than 0.25" in dm.summarize(redundant).method


def test_subjects_and_layers_can_be_renamed(cohort):
    renamed = cohort.assign_coords(subject=range(16), layer=range(6), other_layer=range(6))
    assert dm.consensus(renamed, runs=5).group.to_series().to_dict() == dict(enumerate(FAMILIES))


def test_two_layers(subjects):
    result = dm.consensus(dm.batch(dm.reduce, subjects[:2, :2]), runs=5)
    assert dm.summarize(result).values["cut_by"] == "q"


def test_a_store_is_extended_and_the_recipe_repeats_it(cohort, shared, tmp_path):
    dm.consensus(cohort, runs=30, store=tmp_path / "c.zarr")
    assert dm.consensus(cohort, runs=400, store=tmp_path / "c.zarr").equals(shared)
    variables = {"cohort": cohort}
    exec(dm.recipe(shared).python, variables)
    assert variables["result"].identical(shared)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: c.isel(subject=[0]), "at least two subjects"),
        (lambda c: c.isel(layer=[0, 1, 2]), "same layers along"),
        (lambda c: c.isel(layer=[0, 1, 2], other_layer=[0, 1, 2]), "sliced"),
        (lambda c: c.roll(layer=1, other_layer=1, roll_coords=True), "reordered"),
        (lambda c: c.drop_vars("distance"), "Run a batch of reduce"),
        (lambda c: c.where(c.subject != "s03"), "not finished"),
        (lambda c: c.distance, "takes the result of dm.batch"),
    ],
)
def test_what_is_no_cohort_is_refused(cohort, change, message):
    with pytest.raises(dm.InputError, match=message):
        dm.consensus(change(cohort))


def test_trees_that_mean_distances_cannot_give_are_refused(subjects, shared):
    for options, message in [
        ({"linkage": "recompute"}, "another"),
        ({"distance": shared}, "one m"),
    ]:
        with pytest.raises(dm.InputError, match=message):
            dm.consensus(dm.batch(dm.reduce, subjects[:2], **options))


def test_from_an_array_file_on_the_command_line(subjects, cli):
    np.save("subjects.npy", subjects[:4])
    assert cli("batch", "reduce", "subjects.npy", "-o", "cohort.zarr").exit_code == 0
    found = json.loads(cli("consensus", "cohort.zarr", "--runs", 10, "--json").stdout)
    assert dm.open(found["store"]).group.values.tolist() == FAMILIES
