"""A model's days: which are still in the source, which have expired, and which are held back."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from evaluators.config.project import Model
from evaluators.errors import listing
from evaluators.fingerprint import fingerprint
from evaluators.sources.parts import PartDay
from evaluators.warehouse.engines.base import Engine

# A large loss of rows, unusable rows, or labels on one side that would give a wrong score.
Blame = Literal["loss", "rows", "predictions", "truth"]


class Fault(NamedTuple):
    blame: Blame
    cause: str


class Piece(NamedTuple):
    """One file's or table's share of a day."""

    rows: int
    checksum: str


@dataclass(frozen=True)
class Extent:
    """What the source holds of one day, by part. `copies` are further files, whose rows are among those."""

    pieces: dict[str, Piece]
    copies: frozenset[str] = frozenset()

    @property
    def parts(self) -> frozenset[str]:
        return frozenset(self.pieces)

    @property
    def rows(self) -> int:
        return sum(piece.rows for piece in self.pieces.values())

    @property
    def checksum(self) -> int:
        return sum(int(piece.checksum) for piece in self.pieces.values())


NOTHING = Extent({})


@dataclass
class Day:
    """A row of the `history` table, which describes the columns."""

    day: date
    state: Literal["live", "retained", "frozen"] = "live"
    basis: str = "{}"
    source_rows: int = 0
    source_checksum: str = "0"
    fewest_rows: int = 0
    reading: str | None = None
    stamp: str | None = None
    rows_read: int = 0
    rows_duplicate: int = 0
    rows_rejected: int = 0
    fault: str | None = None
    blame: Blame | None = None
    held_rows: int = 0
    held_duplicates: int = 0

    @property
    def counted_from(self) -> Extent:
        return Extent({part: Piece(*piece) for part, piece in json.loads(self.basis).items()})

    @counted_from.setter
    def counted_from(self, extent: Extent) -> None:
        self.basis = json.dumps(extent.pieces, sort_keys=True)

    @property
    def segments(self) -> list[str]:
        return list(json.loads(self.reading or "{}").get("segments", []))

    def hold(self, fault: Fault, rows: int, duplicates: int = 0) -> None:
        """Quarantine a delivery. The day keeps its last good counts."""
        self.blame, self.fault = fault.blame, f"{self.day} is quarantined: {fault.cause}"
        self.held_rows, self.held_duplicates = rows, duplicates

    def release(self) -> None:
        self.blame, self.fault, self.held_rows, self.held_duplicates = None, None, 0, 0

    def was_read_otherwise(self, model: Model, zone: str) -> list[str]:
        """How its counts differ from those that today's settings would give, apart from segments."""
        then, now = json.loads(self.reading or "{}"), json.loads(reading_of(model, zone))
        kept = {
            "timezone": f"it keeps the time zone {then.get('timezone')}",
            "columns": "it keeps the earlier columns, filter, loss tiers and settings for scores",
        }
        return [text for name, text in kept.items() if then and then[name] != now[name]]

    def note(self, model: Model, zone: str) -> str | None:
        if self.fault or self.state == "live" or not self.reading:
            return self.fault
        limits = self.was_read_otherwise(model, zone)
        if missing := [name for name in model.segments if name not in self.segments]:
            limits.insert(0, f"it has no segment {listing(missing)}")
        return f"The day's rows have expired, so {' and '.join(limits)}." if limits else None


def reading_of(model: Model, zone: str) -> str:
    """The settings that can only be applied to rows, not to cells."""
    scoring = [model.positive, model.threshold, model.top_k, model.probability_labels] if model.has_scores else []
    columns = fingerprint(model.columns, model.filter, model.loss_tiers, *scoring)
    return json.dumps({"timezone": zone, "segments": sorted(model.segments), "columns": columns})


class History:
    def __init__(self, engine: Engine, model_name: str) -> None:
        self._engine, self.model_name = engine, model_name
        found = engine.rows(f"select * from history where {engine.of_model(model_name)} order by day")
        self.days = {row["day"]: Day(**{k: v for k, v in row.items() if k != "model_name"}) for row in found}
        self._saved = self._rows()

    @property
    def counted(self) -> list[Day]:
        """The days that the marts show: those with counts, and those that are held back."""
        return [day for _, day in sorted(self.days.items()) if day.stamp or day.fault]

    def in_state(self, state: str) -> list[date]:
        return sorted(day.day for day in self.days.values() if day.state == state)

    def expire(self, day: Day, is_in_ledger: bool) -> None:
        """A fault goes with the rows that had it, and so does a day that was never sound."""
        is_in_ledger = is_in_ledger and day.blame not in ("rows", "predictions")
        if not (is_in_ledger and day.blame == "truth"):
            day.release()
        day.state = "retained" if is_in_ledger else "frozen"
        if not (is_in_ledger or day.stamp):
            del self.days[day.day]

    def save(self) -> None:
        rows = self._rows()
        changed = [day for day in rows.keys() | self._saved.keys() if rows.get(day) != self._saved.get(day)]
        if changed:
            where = self._engine.model_days(self.model_name, changed)
            self._engine.write("history", where, [rows[day] for day in changed if day in rows])
        self._saved = rows

    def _rows(self) -> dict[date, dict[str, object]]:
        return {day: vars(state) | {"model_name": self.model_name} for day, state in self.days.items()}


def stored_parts(engine: Engine, model_name: str) -> list[PartDay]:
    found = engine.rows(f"select * from parts where {engine.of_model(model_name)}")
    return [PartDay(**{k: v for k, v in row.items() if k != "model_name" and v is not None}) for row in found]


def by_day(parts: Iterable[PartDay]) -> dict[date, list[PartDay]]:
    groups = defaultdict(list)
    for part in parts:
        if part.day:
            groups[part.day].append(part)
    return dict(groups)


def extents(parts: Iterable[PartDay]) -> dict[date, Extent]:
    return {
        day: Extent(
            {own.part: Piece(own.row_count, own.checksum) for own in found if not own.is_copy},
            frozenset(own.part for own in found if own.is_copy),
        )
        for day, found in by_day(parts).items()
    }
