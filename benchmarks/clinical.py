"""Whether a panel's probabilities, threshold and test of added value keep their promises.

`python -m benchmarks.clinical [STUDIES]` simulates studies of 200 samples with 25% cases, makes a
panel of each with `harness.select`, and applies it to 5,000 new samples. `python -m
benchmarks.clinical intervals` measures only how often the intervals of `apply` hold the truth.
"""

import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

import harness
from harness.core.data.continuous import Continuous
from harness.core.data.sample_table import SampleTable
from harness.core.data.survival import Survival
from harness.core.data.target import Classes
from harness.engine.placement import Placement
from harness.panel.methods import MODELS
from harness.report.panel.added_value import COVARIATES_ALONE, added_value
from harness.report.panel.curves import area_under_curve, calibration_curve
from harness.report.panel.estimates import Estimate
from harness.report.panel.predictions import held_out_predictions
from harness.report.panel.quantities import QuantityAssessment
from harness.report.panel.risks import MIN_EVENTS, RiskAssessment
from harness.runner.run_suite import run_plan
from harness.suite.plan import make_plan
from harness.suite.reading import read_suite

STUDIES = 30
SAMPLES, NEW_SAMPLES, GENES, MARKERS = 200, 5000, 300, 15
SHIFTS = {"weak": 0.35, "strong": 0.7}
"""By how many standard deviations each marker is raised in the cases."""
COVARIATES = {
    "noise genes, a true covariate": (0.0, 1.0),
    "noise genes, a noise covariate": (0.0, 0.0),
    "true genes, a true covariate": (0.5, 1.0),
}
"""The shifts of the markers and of the covariate."""
COHORTS = 500
ERRORS = {
    "Normal": lambda rng, count: rng.normal(size=count),
    "Exponential": lambda rng, count: rng.exponential(size=count) - 1,
    "Log-normal": lambda rng, count: (
        (rng.lognormal(size=count) - np.e**0.5) / (np.e**2 - np.e) ** 0.5
    ),
}
"""Each has the mean 0 and the variance 1."""


