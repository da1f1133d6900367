"""A model's prediction log, with its columns named, typed and judged."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime

from evaluators.config.project import NULLS, Model
from evaluators.fingerprint import stored_name
from evaluators.sources import scores, zones
from evaluators.sources.fields import amounts, matching, select_list
from evaluators.sources.files import per_file
from evaluators.sources.source import FileSource, Source
from evaluators.sources.table import NO_COLUMN, TIME_KINDS, Column, Table
from evaluators.sources.values import instant, local_time, number
from evaluators.sql.dialect import DUCKDB, Dialect


def field_name(family: str, column: str) -> str:
    """A safe SQL name for one of the user's columns."""
    return f"{family}_{stored_name(column)}"


def optional_columns(model: Model) -> list[str]:
    """Older files may lack these, as long as some file has them."""
    return [
        *model.segments,
        *model.measures.values(),
        *model.review_columns,
        *filter(None, [model.column("ranked_labels")]),
    ]


def roles(table: Table, model: Model) -> dict[str, Column | None]:
    found: dict[str, Column | None] = {
        "predicted_at": table.require_role("predicted_at", model.columns.get("predicted_at")),
        "predicted_label": scores.prediction_column(table, model),
        "model_version": table.role("model_version", model.columns.get("model_version")),
    }
    chosen_id, chosen_truth = model.columns.get("prediction_id"), model.columns.get("true_label")
    if model.labels:
        found["prediction_id"] = table.require_role("prediction_id", chosen_id)
        found["true_label"] = table.named(chosen_truth) if chosen_truth else table.usual("true_label")
    else:
        found["prediction_id"] = table.role("prediction_id", chosen_id)
        found["true_label"] = table.role("true_label", chosen_truth)
    if found["true_label"] == found["predicted_label"]:
        found["true_label"] = None  # `label`, say, was named as the prediction
    return found


