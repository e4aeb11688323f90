from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from harness.analysis import significance
from harness.analysis.across import bars
from harness.analysis.findings import analyse
from harness.analysis.optimism import corrected_best
from harness.analysis.stability import stability

seeds = st.integers(0, 10_000)


@given(seeds, st.integers(2, 9), st.sampled_from([1, 8]))
def test_wilcoxon_is_the_count_over_all_signs_or_with_ties_near_it(seed, count, digits):
    differences = np.random.default_rng(seed).normal(0.2, 0.3, count).round(digits)
    signed = differences[differences != 0]
    ranks = stats.rankdata(np.abs(signed))
    sums = [abs(ranks @ signs) for signs in product((-1, 1), repeat=len(signed))]
    exact = np.mean(np.array(sums) >= abs(ranks @ np.sign(signed)))
    tied = len(set(ranks)) < len(ranks)
    assert significance.wilcoxon(differences) == pytest.approx(exact, rel=0.7 if tied else 1e-9)


def test_friedman_on_a_clean_sweep():
    statistic, p = significance.friedman(np.tile([1.0, 2, 3], (4, 1)))
    assert (statistic, p) == pytest.approx((8, np.exp(-4)))


def test_equal_methods_do_not_differ():
    assert significance.friedman(np.full((4, 3), 2.0)) == (0, 1)
    assert significance.wilcoxon(np.array([0.1 + 0.2 - 0.3] * 8)) == 1
    assert significance.t_test(np.zeros(1), np.zeros(1), np.full(1, 9)) == [1]


def test_one_difference_in_two_folds_is_no_proof():
    assert significance.t_test(np.full(1, 0.1), np.zeros(1), np.ones(1)) == [0.5]


def test_holm_on_a_worked_example():
    adjusted = significance.holm(np.array([0.01, 0.04, 0.03, 0.005]))
    assert adjusted == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_without_influence_the_test_is_the_paired_one_on_folds_with_a_wider_variance(make_run):
    run = make_run({"good": 0.85, "poor": 0.7})
    run.results[0].influence = []
    good, poor = ([fold.score for fold in result.folds] for result in run.results)
    widening = np.sqrt(1 + 15 * 8 / 32)
    plain = stats.ttest_rel(good, poor)
    standing = analyse(run).standings[0]
    p = standing.comparison.pairs["good", "poor"].p
    assert p == pytest.approx(2 * stats.t.sf(plain.statistic / widening, 14))
    assert p > plain.pvalue
    assert standing.best.margin == pytest.approx(
        stats.t.ppf(0.975, 14) * stats.sem(good) * widening
    )


def test_repeats_of_leave_one_out_are_not_new_samples(make_run):
    entry = analyse(make_run({"a": 0.8}, folds="loo")).entries[0]
    assert len(entry.fold_scores) == 40
    assert entry.fold_scores.mean() == pytest.approx(entry.score)


@pytest.mark.parametrize("pairs", [1, 3, 21, 300])
def test_sets_needed_is_where_a_clean_sweep_first_passes(pairs):
    needed = significance.sets_needed(pairs)
    swept = [pairs * stats.wilcoxon(np.arange(1, n + 1)).pvalue for n in (needed - 1, needed)]
    assert swept[1] < 0.05 <= swept[0]


def test_permutation_p_counts_ties_and_the_true_labels():
    assert significance.permutation_p(0.8, [0.5, 0.8, 0.9, 0.1]) == 3 / 5


def slow_stability(Z):
    """Definition 4 and Theorem 7 of the paper, on a runs × features matrix of 0 and 1."""
    M, d = Z.shape
    p, k = Z.mean(axis=0), Z.sum(axis=1)
    chance = k.mean() / d * (1 - k.mean() / d)
    index = 1 - Z.var(axis=0, ddof=1).mean() / chance
    parts = [
        (Z[i] * p).mean()
        - k[i] * k.mean() / d**2
        + index / 2 * (2 * k[i] * k.mean() / d**2 - k[i] / d - k.mean() / d + 1)
        for i in range(M)
    ]
    parts = np.array(parts) / chance
    margin = stats.norm.ppf(0.975) * np.sqrt(4 / M**2 * ((parts - parts.mean()) ** 2).sum())
    return index, index - margin, min(index + margin, 1)


