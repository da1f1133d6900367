"""A model's labels source: truth that arrives after the prediction."""

from contextlib import suppress

from evaluators.config.project import Model
from evaluators.errors import InputError
from evaluators.sources.fields import matching, select_list
from evaluators.sources.files import per_file
from evaluators.sources.log import Log
from evaluators.sources.source import Source, modified_at
from evaluators.sources.table import NO_COLUMN, TIME_KINDS, USUAL_NAMES, Column, Table, key, keys
from evaluators.sources.values import instant, local_time, number
from evaluators.spreadsheet_text import as_written

_CHANCES = ("sampling_probability", "sample_probability inclusion_probability sampling_rate")
_NO_WEIGHT = "a weight. Give each label a number, zero or more."
_NO_CHANCE = "a probability. Give each label a number above 0 and up to 1, such as 0.03 for 3%."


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
        "sample_weight": chosen("sample_weight") if model.column("sample_weight") else table.usual("sample_weight"),
        "sampling_probability": table.usual("sampling_probability", _CHANCES),
    }


def check_weight_column(log: Log, labels: Source) -> None:
    """A weight that the settings name must be in the newest file of the log or of the labels."""
    chosen = log.model.column("sample_weight")
    if chosen in (None, NO_COLUMN) or not labels.signatures():
        return
    newest: list[Table] = []
    for source in (log.source, labels):
        signatures = source.signatures()
        with suppress(InputError):  # such a file is set aside
            newest += source.tables([max(signatures, key=lambda part: modified_at(signatures[part]))])
        if newest and newest[-1].named(str(chosen)):
            return
    if len(newest) == 2:
        newest[0].require(str(chosen))


def select_labels(table: Table, model: Model, zone: str, is_file: bool) -> str:
    """The rows that have an id, in the columns of `late_labels`. A blank label is null."""
    dialect, found = table.dialect, label_roles(table, model)
    label, given_at, no_time = (
        table.text(found["true_label"]),
        found["labeled_at"],
        f"cast(null as {dialect.timestamp})",
    )
    if found["sample_weight"] and found["sampling_probability"]:
        raise InputError(f"{table.name} has a sample weight and a sampling probability. Keep one of them.")
    # Where one source holds several models' labels, the log's filter tells them apart too.
    matches = matching(table, {name: values for name, values in model.filter.items() if table.named(name)})
    identifier = table.identifier(found["prediction_id"])
    _check_one_truth(table, model, identifier, label, matches)
    times = {
        role: _checked_time(table, column, model, zone) if (column := found[role]) else None
        for role in ("labeled_at", "predicted_at")
    }
    fields = {
        "part": per_file(table.parts.values()) if is_file else dialect.quote(table.name),
        # Within a file, the lower line is the later word.
        "line_number": "row_number() over ()" if is_file else "cast(0 as bigint)",
        "prediction_id": as_written(identifier) if is_file else identifier,
        "true_label": f"case when trim({label}) <> '' then {label} end",
        "labeled_at": times["labeled_at"] or no_time,
        "instant": instant(table, given_at, str(times["labeled_at"]), zone, model) if given_at else no_time,
        "weight": _checked(table, found["sample_weight"], label, model, "between 0 and 1e150", _NO_WEIGHT),
        "sampling_probability": _checked(
            table, found["sampling_probability"], label, model, "between 1e-12 and 1", _NO_CHANCE
        ),
        "predicted_on": f"cast({times['predicted_at'] or 'null'} as date)",
    }
    return (
        f"select * from (select {select_list(fields)} from {table.sql} as given where {matches}) as named "
        "where prediction_id is not null"
    )


def _check_one_truth(table: Table, model: Model, identifier: str, label: str, matches: str) -> None:
    if not (version := table.named(model.column("model_version") or "model_version")):
        return
    for row in table.run(
        f"select min(part) as part, id from (select min({table.part}) as part, {identifier} as id, "
        f"min({label}) as low, max({label}) as high from {table.sql} as given where trim({label}) <> '' and {matches} "
        f"group by {identifier}, {version.sql}) as versions group by id having max(low) > min(high) limit 1"
    ):
        raise InputError(
            f"{table.parts[row['part']]} gives the id '{row['id']}' different labels for different versions, but a "
            "label holds for its id in every version. Give each version's rows ids of their own."
        )


def _checked(table: Table, column: Column | None, label: str, model: Model, bounds: str, advice: str) -> str:
    if column is None:
        return f"cast(null as {table.dialect.double})"
    weight = number(table, column, model)
    for row in table.run(
        f"select {table.part} as part, {table.text(column)} as written from {table.sql} as given "
        f"where trim({label}) <> '' and not coalesce(({weight}) {bounds}, false) limit 1"
    ):
        raise InputError(
            f"{table.parts[row['part']]}, column '{column.name}': '{row['written'] or ''}' is not {advice}"
        )
    return weight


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
