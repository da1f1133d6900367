"""Listing each class's explainability and top features, the weakest class first."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import pairwise

from evaluators.errors import listing
from evaluators.explain.attributions import AttributionSums
from evaluators.labels.ids import ALL
from evaluators.metrics.explainable import (
    TOP_FEATURES,
    Attributions,
    completed,
    coverage_finding,
    ranked,
    trust_finding,
)
from evaluators.sql.schemas import Row
from evaluators.state.marks import Marks, Memos
from evaluators.state.optional import Result, Upkeep
from evaluators.state.run import Run

PERIOD = "28d"
FEATURES_SHOWN = 5
_UPKEEP = Upkeep(
    "explained from", ["fct_class_explainability", "fct_class_features"], ["attributions", "low_explainability"]
)


@dataclass(frozen=True)
class Version:
    """One version in the last window that it has labels for."""

    name: str
    classes: list[Row]  # the weakest first
    means: dict[str, Attributions]
    scores: dict[str, float]


def list_features(run: Run, name: str) -> None:
    model = run.project.models[name]
    if not (model.attributions or model.explainability):
        _UPKEEP.clear(run, name)
    elif Marks(run.engine, name, "score").done:
        inputs = str(Memos(run.engine, name).get("scored from"))
        _UPKEEP.refresh(run, name, inputs, partial(_explanations, run, name))


def _explanations(run: Run, name: str) -> Result:
    model, ends = run.project.models[name], _last_labelled_days(run, name)
    sums = AttributionSums(run, name, ends.values())
    versions = [
        Version(
            version,
            _weakest_first(run, name, version, end),
            sums.means(version, PERIOD, end),
            run.scheme(name).explainability if model.explainability else sums.scores(version, PERIOD, end),
        )
        for version, end in ends.items()
    ]
    named = [version for version in versions if version.name != ALL]
    before = {version.name: earlier for earlier, version in pairwise(named)}
    basis = "table" if model.explainability else "attributions"
    tables = {
        "fct_class_explainability": [r for own in versions for r in _classes(own, basis, model.min_explainability)],
        "fct_class_features": [row for own in versions for row in _features(own, before.get(own.name))],
    }
    findings = {}
    for pooled in (version for version in versions if version.name == ALL and model.attributions):
        blank = f"No labelled row of the last 28 days has a number in {listing(model.attributions)}."
        findings["attributions"] = None if any(any(own.values()) for own in pooled.means.values()) else blank
        if pooled.scores and not model.explainability:
            findings["attributions"] = coverage_finding(pooled.scores, [row["label"] for row in pooled.classes])
            findings["low_explainability"] = trust_finding(pooled.scores, model.min_explainability)
    return Result(tables, findings)


def _last_labelled_days(run: Run, name: str) -> dict[str, date]:
    """By version, in the order in which they appeared. Of two that came together, v9 is before v10."""
    found = run.engine.rows(
        "select model_version, min(period_end) as first_day, max(period_end) as last_day from fct_scorecard "
        f"where {run.engine.of_model(name)} and period = 'day' and segment_name = '*' and rows_evaluated > 0 "
        "group by model_version"
    )
    found.sort(key=lambda row: (row["first_day"], re.sub(r"\d+", lambda n: n[0].zfill(20), row["model_version"])))
    return {row["model_version"]: row["last_day"] for row in found}


def _weakest_first(run: Run, name: str, version: str, end: date) -> list[Row]:
    engine = run.engine
    found = engine.rows(
        "select model_version, label, period_end, f1 from fct_class_metrics "
        f"where {engine.model_days(name, [end], 'period_end')} and period = '{PERIOD}' "
        f"and model_version = {engine.quote(version)} and segment_name = '*' and tp + fp + fn > 0"
    )
    found.sort(key=lambda row: (round(row["f1"], 12), row["label"]))
    return [row | {"weakness_rank": rank} for rank, row in enumerate(found, start=1)]


def _classes(version: Version, basis: str, least: float) -> Iterator[Row]:
    scores = completed(version.scores, [row["label"] for row in version.classes])
    for row in version.classes if scores else []:
        label, means = row["label"], version.means.get(row["label"], {})
        top = [feature for feature in ranked(means)[:TOP_FEATURES] if means[feature]]
        yield row | {
            "explainability": scores[label],
            "basis": basis if label in version.scores else "assumed",
            "is_trusted": label in version.scores and scores[label] >= least,
            "top_features": json.dumps(top, ensure_ascii=False) if top else None,
        }


def _features(version: Version, previous: Version | None) -> Iterator[Row]:
    for row in version.classes:
        means = version.means.get(row["label"], {})
        now, before = _standings(means), _standings(previous.means.get(row["label"], {}) if previous else {})
        for feature, (rank, share) in now.items():
            previous_rank, previous_share = before.get(feature, (None, None))
            if min(rank, previous_rank or rank) <= FEATURES_SHOWN:
                yield {column: value for column, value in row.items() if column != "f1"} | {
                    "feature": feature,
                    "feature_rank": rank,
                    "mean_attribution": means[feature],
                    "share": share,
                    "previous_version": previous and previous.name,
                    "previous_rank": previous_rank,
                    "previous_share": previous_share,
                    "share_change": None if previous_share is None else share - previous_share,
                }


def _standings(means: Attributions) -> dict[str, tuple[int, float]]:
    """Each feature's rank and share."""
    total = sum(means.values())
    return {feature: (rank, means[feature] / total) for rank, feature in enumerate(ranked(means), start=1) if total}
