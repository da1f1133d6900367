"""A model's labels source: truth that arrives after the prediction."""

from evaluators.config.project import Model
from evaluators.errors import InputError
from evaluators.sources.fields import select_list
from evaluators.sources.files import per_file
from evaluators.sources.table import TIME_KINDS, USUAL_NAMES, Column, Table, key, keys
from evaluators.sources.values import instant, local_time


def label_roles(table: Table, model: Model) -> dict[str, Column | None]:
    """`columns` speaks of the log first, so a name that the labels lack is no error here."""

    def chosen(role: str) -> Column | None:
        name = model.column(role)
        return table.named(name) if name else None

    # In a labels file, a plain `timestamp` is when the label was given.
    predicted_at = chosen("predicted_at")
    if predicted_at and key(predicted_at.name) in keys(USUAL_NAMES["labeled_at"]):
        predicted_at = None
    return {
        "prediction_id": chosen("prediction_id") or table.require_role("prediction_id", None),
        "true_label": chosen("true_label") or table.require_role("true_label", None),
        "labeled_at": table.role("labeled_at", model.columns.get("labeled_at")),
        "predicted_at": predicted_at or table.usual("predicted_at", USUAL_NAMES["predicted_at"][:2]),
    }


def select_labels(table: Table, model: Model, zone: str, is_file: bool) -> str:
    """The rows that have an id, in the columns of `late_labels`. A blank label is null."""
    dialect, found = table.dialect, label_roles(table, model)
    label, given_at, no_time = (
        table.text(found["true_label"]),
        found["labeled_at"],
        f"cast(null as {dialect.timestamp})",
    )
    times = {
        role: _checked_time(table, column, model, zone) if (column := found[role]) else None
        for role in ("labeled_at", "predicted_at")
    }
    fields = {
        "part": per_file(table.parts.values()) if is_file else dialect.quote(table.name),
        # Within a file, the lower line is the later word.
        "line_number": "row_number() over ()" if is_file else "cast(0 as bigint)",
        "prediction_id": table.identifier(found["prediction_id"]),
        "true_label": f"case when trim({label}) <> '' then {label} end",
        "labeled_at": times["labeled_at"] or no_time,
        "instant": instant(table, given_at, str(times["labeled_at"]), zone, model) if given_at else no_time,
        "predicted_on": f"cast({times['predicted_at'] or 'null'} as date)",
    }
    return (
        f"select * from (select {select_list(fields)} from {table.sql} as given) as named "
        "where prediction_id is not null"
    )


def _checked_time(table: Table, column: Column, model: Model, zone: str) -> str:
    """A time that is there but unreadable would let the wrong label win."""
    time = local_time(table, column, zone, model)
    if column.kind not in TIME_KINDS:
        for row in table.run(
            f"select {table.part} as part, {table.text(column)} as written from {table.sql} as given "
            f"where trim({table.text(column)}) <> '' and ({time}) is null limit 1"
        ):
            raise InputError(
                f"{table.parts[row['part']]}, column '{column.name}': '{row['written']}' is not a time. "
                "Mend it, or give its spelling with time_format."
            )
    return time
