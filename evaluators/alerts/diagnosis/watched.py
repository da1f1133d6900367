"""The inputs of an incident's central class over its last seven days."""

from collections import defaultdict

from evaluators.alerts.diagnosis.causes import Diagnosis
from evaluators.alerts.rules.timeline import WEEK
from evaluators.config.project import NULLS
from evaluators.sql.schemas import Row
from evaluators.sql.workbench import fetch
from evaluators.state.run import Run
from evaluators.warehouse.one_class import with_class

# A rise of this much in a null rate goes into the message.
NULL_RISE = 0.1


def watched_inputs(run: Run, name: str, diagnosis: Diagnosis) -> tuple[list[Row], list[str]]:
    """Rows of fct_incident_inputs, and a sentence for each watched column that has gone missing."""
    if not diagnosis.classes:
        return [], []
    history, label, last = diagnosis.history, diagnosis.classes[0], diagnosis.windows["after"][-1]
    places, column = range(max(0, last - WEEK + 1), last + 1), history.labels.index(label)
    rows: list[Row] = []
    for place in places:
        true, labeled, unlabeled = (
            float(history.counts[n][place, column]) for n in ("true_rows", "predicted_rows", "unlabeled_rows")
        )
        # An unlabelled row belongs to the class that it was predicted as.
        values = {
            "rows": true + unlabeled,
            "label_coverage": labeled / (labeled + unlabeled) if labeled + unlabeled else None,
        }
        rows += [{"label": label, "day": history.days[place], "measure": m, "value": v} for m, v in values.items()]

    engine, model = run.engine, run.project.models[name]
    if not model.watch_columns:
        return rows, []
    compared = {name: diagnosis.windows[name] for name in ("before", "after")}
    days = {history.days[place] for place in [*places, *compared["before"], *compared["after"]]}
    watched = [measure for measure in model.measures if measure.startswith(NULLS)]
    sums = (
        f"select * from measure_sums where {engine.model_days(name, days)} and {engine.among('measure', watched)} "
        f"and not {engine.among('model_version', model.shadow_versions)}"
    )
    found = fetch(
        engine.workbench,
        "select measure, day, sum(total) as nulls, sum(row_count) as size from "
        f"{with_class(engine, sums, run.scheme(name), label)} "
        "where if(is_labeled, is_true, is_predicted) group by all order by all",
    )
    by_column = defaultdict(list)
    for row in found:
        by_column[row["measure"].removeprefix(NULLS)].append(row)
    notes = []
    for watched_column, daily in by_column.items():
        rows += [
            {
                "label": label,
                "day": row["day"],
                "measure": f"null_rate:{watched_column}",
                "value": row["nulls"] / row["size"],
            }
            for row in daily
            if row["day"] >= history.days[places[0]]
        ]
        before, now = (
            _null_rate([r for r in daily if (r["day"] - history.days[0]).days in own]) for own in compared.values()
        )
        if before is not None and now is not None and now - before > NULL_RISE:
            notes.append(f"`{watched_column}` is missing in {now:.0%} of the rows of `{label}`, up from {before:.0%}.")
    return rows, notes


def _null_rate(rows: list[Row]) -> float | None:
    size = sum(row["size"] for row in rows)
    return sum(row["nulls"] for row in rows) / size if size >= 1 / NULL_RISE else None