def study(seed: int, samples: int, shift: float, covariate: float | None = None) -> harness.Dataset:
    """Simulate genes in correlated blocks of ten, with one marker in each of the first blocks."""
    rng = np.random.default_rng(seed)
    is_case = np.arange(samples) % 4 == 0
    X = 0.8 * rng.normal(size=(samples, GENES))
    X += 0.6 * rng.normal(size=(samples, GENES // 10)).repeat(10, axis=1)
    X[:, : 10 * MARKERS : 10] += shift * is_case[:, None]
    table = SampleTable()
    if covariate is not None:
        ages = 60 + 10 * (rng.normal(size=samples) + covariate * is_case)
        table = SampleTable({"age": ages.astype(str)}, {"covariates": ("age",)})
    genes = np.array([f"g{number}" for number in range(GENES)])
    target = Classes.from_labels(np.where(is_case, "case", "control"), "case")
    ids = np.array([f"s{seed}-{row}" for row in range(samples)])
    return harness.Dataset(X + 8, target, genes, ids, genes, table)


def validate(seed: int, shift: float) -> list[float]:
    """Return the AUC, the mean and worst gap over deciles, the sensitivity, and its estimate."""
    panel = harness.select(study(seed, SAMPLES, shift), sensitivity=0.9, workers=1)
    new = study(10**6 + seed, NEW_SAMPLES, shift)
    is_case, probabilities = new.y == "case", panel.predict_proba(new)[:, 0]
    predicted, observed, _ = calibration_curve(is_case, probabilities, 10)
    gaps, found = np.abs(predicted - observed), panel.predict(new)[is_case] == "case"
    area = area_under_curve(is_case, probabilities)
    return [area, gaps.mean(), gaps.max(), found.mean(), panel.scores["sensitivity"]]


def show_added_value(studies: int, shift: float, covariate: float) -> Iterator[bool]:
    """Yield for each study whether the report would say that the genes add to the covariate."""
    sets = [
        {"name": str(seed), "source": study(seed, SAMPLES, shift, covariate)}
        for seed in range(studies)
    ]
    methods = [
        {"name": name, "selector": selector, **MODELS["classes"]}
        for name, selector in [("both", "recommended"), (COVARIATES_ALONE, "none")]
    ]
    plan = make_plan(read_suite({"datasets": sets, "methods": methods}))
    with tempfile.TemporaryDirectory() as folder:
        run = run_plan(plan, Path(folder), Placement(), reports=False)
    for both, alone in zip(run.results[::2], run.results[1::2], strict=True):
        added = added_value(held_out_predictions(both), held_out_predictions(alone))
        yield added is not None and added.is_shown


def assess_quantity(rng: np.random.Generator, errors: str, samples: int) -> QuantityAssessment:
    """Simulate a cohort in which a fixed panel explains half the variance."""
    predicted = rng.normal(size=samples)
    truth = Continuous(predicted + ERRORS[errors](rng, samples))
    return QuantityAssessment(truth, predicted, np.arange(samples))


def assess_risks(rng: np.random.Generator, events: int, samples: int = 60) -> RiskAssessment:
    """Simulate a cohort that is followed until it has so many events."""
    risks = rng.normal(size=samples)
    times = rng.exponential(np.exp(-0.8 * risks))
    end = np.sort(times)[events - 1]
    truth = Survival.from_times(np.minimum(times, end), times <= end)
    return RiskAssessment(truth, risks, np.arange(samples), is_high=None)


def coverage(cohorts: list[dict[str, Estimate]], name: str, truth: float) -> str:
    """Return the share of the cohorts whose interval holds the truth."""
    held = [each[name].low <= truth <= each[name].high for each in cohorts]
    return f"{np.mean(held):.0%}"


def show_coverage() -> None:
    rng = np.random.default_rng(0)
    print(f"\n### 95% intervals that hold the truth, of {COHORTS:,} cohorts\n")
    print("| Errors | Samples | R² | RMSE | MAE | ρ |\n|---|--:|--:|--:|--:|--:|")
    for errors, samples in product(ERRORS, [30, 100]):
        predicted, noise = rng.normal(size=10**6), ERRORS[errors](rng, 10**6)
        rho = spearmanr(predicted, predicted + noise).statistic
        truths = {"r2": 0.5, "rmse": 1, "mae": np.abs(noise).mean(), "spearman": rho}
        cohorts = [assess_quantity(rng, errors, samples).estimates for _ in range(COHORTS)]
        shares = " | ".join(coverage(cohorts, *each) for each in truths.items())
        print(f"| {errors} | {samples} | {shares} |", flush=True)
    print("\n| Events among 60 samples | Harrell's C |\n|--:|--:|")
    for events in MIN_EVENTS, 10, 30:
        cohorts = [assess_risks(rng, events).estimates for _ in range(COHORTS)]
        truth = float(np.mean([each["c-index"].value for each in cohorts]))
        print(f"| {events} | {coverage(cohorts, 'c-index', truth)} |", flush=True)


def main() -> None:
    show_coverage()
    if sys.argv[1:] == ["intervals"]:
        return
    studies = int(sys.argv[1]) if len(sys.argv) > 1 else STUDIES
    Placement().warm_up(["sklearn.base", "harness.panel.refit"])
    print(f"\n### Panels with `--sensitivity 0.9` on new samples, means of {studies} studies\n")
    print("| Signal | AUC | Mean gap over deciles | Largest gap | Sensitivity | Its estimate |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, shift in SHIFTS.items():
        means = np.mean([validate(seed, shift) for seed in range(studies)], axis=0)
        print(f"| {name} |", " | ".join(f"{mean:.3f}" for mean in means), "|", flush=True)
    print(f"\n### Studies that show added value, of {2 * studies}\n")
    print("| Truth | Share |\n|---|--:|")
    for name, shifts in COVARIATES.items():
        share = np.mean(list(show_added_value(2 * studies, *shifts)))
        print(f"| {name} | {share:.0%} |", flush=True)


if __name__ == "__main__":
    main()
