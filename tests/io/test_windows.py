from collections import Counter

import numpy as np
import pandas as pd
import pytest

import daskmux as dm
from tests.io.reference import edges


def events(times):
    return pd.DataFrame({"source": "a", "target": "b", "when": times})


def counts(data, **options):
    net = dm.read(data, time="when", **options)
    return {layer: net.weight[net.span(k)].sum() for k, layer in enumerate(net.layers)}


@pytest.mark.parametrize(("window", "step"), [(10, None), (25, 10), (4, 10), (2.5, 0.5)])
def test_windows_hold_what_a_plain_loop_finds(window, step):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.integers(0, 5, (200, 3)) + 1, columns=["source", "target", "weight"])
    rows["t"] = rng.choice([*range(-17, 20), *range(70, 93)], 200)
    stride, expected = step or window, Counter()
    starts = np.arange(rows.t.min() // stride, rows.t.max() // stride + 1) * stride
    for start in starts:
        for row in rows[(start <= rows.t) & (rows.t < start + window)].itertuples():
            expected[start, *sorted((row.source, row.target))] += row.weight
    net = dm.read(rows, window=window, step=step, directed=False)
    assert list(map(float, net.layers)) == starts.tolist()
    assert {(float(start), a, b): w for (start, a, b), w in edges(net).items()} == expected


def test_dates_as_text_or_typed(save):
    times = ["2024-03-01 09:05:00", "2024-03-01 08:20:00", "2024-03-01T08:39:59.5"]
    typed = pd.to_datetime(times, format="ISO8601")
    expected = {"2024-03-01T08:20": 2, "2024-03-01T08:40": 0, "2024-03-01T09:00": 1}
    zoned = typed.tz_localize("UTC").tz_convert("Europe/Rome")
    for data in (
        *map(events, (typed, zoned)),
        *(save(events(t).to_csv(), f"{k}.csv") for k, t in enumerate((times, zoned))),
    ):
        assert counts(data, window="20min") == expected
    seconds = (typed - pd.Timestamp(0)).total_seconds()
    assert counts(events(seconds), window=pd.Timedelta("20min"), time_unit="s") == expected


def test_days_months_and_fractions():
    days = events(["2023/12/30", "2024-01-06", "2024-03-01"])
    assert counts(days, window="1 month") == {
        "2023-12": 1,
        "2024-01": 1,
        "2024-02": 0,
        "2024-03": 1,
    }
    assert counts(days[:2], window="7D") == {"2023-12-30": 1, "2024-01-06": 1}
    assert counts(events([0.1, 0.3]), window=0.1) == {"0.1": 1, "0.2": 0, "0.3": 1}


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        ([1, 2], {"window": "20min"}, "time_unit"),
        ([1, 2], {"window": 0}, "must be positive"),
        ([1, 2], {}, "window="),
        ([1, 10**12], {"window": 1}, "1,000,000 windows"),
        ([1, np.inf], {"window": 1}, "row 1: the time is not finite"),
        (["2024-01-01"], {"window": 5}, "needs a unit"),
        (["2024-01-01"], {"window": "soon"}, "must be a duration"),
        (["2024-01-01"], {"window": "1 month", "step": "7D"}, "both window and step"),
        (["2024-01-01", "01/02/2024"], {"window": "7D"}, "row 1: the time '01/02/2024'"),
    ],
)
def test_what_is_refused(times, options, message):
    with pytest.raises(dm.InputError, match=message):
        dm.read(events(times), time="when", **options)


def test_layers_are_not_merged_into_windows_unasked():
    rows = events([1, 2]).assign(layer=["x", "y"])
    with pytest.raises(dm.InputError, match="layer=False"):
        counts(rows, window=5)
    assert counts(rows, window=5, layer=False) == {0: 2}


def test_the_command_line(cli, save):
    save("20 a b\n70 b a\n130 b a\n", "n.txt")
    options = ["--columns=time,source,target", "--window=120", "--step=60", "--undirected"]
    assert cli("convert", "n.txt", "out.csv", *options).exit_code == 0
    assert edges(dm.read("out.csv")) == {(0, "a", "b"): 2, (60, "a", "b"): 2, (120, "a", "b"): 1}