class Log:
    """`now` is wall-clock time in `zone`. `extras` are further columns to carry along, as text."""

    def __init__(self, source: Source, model: Model, zone: str, now: datetime, extras: Sequence[str] = ()) -> None:
        self.source, self.model, self.extras = source, model, extras
        self.zone, self.now = zone, now
        self._landed: dict[str, Table] = {}
        # Where a survey has just found all of a file's rows on one day, later passes need not read its times.
        self.day_files: dict[str, date] = {}
        # The classes that any part has a score for. A part that lacks one has null there.
        self.score_names: list[str] = []
        self._learned: set[str] = set()

    def learn_scores(self, table: Table) -> None:
        if self.model.score_role and not self._learned >= set(table.parts.values()):
            names = scores.score_names(table, self.model)
            scores.check_default_threshold(table, self.model, names)
            if set(names) - set(self.score_names):
                self.score_names, self._landed = scores.in_order([*self.score_names, *names]), {}
            self._learned |= set(table.parts.values())

    @property
    def ranks(self) -> list[str]:
        """A name for each of the ranked labels that are kept."""
        count = scores.top_k(self.model, ()) if "ranked_labels" in self.model.columns else 0
        return [str(place) for place in range(count or 0)]

    def tables(self, parts: Iterable[str]) -> list[Table]:
        """The parts as tables of our own columns. `columns` still describes the user's."""
        parts = set(parts)
        for table in self.source.tables(parts - self._learned) if self.model.score_role else ():
            self.learn_scores(table)
        tables = []
        unread = parts - self._landed.keys()
        day_files = unread & self.day_files.keys()
        for table in [*self.source.tables(day_files), *self.source.tables(unread - day_files)]:
            typed = replace(table, sql=f"({self._select(table)})", part="part")
            time = roles(table, self.model)["predicted_at"]
            is_quick = table.is_parquet and time is not None and time.kind != "text"
            if isinstance(self.source, FileSource) and not is_quick:
                self._land(typed, self.source)
            else:
                tables.append(typed)
        for landed in {id(t): t for part, t in sorted(self._landed.items()) if part in parts}.values():
            wanted = {n: part for n, part in landed.parts.items() if part in parts}
            rows = f"(select * from {landed.sql} where {DUCKDB.among('part', wanted)})"
            tables.append(replace(landed, sql=rows, parts=wanted))
        return tables

    def _land(self, table: Table, source: FileSource) -> None:
        """Text is parsed once, into a scratch Parquet file that later passes read."""
        path = DUCKDB.quote(str(source.reader.scratch_file(".parquet")))
        table.run(f"copy {table.sql} to {path} (format parquet, compression uncompressed)")
        landed = replace(table, sql=f"read_parquet({path}, hive_partitioning = false)", is_parquet=False)
        self._landed |= dict.fromkeys(table.parts.values(), landed)

    def has_integer_ids(self, table: Table) -> bool:
        column = roles(table, self.model)["prediction_id"]
        return column is None or column.kind == "integer"

    def on_days(self, table: Table, days: Collection[date]) -> str:
        """A filter for a table that was chosen for these days."""
        dialect, time = table.dialect, roles(table, self.model)["predicted_at"]
        if self._has_day_files(table):
            return "true"
        if not time or time.kind not in TIME_KINDS:
            return dialect.on_days(days)
        # A bound on the column as stored lets the engine skip row groups and partitions, or use an index.
        low, high = zones.bounds(min(days), max(days), self.zone if time.kind.startswith("instant") else None, dialect)
        return f"stored_time between {low} and {high} and {dialect.on_days(days)}"

    def _has_day_files(self, table: Table) -> bool:
        return self.day_files.keys() >= set(table.parts.values())

    def has_weights(self, table: Table) -> bool:
        return self.weight_column(table) is not None

    def weight_column(self, table: Table) -> Column | None:
        return table.role("sample_weight", self._weighing(table).column("sample_weight"))

    def _weighing(self, table: Table) -> Model:
        """The weight that the settings name may be a column of the labels instead."""
        model, chosen = self.model, self.model.column("sample_weight")
        if model.labels and chosen and not table.named(chosen):
            return replace(model, columns=model.columns | {"sample_weight": NO_COLUMN})
        return model

    def kept_columns(self, dialect: Dialect) -> dict[str, str]:
        """The columns that counting needs, with their types. A ledger keeps these."""
        texts = ["prediction_id", "model_version", "true_label", "predicted_label", "rejection"]
        texts += [field_name("segment", name) for name in self.model.segments]
        texts += [field_name("ranked", name) for name in self.ranks]
        numbers = ["weight", "loss", *(field_name("measure", name) for name in self.model.measures)]
        numbers += [field_name("score", name) for name in self.score_names]
        times = {"day": "date", "predicted_at": dialect.timestamp, "instant": dialect.timestamp}
        return times | dict.fromkeys(texts, dialect.string) | dict.fromkeys(numbers, dialect.double)

    def _select(self, table: Table) -> str:
        dialect, model, found = table.dialect, self.model, roles(table, self.model)
        time, identifier = table.require_role("predicted_at", model.columns.get("predicted_at")), found["prediction_id"]
        fields = {
            "part": table.part,
            "predicted_at": local_time(table, time, self.zone, model),
            "time_text": table.text(time),
            "prediction_id": table.identifier(identifier),
            # Hashing an integer id is several times quicker than hashing its text.
            "id_number": dialect.macros.as_bigint(
                identifier.sql if identifier and identifier.kind == "integer" else "null"
            ),
            "model_version": f"trim({dialect.macros.or_blank(table.text(found['model_version']))})",
            "true_label": table.text(found["true_label"]),
            "predicted_label": table.text(found["predicted_label"]),
            **amounts(table, self._weighing(table)),
            **{field_name("segment", name): table.text(table.named(name)) for name in model.segments},
            **{field_name("measure", n): self._measure(table, n, c) for n, c in model.measures.items()},
            **{field_name("extra", name): table.text(table.named(name)) for name in self.extras},
        }
        scored = {name: field_name("score", name) for name in self.score_names}
        ranked = [field_name("ranked", name) for name in self.ranks]
        fields |= zip(scored.values(), scores.scores(table, model, self.score_names), strict=True)
        fields |= zip(ranked, scores.ranked_labels(table, model), strict=True)
        as_written = Column(time.name, "time_text", "text")
        if time.kind in (*TIME_KINDS, "integer", "float"):
            fields["stored_time"], as_written = time.sql, replace(time, sql="stored_time")
        if self.source.updated_at:
            fields["updated_at"] = table.require(self.source.updated_at).sql
        now = dialect.literal(self.now)
        day, rejection = dialect.macros.day_of_row(now), dialect.macros.rejection(now)
        if self._has_day_files(table):
            fields["day"] = per_file(self.day_files[part] for part in table.parts.values())
            day, rejection = "day", dialect.macros.rejection()
        judged = {name: name for name in fields} | {
            "day": day,
            "instant": instant(table, as_written, "predicted_at", self.zone, model),
            "rejection": rejection,
            "loss": dialect.macros.tiered_loss(model.loss_tiers),
            **{name: f"case when ({rejection}) is not null then {name} end" for name in ("time_text", "weight_text")},
        }
        if found["predicted_label"] is None:
            judged["predicted_label"] = scores.predicted_label(table, model, scored, ranked)
        return (
            f"select {select_list(judged)} from (select {select_list(fields)} from {table.sql} as logged "
            f"where {matching(table, model.filter)}) as named"
        )

    def _measure(self, table: Table, name: str, column_name: str) -> str:
        column, double = table.named(column_name), table.dialect.double
        if name.startswith(NULLS):
            return f"cast(case when trim({table.text(column)}) <> '' then 0 else 1 end as {double})"
        size = f"abs({number(table, column, self.model)})" if column else f"cast(null as {double})"
        return f"case when {size} < 1e150 then {size} end"
