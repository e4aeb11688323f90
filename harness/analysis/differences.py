"""Lists how one stored result differs from another, for `compare` and `history`."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from harness.store.record import Result, Run

Key = tuple[str, str]
"""The names of a data set and a method."""
Kind = Literal["regression", "unmeasured", "note"]


@dataclass(frozen=True)
class Limits:
    tolerance: float = 1e-9
    """How far a score may fall. Runs are deterministic, so this only absorbs rounding."""
    slowdown: float = 1.25
    """The ratio by which CPU time or evaluations may rise."""
    changed_features: bool = False
    """Whether other selected features are acceptable."""
    speed: bool = True


class Difference(NamedTuple):
    kind: Kind
    subject: str
    """presence, status, conditions, method, score, selected, evaluations or speed."""
    text: str


def differences(base: Run, new: Run, key: Key, limits: Limits) -> list[Difference]:
    """List how one result of the new run differs from the base's."""
    before, after = base.by_names.get(key), new.by_names.get(key)
    for side, result in ("new run", after), ("base", before):
        if result and result.fault:
            return [Difference("unmeasured", "status", f"the {side} {result.fault}")]
    if not after:
        return [Difference("unmeasured", "presence", "missing from the new run")]
    if not before:
        return [Difference("note", "presence", "not in the base, so not judged")]

    old, now = _conditions(base, before), _conditions(new, after)
    unequal = [name for name in old if old[name] != now.get(name, old[name])]
    if unequal or _by_fold(before, "test") != _by_fold(after, "test"):
        text = f"not comparable: the runs differ in {', '.join(unequal) or 'their folds'}"
        return [Difference("unmeasured", "conditions", text)]

    found = [
        _score(before, after, new, limits),
        _selected(before, after, limits),
        _evaluations(before, after, limits),
    ]
    specs = before.method.spec, after.method.spec
    if all(specs) and specs[0] != specs[1]:
        found.append(Difference("note", "method", "the method's settings differ"))
    versions = before.method.versions, after.method.versions
    if changed := [n for n, old in versions[0].items() if versions[1].get(n, old) != old]:
        names = ", ".join(f"{name} {versions[0][name]} → {versions[1][name]}" for name in changed)
        found.append(Difference("note", "method", f"its libraries changed: {names}"))
    return [difference for difference in found if difference]


def _conditions(run: Run, result: Result) -> dict[str, Any]:
    """Return what two scores must share to be comparable, as far as it is known."""
    protocol = run.suite.protocol
    metric = protocol.get("metric")
    options = {k: v for k, v in metric.items() if k != "name"} if isinstance(metric, dict) else {}
    found = {
        "repeats": protocol.get("repeats"),
        "inner_folds": protocol.get("inner_folds"),
        "protocol": protocol["kind"],
        "metric": run.suite.metric.name,
        "metric's options": options if metric else None,
        "seed": run.suite.seed,
        "data": result.dataset.digest or None,
    }
    return {name: value for name, value in found.items() if value is not None}


def _by_fold(result: Result, ids: str) -> dict[tuple[int, int], frozenset[str]]:
    """Return each fold's `test` or `selected` ids."""
    return {(f.repeat, f.fold): frozenset(map(str, getattr(f, ids))) for f in result.folds}


def _score(before: Result, after: Result, run: Run, limits: Limits) -> Difference | None:
    assert before.score is not None and after.score is not None
    change = after.score - before.score
    if abs(change) <= min(limits.tolerance, Limits.tolerance):
        return None
    verb = "rose" if change > 0 else "fell"
    score = run.suite.metric.format(after.score, 4)
    text = f"{run.score_label} {verb} by {abs(change):.3g} to {score}"
    loss = -change if run.suite.metric.higher_is_better else change
    return Difference("regression" if loss > limits.tolerance else "note", "score", text)


def _selected(before: Result, after: Result, limits: Limits) -> Difference | None:
    old, now = _by_fold(before, "selected"), _by_fold(after, "selected")
    changed = [fold for fold in old if old[fold] != now[fold]]
    if not changed:
        return None
    first = changed[0]
    text = (
        f"selected features differ in {len(changed)} of {len(old)} folds; the first lost "
        f"{_some(old[first] - now[first])} and gained {_some(now[first] - old[first])}"
    )
    return Difference("note" if limits.changed_features else "regression", "selected", text)


def _some(features: frozenset[str]) -> str:
    rest = f" (+{len(features) - 3})" if len(features) > 3 else ""
    return ", ".join(sorted(features)[:3]) + rest or "none"


def _evaluations(before: Result, after: Result, limits: Limits) -> Difference | None:
    old, now = before.evaluations, after.evaluations
    if old == now:
        return None
    text = f"evaluations {'rose' if now > old else 'fell'} from {old:,} to {now:,}"
    return Difference("regression" if now > limits.slowdown * old else "note", "evaluations", text)
