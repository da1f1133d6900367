"""`classwatch sample`: the rows to label next, each with the chance that it had of being drawn."""

import csv
from collections.abc import Sequence
from datetime import date
from typing import TextIO

import numpy as np

from evaluators.config.project import Model
from evaluators.errors import InputError
from evaluators.estimates.allocation import Worth, chances, draws
from evaluators.estimates.evidence import NO_BAND, NONE
from evaluators.ingest.evidence import load_evidence
from evaluators.ingest.history import History
from evaluators.ingest.rows import predictions
from evaluators.pipeline.class_lists import Weighing
from evaluators.pipeline.estimated_windows import model_calendar
from evaluators.sources.fields import is_missing
from evaluators.spreadsheet_text import defused
from evaluators.sql.schemas import Row, Schema, day_number, day_of
from evaluators.state.marks import Marks
from evaluators.state.run import Run

_DAYS = 7
_QUOTAS = Schema("quotas", {"predicted": "string", "bin": "double", "quota": "bigint", "chance": "double"})


def draw_sample(run: Run, name: str, size: int, start: date | None, through: date | None, seed: int) -> list[Row]:
    """In an order that tells a labeller nothing."""
    engine, model = run.engine, run.project.models[name]
    if model.is_multilabel:
        raise InputError(f"{name} is multi-label, and such a model has no estimate for a sample to narrow.")
    calendar, waiting = model_calendar(run, name, list(Marks(engine, name, "score").done))
    if not calendar.logged:
        raise InputError(f"{name} has no counted days. Run `classwatch run` first.")
    last = min(day_number(through or date.max), calendar.logged[-1])
    first = day_number(start) if start else last - _DAYS + 1
    held = {own.day for own in History(engine, name).counted if own.state == "live" and not own.fault}
    if not (days := [day for day in sorted(waiting) if first <= day <= last and day_of(day) in held]):
        raise InputError(
            f"The log of {name} has no unlabelled rows from {day_of(first)} to {day_of(last)}. Choose other days with "
            "--from and --through."
        )
    subject, evidence, calendar = load_evidence(run, name, calendar, days[0], days[-1])
    (windows,) = Weighing(run, name).windows([("7d", day_of(days[-1]))])
    worth = Worth(subject, evidence, calendar, [day for day in calendar.logged if first <= day <= last], windows)

    with predictions(run, name, list(map(day_of, days)), model.review_columns) as logged:
        rows = _candidates(run, model, logged)
        groups = engine.rows(
            f"select predicted, bin, count(*) as size from {rows} as candidates group by predicted, bin"
        )
        if not groups:
            raise InputError(f"The unlabelled rows of {name} have no prediction_id, so no label could find them.")
        groups.sort(key=lambda group: (group["predicted"], group["bin"]))
        labels = [subject.scheme.rules.resolve(group["predicted"]) for group in groups]
        scores, sizes = (np.array([group[key] for group in groups], dtype=float) for key in ("bin", "size"))
        if model.score_role == "score":
            positive = subject.scheme.class_of(str(model.positive), subject.labels)
            scores = np.where((scores == NO_BAND) | [label == positive for label in labels], scores, 1 - scores)
        classes = np.array([subject.dictionary.classes.get(label, NONE) for label in labels])
        chance = chances(worth.of(classes, scores), sizes, size)
        quotas = [
            group | {"quota": quota, "chance": own}
            for group, quota, own in zip(groups, draws(chance, sizes, seed).tolist(), chance.tolist(), strict=True)
            if quota
        ]
        order = f"md5(concat('{seed}|', cast(day as {engine.string}), '|', prediction_id))"
        return engine.rows(
            f"select * from (select *, row_number() over (partition by predicted, bin order by {order}) as place "
            f"from {rows} as candidates inner join ({engine.query_of(_QUOTAS, quotas)}) as quotas "
            f"using (predicted, bin)) as drawn where place <= quota order by md5({order})"
        )


def _candidates(run: Run, model: Model, logged: str) -> str:
    """One row for each id that lacks a label, with its predicted label as written and the bin of its score."""
    engine, macros = run.engine, run.engine.macros
    slots = [name for name in engine.describe(logged) if name.startswith("score_") and name[-1].isdigit()]
    best = f"greatest({', '.join(slots)})" if slots[1:] else slots[0] if slots else macros.as_double("null")
    extras = "".join(f", min(extra_{place + 1}) as extra_{place + 1}" for place in range(len(model.review_columns)))
    rows = (
        "(select day, prediction_id, min(coalesce(predicted_label, '')) as predicted, "
        f"min(case when score_fault is null then {best} end) as score{extras} from {logged} as logged "
        f"where prediction_id is not null and {is_missing('true_label', model, engine)} "
        f"and not {engine.among('model_version', model.shadow_versions)} group by day, prediction_id)"
    )
    kept = ", ".join(
        ["day", "prediction_id", "predicted", *(f"extra_{n + 1}" for n in range(len(model.review_columns)))]
    )
    binned = macros.binned(rows, "score", "edge")
    return f"(select {kept}, coalesce(edge, {engine.literal(NO_BAND)}) as bin from ({binned}) as binned)"


def write_sample(rows: Sequence[Row], review_columns: Sequence[str], out: TextIO) -> None:
    """A labels file whose true_label is still to be filled in."""
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(
        ["prediction_id", "predicted_at", "true_label", "sampling_probability", *(f"about {c}" for c in review_columns)]
    )
    for row in rows:
        about = (row[f"extra_{place + 1}"] for place in range(len(review_columns)))
        writer.writerow(map(defused, [row["prediction_id"], row["day"], None, f"{row['chance']:.6g}", *about]))
