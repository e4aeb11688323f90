"""A panel's model of a quantity or of survival: how it is stored, and how it predicts."""

from typing import Any

import numpy as np

from harness.core.data.dataset import Dataset
from harness.core.data.survival import Survival
from harness.core.data.target import Target
from harness.core.evaluation.predictor import Predictor
from harness.core.evaluation.thresholds import median_risk
from harness.core.response import Responses
from harness.data.cells import as_label
from harness.data.outcomes import guess_events
from harness.panel.format import Examples, Linear, PanelRecord, Prognosis
from harness.panel.linear import as_linear_value, predict_linear
from harness.plugins.registry import Registry
from harness.runner.fitting import call_in_worker
from harness.suite.plan import Plan
from harness.typing import Floats, Ints


def fit_regressor(
    plan: Plan, dataset: Dataset, spec: dict[str, Any], X: Floats, covariates: int, seed: int
) -> dict[str, Any]:
    """Fit on all samples, and return the fields of `PanelRecord` that hold the model."""
    problem = plan.problems[plan.datasets[0].name]
    target, studies = problem.target, problem.studies
    linear, (predicted, _, probabilities) = call_in_worker(
        plan.code, _fit, spec, X, covariates, target, studies, seed
    )
    fields: dict[str, Any] = {"linear": linear}
    if linear is None:
        fields["examples"] = Examples(
            seed=seed,
            values=X.tolist(),
            outcomes=np.array(target.values.tolist(), np.float64).reshape(len(X), -1).tolist(),
            studies=[] if studies is None else studies.tolist(),
        )
    if isinstance(target, Survival):
        fields["threshold"] = median_risk(predicted)
        event, codes = dataset.layout.get("event"), _event_codes(dataset, target)
        fields["prognosis"] = Prognosis(
            event=event,
            event_value=_named_event(codes, event),
            event_codes=codes,
            horizon=target.horizon,
            log_hazard=_log_hazard(predicted, probabilities) if linear else None,
        )
    return fields


def group_by_risk(panel: PanelRecord, responses: Responses) -> tuple[Ints, Floats, Floats | None]:
    """Return the risk groups, the predictions, and samples × (no event, event by the horizon).

    A quantity has one group and no probabilities.
    """
    predicted, _, chances = responses
    if not panel.prognosis:
        return np.zeros(len(predicted), np.int64), predicted, None
    if panel.prognosis.log_hazard is not None:
        chances = _event_chances(predicted + panel.prognosis.log_hazard)
    groups = (predicted > panel.threshold).astype(np.int64)
    return groups, predicted, None if chances is None else np.c_[1 - chances, chances]


def _fit(
    registry: Registry,
    spec: dict[str, Any],
    X: Floats,
    covariates: int,
    target: Target,
    studies: Ints | None,
    seed: int,
) -> tuple[Linear | None, Responses]:
    """Return the coefficients, if the regressor is linear, and its answers for X."""
    model = registry.for_outcome(target.kind).get("regressor", spec)
    predictor = Predictor.for_samples(model, seed, target, covariates, studies)
    estimator = predictor.fit(X.copy(), target.values.copy())
    responses = predictor.responses_of(estimator, X.copy(), target)
    if linear := as_linear_value(estimator, X):
        responses = responses._replace(predicted=predict_linear(linear, X, 0).predicted)
    return linear, responses


def _event_chances(log_hazards: Floats) -> Floats:
    return -np.expm1(-np.exp(np.minimum(log_hazards, 50)))


def _log_hazard(risks: Floats, chances: Floats | None) -> float | None:
    """Return what gives these chances under proportional hazards, if anything does."""
    if chances is None or not 0 < chances[row := np.abs(chances - 0.5).argmin()] < 1:
        return None
    offset = float(np.log(-np.log1p(-chances[row])) - risks[row])
    return offset if np.allclose(_event_chances(risks + offset), chances, atol=1e-6) else None


def _event_codes(dataset: Dataset, target: Survival) -> dict[str, bool]:
    """Return for each value of the event's column whether it marked the event."""
    if (cells := dataset.annotations.in_role("event")) is None:
        return {}
    return dict(sorted(zip(map(as_label, cells), target.events.tolist(), strict=True)))


def _named_event(codes: dict[str, bool], column: str | None) -> str | None:
    """Return the value that marks the event, if reading the column without it would go wrong."""
    events = [value for value, happened in codes.items() if happened]
    return None if guess_events(codes, column or "") == events else events[0]