def subsets_of(Z):
    return [np.flatnonzero(line) for line in Z]


@given(seeds, st.integers(2, 20))
def test_stability_equals_its_definition(seed, runs):
    rng = np.random.default_rng(seed)
    Z = (rng.random((runs, 40)) < rng.random(40) ** 3).astype(float)
    assert stability(subsets_of(Z), 40) == pytest.approx(slow_stability(Z))


def test_stability_at_one_size_is_kunchevas_index():
    rng = np.random.default_rng(0)
    subsets = [rng.permutation(12)[:5] for _ in range(9)]
    shared = np.mean([len(set(a) & set(b)) for a, b in combinations(subsets, 2)])
    assert stability(subsets, 50).value == pytest.approx((shared * 50 - 25) / (5 * 45))


def test_the_stability_interval_covers_the_true_value():
    rng = np.random.default_rng(0)
    p = rng.random(100) ** 4
    truth = 1 - (p * (1 - p)).mean() / (p.mean() * (1 - p.mean()))
    found = [stability(subsets_of(rng.random((100, 100)) < p), 100) for _ in range(300)]
    assert 0.91 < np.mean([each.low < truth < each.high for each in found]) < 0.99


def test_stability_is_undefined_without_a_choice():
    everything = np.arange(4)
    assert stability([everything] * 3, 4) is None
    assert stability([everything[:0]] * 3, 4) is None
    assert stability([everything[:2]], 4) is None


def test_forced_features_do_not_count_as_stable(make_run):
    run = make_run({"a": 0.8})
    free = analyse(run).entries[0].stability.value
    run.datasets[0].include.extend([28, 29])
    for fold in run.results[0].folds:
        fold.selected += ["g28", "g29"]
    assert analyse(run).entries[0].stability.value < free


@given(st.sets(st.sampled_from(list(combinations("abcdefg", 2)))))
def test_bars_are_the_longest_stretches_without_a_difference(differing):
    order = list("abcdefg")
    clean = [
        range(start, stop)
        for start, stop in combinations(range(8), 2)
        if stop - start > 1 and not differing & set(combinations(order[start:stop], 2))
    ]
    assert bars(order, differing) == [a for a in clean if not any({*a} < {*b} for b in clean)]


def test_enough_data_sets_tell_methods_apart(make_run):
    run = make_run({"poor": 0.5, "good": 0.9, "twin": 0.9}, [f"set{index}" for index in range(10)])
    ranking = analyse(run).ranking
    for tests in ranking.pooled, ranking.wilcoxon:
        assert (tests.behind, set(tests.undecided)) == (["poor"], {"good", "twin"})
    assert ranking.diagram()[1] == [range(2)]
    assert ranking.wins_ties_losses("poor") == (0, 0, 10)


def hit_rates(result):
    hits = dict.fromkeys(result.dataset.samples, 0)
    for fold in result.folds:
        for sample, predicted in zip(fold.test, fold.predicted, strict=True):
            hits[sample] += (predicted == result.dataset.label_of[sample]) / 3
    return np.array(list(hits.values()))


def test_for_accuracy_the_test_is_the_paired_one_on_samples_with_twice_the_variance(make_run):
    run = make_run({"good": 0.85, "poor": 0.7})
    differences = hit_rates(run.results[0]) - hit_rates(run.results[1])
    squares = (differences - differences.mean()) ** 2
    degrees = min(2 * squares.sum() ** 2 / (squares**2).sum(), 39)
    t = stats.ttest_1samp(differences, 0).statistic / np.sqrt(2)
    pair = analyse(run).standings[0].comparison.pairs["good", "poor"]
    assert pair.p == pytest.approx(2 * stats.t.sf(t, degrees))


