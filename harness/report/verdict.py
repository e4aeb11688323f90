"""The gate's verdict as a document, for a terminal or Markdown, and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from math import isfinite
from typing import Any

from harness.analysis.differences import Key
from harness.analysis.gate import EXIT_STATUS, Verdict
from harness.report.document import Block, Heading, Items, Paragraph, Strong, Table
from harness.report.wording import amount, named
from harness.store.record import MetricRecord, Result, Run

FORMAT = 1
TITLES = {"pass": "No regression", "regression": "Regression", "unmeasured": "Could not measure"}
SECTIONS = {"regression": "Regressions", "unmeasured": "Not measured", "note": "Other changes"}
MAX_FINDINGS = 40


def verdict_blocks(verdict: Verdict) -> Iterator[Block]:
    yield Paragraph(f"Base: {_side(verdict.base)}. New: {_side(verdict.new)}.")
    if verdict.results:
        yield _table(verdict)
    yield Paragraph(_speed(verdict))
    for kind, heading in SECTIONS.items():
        subjects: dict[str, list[str]] = {}
        for dataset, method, difference in verdict.findings():
            if difference.kind == kind:
                subject = f"{method or 'all methods'}{f' on {dataset}' if dataset else ''}"
                subjects.setdefault(difference.text, []).append(subject)
        items = [f"{named(where)}: {text}" for text, where in subjects.items()]
        if len(items) > MAX_FINDINGS:
            items[MAX_FINDINGS:] = [f"{len(items) - MAX_FINDINGS} more: see the JSON output"]
        if items:
            yield Heading(heading)
            yield Items(items)


def _side(runs: list[Run]) -> str:
    first = runs[0]
    where = f"{len(runs)} runs in {first.folder.parent}" if len(runs) > 1 else str(first.folder)
    return where + (f" (commit {first.launch.commit[:10]})" if first.launch.commit else "")


def _sides(verdict: Verdict, key: Key) -> list[Result | None]:
    return [side[0].by_names.get(key) for side in (verdict.base, verdict.new)]


def _table(verdict: Verdict) -> Table:
    timings = {(each.dataset, each.method): each for each in verdict.speed.timings}
    rows = []
    for key, found in verdict.results.items():
        sides, timing = _sides(verdict, key), timings.get(key)
        whole = timings.get((None, key[1]))
        slower = bool((timing and timing.slower) or (whole and whole.slower))
        kinds = {each.kind for each in found} | ({"regression"} if slower else set())
        worst = next((kind for kind in ("regression", "unmeasured") if kind in kinds), None)
        compared = all(sides) and "unmeasured" not in kinds
        changed = any(each.subject == "selected" for each in found)
        rows.append(
            [
                *key,
                Strong(worst) if worst else "ok",
                _pair([_score(result, verdict.new[0].suite.metric) for result in sides]),
                "changed" if changed else "same" if compared else "",
                _pair([f"{r.evaluations:,}" if r and r.evaluations else "-" for r in sides]),
                f"{amount(timing.new)} ({timing.ratio:.2f}×)" if timing else "",
            ]
        )
    figures = verdict.new[0].score_label, "Features", "Evaluations", "CPU s"
    return Table(["Data set", "Method", "Verdict", *figures], rows, names=3)


def _score(result: Result | None, metric: MetricRecord) -> str:
    return "-" if result is None or result.fault else metric.format(result.score, 4)


def _pair(texts: list[str]) -> str:
    return " → ".join(dict.fromkeys(texts))


def _speed(verdict: Verdict) -> str:
    speed = verdict.speed
    if speed.obstacle:
        return f"Speed was not judged: {speed.obstacle}."
    text = f"CPU time in all: {speed.timings[0].ratio:.2f}× the base's"
    text += f", with a limit of {verdict.limits.slowdown:g}×."
    brief = [t.method for t in speed.timings if t.method and not t.dataset and not t.judged]
    if brief:
        text += (
            f" Too brief to judge alone: {named(brief)}. Run each side more often to judge them."
        )
    return text


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "verdict": verdict.outcome,
        "exit_status": EXIT_STATUS[verdict.outcome],
        "base": [str(run.folder) for run in verdict.base],
        "new": [str(run.folder) for run in verdict.new],
        "metric": verdict.new[0].suite.metric.name,
        "optimistic": verdict.new[0].optimistic,
        "limits": asdict(verdict.limits),
        "findings": [
            {"dataset": dataset, "method": method} | difference._asdict()
            for dataset, method, difference in verdict.findings()
        ],
        "results": [
            {"dataset": key[0], "method": key[1]}
            | dict(zip(("base", "new"), map(_figures, _sides(verdict, key)), strict=True))
            for key in verdict.results
        ],
        "speed": {
            "judged": not verdict.speed.obstacle,
            "reason": verdict.speed.obstacle,
            "timings": [asdict(each) | {"ratio": each.ratio} for each in verdict.speed.timings],
        },
    }


def _figures(result: Result | None) -> dict[str, Any] | None:
    if result is None:
        return None
    score = result.score if result.score is not None and isfinite(result.score) else None
    return {"status": result.status, "score": score, "evaluations": result.evaluations}
