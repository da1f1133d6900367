"""A diagnosed incident as rows of the alert marts."""

from collections.abc import Sequence
from math import isfinite

import numpy as np

from evaluators.alerts.diagnosis import Diagnosis
from evaluators.alerts.wording import explain
from evaluators.metrics.tables import Row

TABLES = ("fct_alerts", "fct_incidents", "fct_incident_classes", "fct_incident_confusions", "fct_incident_inputs")


def incident_rows(
    model_name: str, diagnosis: Diagnosis, inputs: list[Row], notes: Sequence[str]
) -> dict[str, list[Row]]:
    incident, history, comparison = diagnosis.incident, diagnosis.history, diagnosis.comparison
    days = history.days

    def day(place: int | None) -> object:
        return None if place is None else days[place]

    verdict = {"likely_cause": diagnosis.cause, "message": explain(diagnosis, notes)}
    summary = {
        **history.slices[diagnosis.series]._asdict(),
        **verdict,
        "severity": incident.severity,
        "opened_on": days[incident.opened],
        "closed_on": day(incident.closed),
        "label": next(iter(diagnosis.classes), None),
        "taxonomy_node": diagnosis.node,
        "before_start": day(min(comparison.before, default=None)),
        "before_end": day(max(comparison.before, default=None)),
        "after_start": days[comparison.now[0]],
        "after_end": days[comparison.now[-1]],
    }
    if diagnosis.is_scored:
        (before, after), mix = diagnosis.macro, diagnosis.mix_effect
        summary |= {"macro_f1_before": before, "macro_f1_after": after, "mix_effect": mix}
        summary["model_effect"] = None if mix is None else after - before - mix
    episodes: list[Row] = [
        {
            **history.slices[episode.signal.series]._asdict(),
            **verdict,
            **{name: getattr(episode.signal, name) for name in ("rule", "label", "baseline", "observed", "evidence")},
            "severity": episode.severity,
            "opened_on": days[episode.signal.day],
            "closed_on": day(episode.closed),
            "closed_by": episode.closed_by,
        }
        for episode in incident.episodes
    ]
    confusions: list[Row] = [pair._asdict() for pair in diagnosis.confusions]
    contents: list[list[Row]] = [episodes, [summary], _classes(diagnosis), confusions, inputs]
    key = {"incident_id": f"{model_name}:{days[incident.opened]}", "model_name": model_name}
    return {table: [key | dict(row) for row in rows] for table, rows in zip(TABLES, contents, strict=True)}


def _classes(diagnosis: Diagnosis) -> list[Row]:
    if not diagnosis.is_scored:
        return []
    columns = {"contribution": diagnosis.contributions}
    for name, (before, after) in {
        "f1": diagnosis.levels("f1"),
        "recall": diagnosis.levels("recall"),
        "share": diagnosis.levels("true"),
    }.items():
        columns |= {f"{name}_before": before, f"{name}_after": after}
    return [
        {"label": diagnosis.history.labels[place]}
        | {name: float(values[place]) if isfinite(values[place]) else None for name, values in columns.items()}
        for place in np.flatnonzero(np.isfinite(columns["f1_before"]) | np.isfinite(columns["f1_after"]))
    ]
