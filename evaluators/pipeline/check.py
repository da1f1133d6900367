"""Run the data checks. They are cheap, so each model's are redone whole when it changes."""

import json
import logging
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING

from evaluators.alerts.settings import unknown_names
from evaluators.errors import InputError
from evaluators.fingerprint import fingerprint
from evaluators.ingest.findings import SET_ASIDE
from evaluators.ingest.history import History
from evaluators.ingest.late_labels import labels_weigh
from evaluators.labels.ids import POOLED
from evaluators.labels.spellings import spelling_finding
from evaluators.pipeline.relabel import SEGMENT_MERGES
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run

if TYPE_CHECKING:
    from evaluators.quality.checks import Check

logger = logging.getLogger("classwatch")


def check(run: Run) -> None:
    engine, docs = run.engine, run.project.output_folder / "data_docs" if run.project.data_docs else None
    inputs = {name: _inputs(run, name) for name in run.records}
    due = [
        name
        for name in inputs
        if Memos(engine, name).get("checked from") != inputs[name] or (docs and not docs.exists())
    ]
    if not due or ("fct_volume" not in engine.tables() and len(run.models) == len(run.records)):
        return
    if run.models:
        logger.info("Checking the data")
    from evaluators.quality.checks import finding
    from evaluators.quality.results import validate

    # Data Docs are written whole, so they need the models that have not changed too.
    checks: dict[str, list[Check]] = {}
    for name in run.project.models if docs else due:
        if name in run.models or name not in run.records:
            with run.guard(name):
                checks[name] = list(_checks(run, name))
        if name in run.records and name not in run.models:
            cause = run.records[name].message
            checks[name] = [finding("required_columns", "unreadable input", run.through, cause, "critical")]
    results = validate({name: own for name, own in checks.items() if own}, docs, run.scratch)
    for name in due:
        # A blocked model keeps its earlier results.
        block = f" and check_name = 'required_columns' and (not passed or day = {engine.literal(run.through)})"
        engine.write(
            "fct_data_quality", engine.of_model(name) + ("" if name in run.models else block), results.get(name, [])
        )
        Memos(engine, name).set("checked from", inputs[name] if name in run.models else _inputs(run, name))


def _inputs(run: Run, name: str) -> str:
    memos, record, history = Memos(run.engine, name), run.records[name], History(run.engine, name)
    facts = memos.get("scored from"), memos.findings
    strays = list(_strays(history).items())
    block = record.status == "blocked" and record.message
    settings = run.project.models[name].settings_of("checks")
    return fingerprint(
        facts, strays, block, settings, run.project.data_docs, run.through, run.today, run.full_refresh and run.id
    )


def _strays(history: History) -> dict[date, int]:
    return {day.day: day.source_rows for day in history.counted if day.state != "live" and day.source_rows}


def _checks(run: Run, name: str) -> Iterator[Check]:
    from evaluators.alerts.health.label_delay import label_delay
    from evaluators.alerts.health.rhythm import overdue_from
    from evaluators.alerts.rules.moves import vanished_labels
    from evaluators.quality import checks
    from evaluators.quality.overfitting import overfitting
    from evaluators.quality.scores import score_checks
    from evaluators.warehouse.class_days import load_class_days, slice_ids

    engine, model, scheme, of_model = run.engine, run.project.models[name], run.scheme(name), run.engine.of_model(name)
    scored = Marks(engine, name, "score")
    if not (days := list(scored.done)) or len(days) < len(scored.days):
        return
    pooled = dict(list(slice_ids(engine, name, model.is_multilabel).items())[:1])
    history, last = load_class_days(engine, days, pooled, label_delay(run, name), labels_weigh(run, name)), days[-1]
    volumes = engine.rows(f"select * from fct_volume where {of_model}")
    drift = engine.rows(f"select * from fct_distribution_drift where {of_model} and {POOLED} and period = 'day'")

    yield checks.finding("required_columns", "unreadable input", last, None, "critical")
    yield from checks.volume_checks(
        volumes, days, run.today, model.checks, history.is_audited and not model.is_multilabel
    )
    logged = sorted(row["day"] for row in volumes if row["day"] and row["rows_read"]) or days
    yield checks.freshness(logged[-1], overdue_from(logged, model.checks.max_age_days), run.through)
    yield from checks.label_checks(history, scheme, vanished_labels(history, model.alerts.threshold("share_shift")))
    yield from checks.distribution_checks(history, scheme, drift, model.checks)
    if model.score_role:
        yield from score_checks(run, name, volumes, last)
    for topic, text in (scheme.findings(set(history.labels)) | Memos(engine, name).findings).items():
        yield checks.finding(topic, "findings", last, text, "critical" if topic in SET_ASIDE else "warning")
    merges = json.loads(Memos(engine, name).get(SEGMENT_MERGES) or "{}")
    segments: dict[str, list[str]] = {segment: [] for segment in model.segments}
    for row in engine.rows(
        f"select distinct segment_name, segment_value from fct_scorecard where {of_model} and "
        f"{engine.among('segment_name', segments)}"
    ):
        segments[row["segment_name"]].append(row["segment_value"])
    alike = (spelling_finding(f"Values of '{own}'", values, merges.get(own)) for own, values in segments.items())
    if text := next(filter(None, alike), None):
        yield checks.finding("segment_case", "findings", last, text)
    if text := unknown_names(model.alerts, scheme, set(history.labels), segments):
        yield checks.finding("alert_settings", "findings", last, text)
    if strays := _strays(History(engine, name)):
        yield checks.Check(
            "expired_rows",
            "source rows on an expired day",
            strays,
            0,
            lambda day: (
                f"The day has expired and keeps its counts. The source's {strays[day]:,} rows for it are not used."
            ),
            "info",
        )
    if scheme.references and scheme.references[-1].split_cells:
        live = engine.rows(
            f"select * from fct_scorecard where {of_model} and {POOLED} and period = '28d' "
            "and macro_f1 is not null order by period_end desc limit 1"
        )
        with suppress(InputError):  # the reference's own predictions cannot be scored
            yield checks.finding(
                "overfitting", "findings", last, overfitting(scheme, scheme.references[-1], next(iter(live), None))
            )
