from dataclasses import replace

import numpy as np
import pytest

from daskmux.runtime.plan import Plan, Spec, Stage, Task, Variable
from daskmux.runtime.steps import resolve, urgencies
from tests.runtime import toy


def test_a_job_sums_its_input_alike_in_any_memory_order():
    values = np.random.default_rng(0).random((50, 40))
    by_row, by_column = (Spec("toy", {}, {"x": values.copy(order)}) for order in "CF")
    assert by_row.job_id == by_column.job_id
    np.testing.assert_array_equal(by_row.inputs["x"].sum(axis=0), by_column.inputs["x"].sum(axis=0))


def test_a_short_task_that_starts_a_long_chain_goes_before_longer_ones():
    def stage(name, seconds, *reads):
        return Stage(name, print, (name,), reads, [Task(seconds=seconds)])

    stages = [stage("long", 2), stage("short", 0.1), stage("start", 0.1), stage("end", 3, "start")]
    variables = {one.name: Variable((), float, "") for one in stages}
    urgency = urgencies(resolve(Plan(Spec("toy", {}), {}, variables, stages)))
    order = [step.stage.name for step in sorted(urgency, key=urgency.get, reverse=True)]
    assert order == ["end", "start", "long", "short"]


def toy_plan(draws):
    plan = toy.plan(
        Spec("toy", {"runs": 8, "scale": 1}, {"weights": toy.WEIGHTS, "labels": toy.LABELS})
    )
    first = replace(plan.stages[0], tasks=[Task({"run": runs}) for runs in draws])
    return replace(plan, stages=[first, *plan.stages[1:]])


@pytest.mark.parametrize(
    ("draws", "message"),
    [
        ([range(2), range(2, 8)], "only part of a chunk"),
        ([range(8), range(4, 8)], "Two tasks fill"),
        ([range(4)], "no earlier task fills"),
    ],
)
def test_a_chunk_needs_exactly_one_task(draws, message):
    with pytest.raises(ValueError, match=message):
        resolve(toy_plan(draws))


def test_a_task_waits_only_for_the_cells_that_it_reads():
    first, second, add_first, add_second, merge, _ = resolve(toy_plan([range(4), range(4, 8)]))
    assert add_first.read.producers == (first,)
    assert add_second.read.producers == (second,)
    assert merge.read.producers == (add_first, add_second)


def test_a_job_is_its_analysis_input_and_parameters_but_not_its_runs():
    def job(analysis="a", runs=1, seed=0, values=(1.0, 2.0), labels=("ab", "c")):
        inputs = {"values": np.array(values), "labels": np.array(labels, dtype=object)}
        return Spec(analysis, {"runs": runs, "seed": seed}, inputs).job_id

    assert job() == job(runs=5)
    others = [job("b"), job(seed=1), job(values=(2.0, 1.0)), job(labels=("a", "bc"))]
    assert len({job(), *others}) == 5