def test_a_control_is_tested_against_each_other_method_and_no_more(make_run):
    skills = {"good": 0.97, "control": 0.7, "twin": 0.7, "poor": 0.35}
    tests = analyse(make_run(skills, control="control")).standings[0].comparison
    assert (tests.ahead, tests.undecided, tests.behind) == (["good"], ["twin"], ["poor"])
    pairs = tests.pairs.values()
    assert len(pairs) == 3
    raw = np.array([pair.p for pair in pairs])
    assert [pair.adjusted for pair in pairs] == pytest.approx(significance.holm(raw))


def test_without_a_control_each_method_is_corrected_for_its_rivals(make_run):
    tests = analyse(make_run({"a": 0.9, "b": 0.9, "c": 0.9, "poor": 0.6})).standings[0].comparison
    assert tests.behind == ["poor"]
    assert tests.deciding["poor"].adjusted == pytest.approx(3 * tests.deciding["poor"].p)


def test_six_sets_pool_their_evidence_unless_they_are_one_source(make_run):
    run = make_run({"good": 0.8, "poor": 0.68}, "uvwxyz")
    found = analyse(run)
    errors = [np.sqrt(each.evidence.variances[0, 1]) for each in found.standings]
    lead, margin = found.ranking.lead("poor")
    assert margin == pytest.approx(1.97 * np.linalg.norm(errors) / 6, rel=0.01)
    assert lead + margin < 0
    assert found.ranking.pooled.behind == ["poor"]
    run.datasets = [replace(dataset, source="one.csv") for dataset in run.datasets]
    assert analyse(run).ranking.lead("poor")[1] > 2 * np.mean(errors)


def test_friedman_averages_the_sets_of_one_source(make_run):
    run = make_run({"a": 0.9, "b": 0.7, "c": 0.5}, "wxyz")
    run.datasets[1] = replace(run.datasets[1], source="w.csv")
    scores = np.array([[0.9, 0.8, 0.7], [0.3, 0.6, 0.9], [0.9, 0.8, 0.7], [0.9, 0.7, 0.8]])
    for result, score in zip(run.results, scores.flat, strict=True):
        result.score = score
    expected = stats.friedmanchisquare(*np.array([scores[:2].mean(axis=0), *scores[2:]]).T)
    assert analyse(run).ranking.friedman == pytest.approx(tuple(expected))


def test_where_lower_is_better_everything_turns_round(make_run):
    run = make_run({"high": 0.9, "low": 0.4}, "xy")
    run.suite.metrics[0] = replace(run.suite.metric, higher_is_better=False)
    run.results[1].shuffled_scores = [0.9] * 9
    found = analyse(run)
    best = found.standings[0].best
    assert (best.name, best.shuffled_p) == ("low", 0.1)
    assert found.ranking.pooled.behind == found.standings[0].comparison.behind == ["high"]
    assert found.ranking.corrected == pytest.approx(found.ranking.means["low"])


def test_intervals_stay_in_range_and_a_perfect_score_has_one(make_run):
    perfect, close = analyse(make_run({"a": 1, "b": 0.98})).entries
    assert perfect.interval == pytest.approx(stats.binomtest(40, 40).proportion_ci())
    assert close.interval == (close.score - close.margin, 1)


def test_a_rare_class_widens_the_interval_of_a_perfect_score(make_run):
    run = make_run({"a": 1})
    run.datasets[0].y[:] = [0] * 36 + [1] * 4
    assert analyse(run).entries[0].interval[0] == pytest.approx(0.025 ** (1 / 14.4))


def test_the_best_of_many_coins_is_corrected_to_chance():
    rng, best, corrected = np.random.default_rng(0), [], []
    for _ in range(100):
        # Each toss stands for two samples, which is the dependence that the inflation allows for.
        hits = np.tile(rng.random((20, 30)) < 0.5, 2)
        scores = hits.mean(axis=1)
        best.append(scores.max())
        corrected.append(corrected_best(scores, [("", (hits - scores[:, None]) / 59)]))
    assert np.mean(best) > 0.65
    assert np.mean(corrected) == pytest.approx(0.5, abs=0.02)
