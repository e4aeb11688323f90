"""What a second cohort may differ in, and what it may not."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import dump_svmlight_file

import harness
from cohorts import GENES, cohort, panel_of, part, predict, with_values
from harness import InputError
from harness.panel.fingerprints import _hashes, find_training_samples, fingerprint

TRAIN, NEW = cohort(0), cohort(1)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return panel_of(TRAIN, tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    return panel_of(TRAIN, tmp_path_factory.mktemp("logged"), transform=["log2"])


def columns_of(panel):
    return [GENES.index(gene.id) for gene in panel.genes]


def test_only_the_genes_are_needed_in_any_order(logged):
    whole = predict(logged, NEW)
    assert np.mean(whole.codes == NEW.target.values) > 0.9 and not whole.warnings
    few = predict(logged, part(NEW, columns=columns_of(logged)[::-1]))
    assert few.scores.tolist() == whole.scores.tolist()


def test_company_changes_nothing(plain):
    X = NEW.X.copy()
    X[3, columns_of(plain)[0]] = np.nan
    new = with_values(NEW, X)
    whole = predict(plain, new)
    assert [predict(plain, part(new, [row])).scores[0] for row in range(36)] == list(whole.scores)
    assert list(predict(plain, part(new, new.y == "AML")).scores) == list(whole.scores[::2])
    assert whole.imputed.tolist() == [row == 3 for row in range(36)]


def test_missing_genes_are_listed(plain):
    first, second = columns_of(plain)[:2]
    with pytest.raises(
        InputError, match=f'lacks 2 of the panel.s 8 genes: "g{first}", "g{second}"'
    ):
        predict(plain, part(NEW, columns=np.delete(np.arange(30), [first, second])))
    for place, cause in [(np.s_[:, first], f'no value at all.*"g{first}"'), (4, '"s1-4"')]:
        X = NEW.X.copy()
        X[place] = np.nan
        with pytest.raises(InputError, match=cause):
            predict(plain, with_values(NEW, X))


def test_a_transform_of_the_whole_sample_needs_the_training_features_and_no_others(tmp_path):
    panel = panel_of(TRAIN, tmp_path, transform=["log-cpm"])
    with pytest.raises(InputError, match="22 of the 30 features that the panel's transform needs"):
        predict(panel, part(NEW, columns=columns_of(panel)))
    wider = part(NEW, columns=[*range(29, -1, -1), 0])
    wider = replace(wider, features=np.array([*GENES[::-1], "extra"]))
    assert list(predict(panel, wider).scores) == list(predict(panel, NEW).scores)


def test_another_scale_is_refused(plain, logged, tmp_path):
    logs = with_values(NEW, np.log2(NEW.X))
    of_logs = panel_of(with_values(TRAIN, np.log2(TRAIN.X)), tmp_path)
    for panel, wrong in [(of_logs, NEW), (plain, logs), (logged, logs)]:
        for rows in (slice(None), [5]):
            with pytest.raises(InputError, match="another scale"):
                predict(panel, part(wrong, rows))
        assert predict(panel, wrong, ignore_scale=True).off_scale.all()


def test_a_second_logarithm_is_refused_though_it_stays_inside_the_ranges(tmp_path):
    X = TRAIN.X.copy()
    X[np.arange(30), np.arange(30)] = -20  # one floored value makes a gene's range start at 0
    panel = panel_of(
        with_values(TRAIN, X), tmp_path, transform=[{"name": "clip", "low": 1}, "log2"]
    )
    assert not predict(panel, NEW).off_scale.any()
    with pytest.raises(InputError, match="far smaller"):
        predict(panel, with_values(NEW, np.log2(NEW.X)))


def test_a_few_ranges_out_is_accepted_and_one_odd_sample_is_marked(plain):
    X, gene = NEW.X.copy(), plain.genes[0]
    X[2, GENES.index(gene.id)] = gene.high + 4 * (gene.high - gene.low)
    assert not predict(plain, with_values(NEW, X)).off_scale.any()
    X[7] = np.log2(X[7])
    predictions = predict(plain, with_values(NEW, X))
    assert predictions.off_scale.nonzero()[0].tolist() == [7]
    assert '"s1-7"' in predictions.warnings[0]


def test_ids_numbered_by_position_are_not_matched_across_orders(tmp_path):
    names = ["twin", "twin", *GENES[2:]]
    panel, new = panel_of(cohort(0, names=names), tmp_path), cohort(1, names=names)
    assert {"twin", "twin#2"} < {gene.id for gene in panel.genes}
    expected = list(predict(panel, new).scores)
    with pytest.raises(InputError, match=r"twin.*no telling"):
        predict(panel, part(new, columns=slice(None, None, -1)))
    spelt_out = part(replace(new, names=new.features), columns=slice(None, None, -1))
    assert list(predict(panel, spelt_out).scores) == expected


def test_features_without_ids_must_be_those_of_the_training_file(tmp_path):
    numbers = [f"f{number}" for number in range(1, 32)]
    panel = panel_of(cohort(0, names=numbers[:30]), tmp_path)
    assert not predict(panel, cohort(1, names=numbers[:30])).warnings
    with pytest.raises(InputError, match="only by their place"):
        predict(panel, cohort(1, names=numbers))


def test_the_training_samples_are_recognised(plain):
    assert "optimistic" in predict(plain, TRAIN).warnings[0]


@pytest.mark.parametrize("positive", ["ALL", "AML"])
def test_the_score_rises_with_the_positive_class(tmp_path, positive):
    found = predict(panel_of(TRAIN, tmp_path, positive=positive), NEW)
    assert metrics.roc_auc_score(positive == NEW.y, found.scores) > 0.9


def standardised(data):
    return with_values(data, ((data.X - data.X.mean(axis=0)) / data.X.std(axis=0)).round(4))


@pytest.mark.parametrize("genes", [1, 3, 8])
def test_training_samples_are_known_and_no_others(tmp_path, genes):
    train = standardised(TRAIN)
    panel = panel_of(train, tmp_path, k=genes)

    def claims(data):
        return [each for each in predict(panel, data).warnings if "training samples" in each]

    assert "20 of these 20" in claims(part(train, slice(20)))[0]
    assert not claims(replace(standardised(NEW), samples=train.samples))
    if genes == 8:
        assert "5 of these 5" in claims(replace(part(train, slice(5)), samples=NEW.samples[:5]))[0]


def test_trying_every_value_does_not_find_a_patients(tmp_path):
    train = standardised(TRAIN)
    known = panel_of(train, tmp_path, k=1).fingerprints
    guesses = np.arange(-30_000, 30_000)[:, None] / 10_000
    hashes = np.array(_hashes(guesses, [""] * len(guesses), known.bits))[:, 1]
    for _, value in known.hashes:
        fitting = guesses[hashes == value]
        assert len(fitting) > 200 and np.ptp(fitting) > 5


def sparse_counts(seed, samples):
    rng = np.random.default_rng(seed)
    y = np.arange(samples) % 2
    X = rng.geometric(0.1, (samples, 12)) * (rng.random((samples, 12)) < 0.1)
    X[:, 2:5] += 9 * y[:, None] * (rng.random((samples, 3)) < 0.7)
    return X.astype(float), y


def test_zeros_that_show_only_the_depth_do_not_pass_for_a_training_sample():
    def logged(seed):
        depths = np.random.default_rng(seed).integers(4000, 6000, (2000, 1))
        return np.log2((sparse_counts(seed, 2000)[0][:, 5:10] + 1) / depths * 1e6)

    known = fingerprint(logged(0), [f"a{row}" for row in range(2000)])
    assert not find_training_samples(known, logged(1), [f"b{row}" for row in range(2000)]).any()


@pytest.mark.parametrize("from_zero", [False, True])
def test_a_libsvm_cohort_may_end_early_but_not_count_from_elsewhere(tmp_path, from_zero):
    def saved(name, X, y, zero_based=from_zero):
        dump_svmlight_file(X, y, str(path := tmp_path / f"{name}.svm"), zero_based=zero_based)
        return path

    train = harness.load(saved("train", *sparse_counts(0, 200)), transform=["none"])
    panel = harness.select(train, size=3, repeats=1, workers=1)
    X, y = sparse_counts(1, 100)
    whole = panel.predict(saved("whole", X, y))
    with pytest.raises(InputError, match="every gene would be its neighbour"):
        panel.predict(saved("shifted", X, y, not from_zero))
    X[:, [0, -2, -1]] = 0
    assert panel.predict(saved("short", X, y)).tolist() == whole.tolist()
