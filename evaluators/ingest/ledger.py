"""The narrow copy of a log's rows that lets a label land after they have expired."""

from collections.abc import Collection, Mapping
from datetime import date, timedelta

from evaluators.ingest.history import Extent, History
from evaluators.ingest.inputs import in_engine
from evaluators.ingest.selection import log_rows
from evaluators.sources.fields import is_missing, with_default_label
from evaluators.sources.log import Log
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run
from evaluators.warehouse.engines.base import ledger_table

# What the labels come with: weights, the chances of being drawn, or nothing.
WEIGHED = "labels come with"


class Ledger:
    """Before it changes, it reopens the count of every day that the change could touch."""

    def __init__(self, run: Run, name: str, counts: Marks) -> None:
        self._run, self._engine, self._name, self._counts = run, run.engine, name, counts
        self._table = ledger_table(name)
        self.marks = Marks(run.engine, name, "ledger")

    @property
    def _labels(self) -> str:
        is_in_use = f"(shelved_with is null or {self._engine.on_days(self.marks.days, 'shelved_with')})"
        return f"(select * from late_labels where {self._engine.of_model(self._name)} and {is_in_use})"

    def record_rows(self, log: Log, stale: Mapping[date, str | None], source: Mapping[date, Extent]) -> None:
        """Take in the days that have a mark, and let the others go. The caller finishes the marks."""
        engine, columns = self._engine, log.kept_columns(self._engine)
        if self._table not in engine.tables():
            engine.create_table(self._table, columns)
        held = engine.add_columns(self._table, columns)
        if not stale:
            return
        self._reopen_namesakes([day for day in stale if day in self.marks.days])
        self._counts.reopen(stale)
        self.marks.begin(stale)
        days = {day: source[day] for day, mark in stale.items() if mark}
        # A column that the settings no longer name stays in the table, empty from now on.
        listed = ", ".join(name if name in columns else f"null as {name}" for name in held)
        with log.source.errors():
            rows = days and in_engine(self._run, log.source, log_rows(log, days, ", ".join(columns)))
            engine.replace(self._table, engine.on_days(stale), f"select {listed} from {rows} as new" if rows else None)
        self._reopen_namesakes(days)

    def _reopen_namesakes(self, days: Collection[date]) -> None:
        """A label with no predicted_at is withheld once its id is on two days, and lands when it is not."""
        if days and self.marks.days.keys() - set(days):
            self.reopen(
                f"select prediction_id from {self._table} where {self._engine.on_days(days)} and prediction_id in "
                f"(select prediction_id from {self._labels} as labels where predicted_on is null)"
            )

    def reopen(self, ids: str) -> None:
        """Have the days of a query's ids counted again."""
        if self._counts.done:
            found = self._engine.rows(f"select distinct day from {self._table} where prediction_id in ({ids})")
            self._counts.reopen(row["day"] for row in found)

    def prune(self, history: History, label_parts: Collection[str]) -> None:
        """Freeze the expired days that are older than ledger_days, and let the rows of frozen days go."""
        engine, ledger_days = self._engine, self._run.project.models[self._name].ledger_days
        cutoff = max(history.days) - timedelta(ledger_days)
        for day in history.in_state("retained"):
            if day <= cutoff and day in self._counts.done:
                history.expire(history.days[day], is_in_ledger=False)
        history.save()
        frozen = [day for day in history.in_state("frozen") if day in self.marks.days]
        if not frozen:
            return
        self.marks.begin(dict.fromkeys(frozen))
        # Their labels are shelved: no night looks at them, and a log that comes back finds them.
        ids = f"select prediction_id from {self._table} where {engine.on_days(frozen)}"
        theirs = (
            f"{engine.of_model(self._name)} and ((predicted_on is not null and "
            f"{engine.on_days(frozen, 'predicted_on')}) or (predicted_on is null and prediction_id in ({ids})))"
        )
        labels, logged = f"(select * from late_labels where {theirs})", f"{self._table} where {engine.on_days(frozen)}"
        engine.rewrite("late_labels", theirs, engine.macros.shelved_labels(labels, logged))
        # Only a label that never found a prediction, and that the source no longer has, is dropped.
        long_ago = engine.literal(self._run.today - timedelta(ledger_days))
        engine.replace(
            "late_labels",
            f"{engine.of_model(self._name)} and shelved_with is null and seen_on < {long_ago} "
            f"and (is_withdrawn or not {engine.among('part', label_parts)}) and not exists "
            f"(select 1 from {self._table} as kept where kept.prediction_id = late_labels.prediction_id)",
        )
        engine.replace(self._table, engine.on_days(frozen))
        self.marks.finish(frozen, self._run.id)

    def labels_for(self, days: Collection[date]) -> str:
        """The labels that apply to these days, in the columns of `log_labels`."""
        engine, model, on_days = self._engine, self._run.project.models[self._name], self._engine.on_days(days)
        labels = f"(select * from {self._placed(days)} as placed where {on_days})"
        if Memos(engine, self._name).get(WEIGHED) == "chances":
            is_waiting = is_missing(with_default_label("true_label", model, engine, self._run.today), model, engine)
            labels = engine.macros.drawn_labels(labels, f"{self._table} where {on_days}", is_waiting)
        return (
            "select model_name, day, prediction_id, true_label, labeled_at, instant, weight, part, line_number "
            f"from {labels} as applied"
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
        wanted = f"prediction_id in (select prediction_id from {self._table} where {self._engine.on_days(days)})"
        is_all = self.marks.days.keys() <= set(days)
        return self._engine.macros.placed_labels(self._labels, f"{self._table} where {'true' if is_all else wanted}")
