"""What each step has already done, so that a run redoes only what changed or was cut short."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Literal, NamedTuple

from evaluators.warehouse.engines.base import Engine

Step = Literal["ledger", "count", "relabel", "score", "estimate", "alert"]
_FINDING = "finding: "


class Mark(NamedTuple):
    mark: str | None
    run_id: str
    is_done: bool


class Marks:
    """For each day, a fingerprint of the inputs that a step worked from.

    A step calls `begin` before it changes anything and `finish` after, so a crash leaves the day stale.
    """

    def __init__(self, engine: Engine, model_name: str, step: Step) -> None:
        self._engine, self._key = engine, {"model_name": model_name, "step": step}
        self._where = f"{engine.of_model(model_name)} and step = '{step}'"
        found = engine.rows(f"select day, mark, run_id, is_done from marks where {self._where}")
        self.days = {row["day"]: Mark(row["mark"], row["run_id"], row["is_done"]) for row in found}

    @property
    def done(self) -> dict[date, Mark]:
        return {day: mark for day, mark in sorted(self.days.items()) if mark.is_done}

    def stale(self, wanted: Mapping[date, str | None]) -> dict[date, str | None]:
        """The wanted marks that are not in place. None stands for a day that should be gone."""
        return {
            day: mark
            for day, mark in sorted(wanted.items())
            if (mark, True) != ((held.mark, held.is_done) if (held := self.days.get(day)) else (None, True))
        }

    def outdated(self, wanted: Mapping[date, str]) -> dict[date, str | None]:
        """`stale`, where every day that is not wanted should be gone."""
        return self.stale(dict.fromkeys(self.days) | dict(wanted))

    def begin(self, marks: Mapping[date, str | None]) -> None:
        self._save({day: Mark(mark, "", False) for day, mark in marks.items()})

    def reopen(self, days: Iterable[date]) -> None:
        self.begin({day: self.days[day].mark for day in days if day in self.days})

    def finish(self, days: Iterable[date], run_id: str) -> None:
        self._save({day: Mark(self.days[day].mark, run_id, True) for day in days})

    def _save(self, changes: dict[date, Mark]) -> None:
        if not changes:
            return
        kept = {day: mark for day, mark in changes.items() if mark.mark is not None or not mark.is_done}
        rows = [{**self._key, "day": day, **mark._asdict()} for day, mark in kept.items()]
        self._engine.write("marks", f"{self._where} and {self._engine.on_days(changes)}", rows)
        self.days = {day: mark for day, mark in self.days.items() if day not in changes} | kept


class Memos:
    """A model's named facts."""

    def __init__(self, engine: Engine, model_name: str) -> None:
        self._engine, self._model_name = engine, model_name
        found = engine.rows(f"select name, value from memos where {engine.of_model(model_name)}")
        self._values: dict[str, str] = {row["name"]: row["value"] for row in found}

    def get(self, name: str) -> str | None:
        return self._values.get(name)

    def report(self, check_name: str, problem: str | None) -> None:
        """File a standing finding, or its absence, for the data checks to publish."""
        self.set(_FINDING + check_name, problem or "")

    @property
    def findings(self) -> dict[str, str]:
        found = sorted(self._values.items())
        return {name.removeprefix(_FINDING): text for name, text in found if name.startswith(_FINDING)}

    @property
    def inputs(self) -> list[tuple[str, str]]:
        """The memos named "... from", in which steps record what they last worked from."""
        return sorted(item for item in self._values.items() if item[0].endswith(" from"))

    def drop(self, name: str) -> None:
        if self._values.pop(name, None) is not None:
            self._engine.replace("memos", self._where(name))

    def withdraw(self, check_name: str) -> None:
        """The check no longer applies to the model."""
        self.drop(_FINDING + check_name)

    def _where(self, name: str) -> str:
        return f"{self._engine.of_model(self._model_name)} and name = {self._engine.quote(name)}"

    def set(self, name: str, value: str) -> None:
        if self._values.get(name) != value:
            row = {"model_name": self._model_name, "name": name, "value": value}
            self._engine.write("memos", self._where(name), [row])
            self._values[name] = value
