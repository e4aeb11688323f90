"""Outcomes that could be misread, or that stand among the features."""

import numpy as np
import pandas as pd
import pytest

import harness
from harness.data.classes import check_target
from harness.data.diagnostics import diagnose

RNG = np.random.default_rng(0)
GENES = pd.DataFrame(RNG.normal(size=(40, 30)), columns=[f"g{n}" for n in range(30)])
TIMES, EVENTS = RNG.exponential(3, 40), np.arange(40) % 2 == 0


def load(status=EVENTS * 1, table=GENES, time=TIMES, **options):
    table = table.assign(time=time, status=np.resize(status, 40))
    return harness.load(table, target="time", event="status", **options)


def test_survival_goes_in_as_records_and_comes_out_the_same():
    y, X = np.rec.fromarrays([EVENTS, TIMES], names="died,days"), GENES.to_numpy()
    for options in {}, {"outcome": "survival"}, {"event": "died"}, {"horizon": 2}:
        data = harness.load((X, y), **options)
        assert data.y.tolist() == y.tolist() == harness.load((data.X, data.y)).y.tolist()
    assert data.target.horizon == 2
    selector = harness.Selector(measures=["variance"], cutoff={"name": "top-k", "k": 1})
    assert selector.fit(X, y).selected_.tolist() == [X.var(axis=0).argmax()]
    for call, words in [
        (lambda: selector.fit(X, TIMES), 'outcome="continuous"'),
        (lambda: harness.Selector(outcome="survival").fit(X, X[:, :2]), "structured array"),
        (lambda: harness.measure("cox-score"), 'outcome="survival"'),
        (lambda: harness.measure("variance")(X, y), 'outcome="survival"'),
    ]:
        with pytest.raises(harness.InputError, match=words):
            call()


@pytest.mark.parametrize("positive", [None, "Dead"])
def test_an_unknown_status_is_a_gap(positive):
    status = ["Alive", "Dead", "Dead", "Not Reported"]
    with pytest.raises(harness.InputError, match='10 of 40 samples have no value in "status" '):
        load(status, positive=positive)
    data = load(status, positive=positive, drop_unlabelled=True)
    assert data.y["event"].tolist() == [False, True, True] * 10
    assert any(note.endswith('Censored: "Alive".') for note in data.notes)


@pytest.mark.parametrize("status", [["1", "0", "9"], ["Dead", "Alive", "Deceased"]])
def test_a_third_status_is_censored_only_if_it_is_listed(status):
    with pytest.raises(harness.InputError, match="whether all of these are censored"):
        load(status, positive=status[0])
    for count, samples in (2, 27), (3, 40):
        data = load(status, positive=status[0], classes=status[:count])
        assert (len(data.y), data.y["event"].sum()) == (samples, 14)


def test_copies_of_the_outcome_stop_under_any_name():
    gapped = np.where(np.arange(40) % 9, TIMES, np.nan)
    for copy in TIMES, (12 * TIMES).round(), -np.log(TIMES), gapped, EVENTS * 1.0:
        with pytest.raises(harness.InputError, match='"g9" put the samples in the very order'):
            load(table=GENES.assign(g9=copy))
    with pytest.raises(harness.InputError, match="very order"):
        harness.load((GENES.assign(g9=TIMES), TIMES.round(1)), outcome="continuous")
    assert "g9" in load(table=GENES.assign(g9=TIMES), keep="g9").features
    for marker in TIMES + 0.3 * GENES["g9"], (TIMES > 2) * 1.0:
        assert "g9" in load(table=GENES.assign(g9=marker)).features
    by_chance = np.random.default_rng(0).normal(size=(6, 3000))
    assert harness.load((by_chance, TIMES[:6]), outcome="continuous").X.shape == (6, 3000)


def test_impossible_times_are_refused():
    for horizon in 1000, 1e-6:
        with pytest.raises(harness.InputError, match="in the unit of the times"):
            check_target(load(horizon=horizon))
    with pytest.raises(harness.InputError, match="every time is 0"):
        check_target(load(time=0.0))


def test_survival_that_is_read_as_classes_gets_a_hint():
    table = GENES.assign(time=TIMES, event=EVENTS * 1)
    assert 'set `event` to "event"' in diagnose(harness.load(table))["survival"]
    assert "name its `event`" in diagnose(harness.load(table, target="time"))["quantity"]
