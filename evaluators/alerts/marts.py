"""A diagnosed incident as rows of the alert marts."""

from collections.abc import Sequence
from math import isfinite

import numpy as np

from evaluators.alerts.diagnosis.causes import Diagnosis
from evaluators.alerts.diagnosis.phrases import evidence
from evaluators.alerts.diagnosis.wording import explain
from evaluators.alerts.incident import Episode
from evaluators.config.alerts import incident_id
from evaluators.sql.schemas import Row

TABLES = ("fct_alerts", "fct_incidents", "fct_incident_classes", "fct_incident_confusions", "fct_incident_inputs")


def incident_rows(
    model_name: str, diagnosis: Diagnosis, inputs: list[Row], notes: Sequence[str]
) -> dict[str, list[Row]]:
    incident, history, windows = diagnosis.incident, diagnosis.history, diagnosis.windows
    days = history.days

    def day(place: int | None) -> object:
        return None if place is None else days[place]

    verdict = {"likely_cause": diagnosis.likely_cause, "message": explain(diagnosis, notes)}
    summary = {
        **history.slices[diagnosis.series]._asdict(),
        **verdict,
        "severity": incident.severity,
        "opened_on": days[incident.opened],
        "worsened_on": day(incident.lead.day if incident.worsening else None),
        "judged_through": days[(windows["latest"] or windows["after"])[-1]],
        "closed_on": day(incident.closed),
        "label": next(iter(diagnosis.classes), None),
        "taxonomy_node": diagnosis.node,
        "before_start": day(min(windows["before"], default=None)),
        "before_end": day(max(windows["before"], default=None)),
        "after_start": days[windows["after"][0]],
        "after_end": days[windows["after"][-1]],
    }
    if diagnosis.is_scored:
        scores, mix = diagnosis.scores, diagnosis.mix_effect
        figures = {f"macro_f1_{name}": scores[name].macro_f1 for name in windows if name in scores}
        figures |= {} if mix is None else {"mix_effect": mix, "model_effect": diagnosis.change - mix}
        summary |= {name: _number(value) for name, value in figures.items()}
    episodes = [verdict | _episode(episode, diagnosis) for episode in incident.episodes]
    confusions: list[Row] = [pair._asdict() for pair in diagnosis.grown_confusions]
    contents: list[list[Row]] = [episodes, [summary], _classes(diagnosis), confusions, inputs]
    key = {"incident_id": incident_id(model_name, days[incident.opened]), "model_name": model_name}
    return {table: [key | dict(row) for row in rows] for table, rows in zip(TABLES, contents, strict=True)}


def _episode(episode: Episode, diagnosis: Diagnosis) -> Row:
    signal, days = episode.signal, diagnosis.history.days
    latest = signal.latest(diagnosis.last_day) if episode.closed is None else []
    return {
        **signal.slice._asdict(),
        "rule": signal.name,
        "label": signal.gauge.label,
        "figure": signal.gauge.figure,
        "baseline": _number(signal.baseline),
        "observed": _number(signal.observed),
        "latest": _number(signal.gauge.level(latest or signal.comparison.now, 1)) if episode.closed is None else None,
        "evidence": evidence(signal, latest),
        "severity": episode.severity,
        "opened_on": days[signal.day],
        "closed_on": None if episode.closed is None else days[episode.closed],
        "closed_by": episode.closed_by,
    }


def _classes(diagnosis: Diagnosis) -> list[Row]:
    if not diagnosis.is_scored:
        return []
    columns, labels = {"contribution": diagnosis.contributions}, diagnosis.scores["after"].labels
    for window in ("before", "after"):
        scores, shares = diagnosis.scores[window], diagnosis.shares("true", window)
        columns |= {f"f1_{window}": scores.f1, f"recall_{window}": scores.recall}
        columns |= {f"share_{window}": np.pad(shares, (0, len(labels) - len(shares)))}
    is_shown = np.isfinite(columns["f1_before"]) | np.isfinite(columns["f1_after"]) | (columns["contribution"] != 0)
    return [
        {"label": labels[place]} | {name: _number(values[place]) for name, values in columns.items()}
        for place in np.flatnonzero(is_shown)
    ]


def _number(value: float) -> float | None:
    return float(value) if isfinite(value) else None
