"""The narrow copy of rows and labels that lets a label land after its log has expired."""

import json
from collections.abc import Collection, Iterable
from datetime import date, timedelta

from evaluators.digest import digest
from evaluators.ingest.history import Extent, History
from evaluators.ingest.inputs import in_engine, open_source
from evaluators.sources.labels import select_labels
from evaluators.sources.log import Log
from evaluators.sources.source import Source
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run

_LABEL = "part, prediction_id, true_label, labeled_at, predicted_on"


def ledger_table(model_name: str) -> str:
    return f"ledger_{digest(model_name)}"


class Ledger:
    """Before it changes, it reopens the count of every day that the change could touch."""

    def __init__(self, run: Run, name: str, counts: Marks) -> None:
        self._run, self._engine, self._name, self._counts = run, run.engine, name, counts
        self._model = run.project.models[name]
        self._table, self._memos = ledger_table(name), Memos(run.engine, name)
        self._labels = f"(select * from late_labels where {run.engine.of_model(name)})"
        self.marks = Marks(run.engine, name, "ledger")

    def record_rows(self, log: Log, stale: dict[date, str | None], source: dict[date, Extent]) -> None:
        engine, columns = self._engine, log.kept_columns(self._engine)
        if self._table not in engine.tables():
            engine.create_table(self._table, columns)
        held = list(engine.describe(self._table))
        for column in [name for name in columns if name not in held]:
            engine.add_column(self._table, column, columns[column])
            held.append(column)
        if not stale:
            return
        self._reopen_namesakes([day for day in stale if day in self.marks.days])
        self._counts.reopen(stale)
        self.marks.begin(stale)
        days = [day for day, mark in stale.items() if mark]
        with log.source.errors():
            queries = [
                f"select {', '.join(columns)} from {table.sql} as typed where {log.on_days(table, days)}"
                for table in log.tables({part for day in days for part in source[day].parts})
            ]
            # A column that the settings no longer name stays in the table, empty from now on.
            listed = ", ".join(name if name in columns else f"null as {name}" for name in held)
            rows = queries and in_engine(self._run, log.source, " union all ".join(queries))
            engine.replace(self._table, engine.on_days(stale), f"select {listed} from {rows} as new" if rows else None)
        self._reopen_namesakes(days)

    def _reopen_namesakes(self, days: Collection[date]) -> None:
        """A label with no predicted_at is withheld once its id is on two days, and lands when it is not."""
        if days and self.marks.days.keys() - set(days):
            self._reopen(
                f"select prediction_id from {self._table} where {self._engine.on_days(days)} and prediction_id in "
                f"(select prediction_id from {self._labels} as labels where predicted_on is null)"
            )

    def _reopen(self, ids: str) -> None:
        if not self._counts.done:
            return
        found = self._engine.rows(f"select distinct day from {self._table} where prediction_id in ({ids})")
        self._counts.reopen(row["day"] for row in found)

    def record_labels(self, source: Source) -> None:
        engine, model, zone = self._engine, self._model, self._run.project.timezone
        settings = digest(model.columns, model.encoding, model.date_order, model.time_format, model.sheet, zone)
        seen = {} if self._run.full_refresh else json.loads(self._memos.get("label parts") or "{}")
        with source.errors():
            signatures = {
                part: digest(s or self._checksum(source), settings) for part, s in source.signatures().items()
            }
            changed = [part for part, signature in signatures.items() if seen.get(part) != signature]
            is_file = None not in source.signatures().values()
            queries = [select_labels(table, model, zone, is_file) for table in source.tables(changed)]
            if queries:
                rows = in_engine(self._run, source, " union all ".join(queries))
                engine.create_scratch("arriving_labels", f"select * from {rows} as arriving")
        if queries:
            self._merge_labels(changed)
            engine.drop_table("arriving_labels")
        self._memos.set("label parts", json.dumps(signatures))

    def _checksum(self, source: Source) -> object:
        (table,) = source.tables([source.name])
        columns = [table.require(source.updated_at)] if source.updated_at else table.columns
        row_hash = table.dialect.row_hash(*(column.sql for column in columns))
        return table.run(f"select count(*) as size, sum(cast({row_hash} as decimal(38, 0))) as total from {table.sql}")

    def _merge_labels(self, parts: list[str]) -> None:
        """A part's new rows replace its old ones, except those that have merely aged out of it."""
        engine = self._engine
        of_parts = f"{engine.of_model(self._name)} and {engine.among('part', parts)}"
        engine.create_scratch(
            "aged_labels",
            f"select old.* from (select * from late_labels where {of_parts}) as old "
            "left join (select part, min(labeled_at) as earliest from arriving_labels group by part) as parts "
            "on old.part = parts.part where not coalesce(old.labeled_at >= parts.earliest, false) "
            "and not exists (select 1 from arriving_labels as new where new.part = old.part "
            "and new.prediction_id = old.prediction_id and new.predicted_on is not distinct from old.predicted_on)",
        )
        old, new = (_ranked(rows) for rows in (f"late_labels where {of_parts}", "arriving_labels"))
        aged = _ranked("aged_labels")
        changed = f"(({new} except {old}) union all ({old} except {new} except {aged})) as changed"
        is_rewritten = engine.rows(f"select part from late_labels where {of_parts} limit 1")
        self._reopen(f"select prediction_id from {changed if is_rewritten else 'arriving_labels'}")
        engine.replace(
            "late_labels",
            of_parts,
            f"select * from aged_labels union all select {engine.quote(self._name)}, part, line_number, prediction_id, "
            f"true_label, labeled_at, predicted_on, {engine.literal(self._run.today)} from arriving_labels",
        )
        engine.drop_table("aged_labels")

    def prune(self, history: History, label_parts: Iterable[str]) -> None:
        """Freeze the expired days that are older than ledger_days, and let their rows and labels go."""
        engine = self._engine
        cutoff = max(history.days) - timedelta(self._model.ledger_days)
        for day in history.in_state("retained"):
            if day <= cutoff and day in self._counts.done:
                history.days[day].state = "frozen"
        history.save()
        frozen = [day for day in history.in_state("frozen") if day in self.marks.days]
        if not frozen:
            return
        on_days = engine.on_days(frozen)
        self.marks.begin(dict.fromkeys(frozen))
        long_ago = engine.literal(self._run.today - timedelta(self._model.ledger_days))
        engine.replace(
            "late_labels",
            f"{engine.of_model(self._name)} and ((predicted_on is not null and "
            f"{engine.on_days(frozen, 'predicted_on')}) "
            f"or (predicted_on is null and prediction_id in (select prediction_id from {self._table} where {on_days})) "
            f"or (seen_on < {long_ago} and not {engine.among('part', label_parts)} and not exists "
            f"(select 1 from {self._table} as kept where kept.prediction_id = late_labels.prediction_id)))",
        )
        engine.replace(self._table, on_days)
        self.marks.finish(frozen, self._run.id)

    def labels_for(self, days: Collection[date]) -> str:
        """The labels that apply to these days, in the columns of `log_labels`."""
        return (
            "select model_name, day, prediction_id, true_label, labeled_at, part, line_number "
            f"from {self._placed(days)} as placed where {self._engine.on_days(days)}"
        )

    def tally_labels(self, days: Collection[date]) -> dict[date, tuple[int, int]]:
        """For each day, the labels that landed on it, and those withheld whose id was first seen on it."""
        engine = self._engine
        found = engine.rows(
            "select home, count(day) as landed, count(*) - count(day) as withheld from "
            f"(select *, coalesce(predicted_on, first_day) as home from {self._placed(days)} as labels) as placed "
            f"where {engine.on_days(days, 'home')} and (home in (first_day, last_day) or exists (select 1 "
            f"from {self._table} as kept where {engine.on_days(days, 'kept.day')} "
            "and kept.prediction_id = placed.prediction_id and kept.day = placed.home)) group by home"
        )
        return {row["home"]: (row["landed"], row["withheld"]) for row in found}

    def label_count(self) -> int:
        return int(self._engine.rows(f"select count(*) as size from {self._labels} as labels")[0]["size"])

    def _placed(self, days: Collection[date]) -> str:
        """The labels whose ids occur on these days, each with the day that it applies to, if that is clear."""
        wanted = f"prediction_id in (select prediction_id from {self._table} where {self._engine.on_days(days)})"
        return (
            "(select labels.*, ids.first_day, ids.last_day, coalesce(labels.predicted_on, "
            f"case when ids.first_day = ids.last_day then ids.first_day end) as day from {self._labels} as labels "
            f"inner join (select prediction_id, min(day) as first_day, max(day) as last_day from {self._table} "
            f"where {'true' if self.marks.days.keys() <= set(days) else wanted} group by prediction_id) as ids "
            "on labels.prediction_id = ids.prediction_id)"
        )


def _ranked(rows: str) -> str:
    """Labels with their order among those for the same id, since the order can decide between them."""
    rank = "row_number() over (partition by part, prediction_id order by line_number, true_label)"
    return f"(select {_LABEL}, {rank} as place from {rows})"


def open_labels(run: Run, name: str) -> Source | None:
    model = run.project.models[name]
    return open_source(run, model.labels, model) if model.labels else None
