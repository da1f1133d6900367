"""A model's days: which are still in the source, which have expired, and which are held back."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime
from typing import Literal

from evaluators.config.project import Model
from evaluators.digest import digest
from evaluators.errors import listing
from evaluators.sources.log import PartDay
from evaluators.warehouse.engine import Engine

QUARANTINE_SHARE = 0.05
QUARANTINE_ROWS = 20
# Older rows than this share of a day are strays, and do not show that the source still reaches back.
STRAY_SHARE = 0.05


@dataclass(frozen=True)
class Extent:
    """What the source holds of one day, over all its parts."""

    rows: int
    first_at: datetime
    last_at: datetime
    checksum: int
    parts: frozenset[str]


@dataclass
class Day:
    day: date
    source_rows: int
    first_at: datetime
    last_at: datetime
    state: Literal["live", "retained", "frozen"] = "live"
    reading: str | None = None
    stamp: str | None = None
    rows_read: int | None = None
    rows_duplicate: int = 0
    rows_conflicting: int = 0
    rows_rejected: int = 0
    stray_rows: int = 0
    is_quarantined: bool = False

    @property
    def segments(self) -> list[str]:
        return list(json.loads(self.reading or "{}").get("segments", []))

    def is_whole_in(self, extent: Extent | None) -> bool:
        return bool(
            extent
            and extent.rows >= self.source_rows
            and extent.first_at <= self.first_at
            and extent.last_at >= self.last_at
        )

    def fault(self, model: Model) -> str | None:
        """Why the day must be quarantined, if it must."""
        bad, read = self.rows_rejected + self.rows_conflicting, self.rows_read or 0
        if bad < QUARANTINE_ROWS or bad <= QUARANTINE_SHARE * read or self.day in model.accept_days:
            return None
        causes = [
            f"{self.rows_rejected:,} were rejected (the warehouse's rejected_rows says why)" * bool(self.rows_rejected),
            f"{self.rows_conflicting:,} reuse an id for a different prediction" * bool(self.rows_conflicting),
        ]
        return (
            f"{self.day} is quarantined: of {read:,} rows, {' and '.join(filter(None, causes))}. "
            f"Mend the log, or add accept_days: [{self.day}]."
        )

    def note(self, model: Model, zone: str) -> str | None:
        if self.is_quarantined:
            return self.fault(model) or "The day was quarantined, and its rows have since expired."
        then, now = json.loads(self.reading or "{}"), json.loads(reading_of(model, zone))
        if self.state == "live" or not then:
            return None
        missing = [name for name in model.segments if name not in self.segments]
        limits = [
            f"it has no segment {listing(missing)}" * bool(missing),
            f"it keeps the time zone {then['timezone']}" * (then["timezone"] != zone),
            "it keeps the earlier columns, filter and loss tiers" * (then["columns"] != now["columns"]),
        ]
        return f"The day's rows have expired, so {' and '.join(filter(None, limits))}." if any(limits) else None


def reading_of(model: Model, zone: str) -> str:
    """The settings that can only be applied to rows, not to cells."""
    columns = digest(sorted(model.columns.items()), sorted(model.filter.items()), model.loss_tiers)
    return json.dumps({"timezone": zone, "segments": sorted(model.segments), "columns": columns})


class History:
    def __init__(self, engine: Engine, model_name: str) -> None:
        self._engine, self._model_name = engine, model_name
        found = engine.rows(f"select * from days where {engine.of_model(model_name)} order by day")
        self.days = {row["day"]: Day(**{k: v for k, v in row.items() if k != "model_name"}) for row in found}
        self._saved = self._rows()

    @property
    def counted(self) -> list[Day]:
        return [day for _, day in sorted(self.days.items()) if day.rows_read is not None]

    def in_state(self, state: str) -> list[date]:
        return sorted(day.day for day in self.days.values() if day.state == state)

    def save(self) -> None:
        rows = self._rows()
        changed = [day for day in rows.keys() | self._saved.keys() if rows.get(day) != self._saved.get(day)]
        if changed:
            where = self._engine.model_days(self._model_name, changed)
            self._engine.write("days", where, [rows[day] for day in changed if day in rows])
        self._saved = rows

    def _rows(self) -> dict[date, dict[str, object]]:
        return {day: asdict(state) | {"model_name": self._model_name} for day, state in self.days.items()}

    def expiring(self, before: Sequence[PartDay], after: Sequence[PartDay]) -> list[Day]:
        """The live days that lost rows to retention, as opposed to an edit.

        Retention takes the oldest rows: whole files, or the start of a rolling file or table. A day
        that lost rows while older days are still there was edited, and is restated.
        """
        old, new = extents(before), extents(after)
        surviving, spans = {day.part for day in after}, _spans(before)
        emptied = {day.part for day in after if not day.row_count}
        expiring, intact = [], 0
        for day in (self.days[when] for when in self.in_state("live")):
            now, parts = new.get(day.day), old[day.day].parts if day.day in old else frozenset()
            left = parts - (now.parts if now else frozenset())
            # A day's own file that is still there, but empty, was emptied on purpose.
            lost_part = any(part not in surviving or part not in emptied or spans[part] > 1 for part in left)
            rolled = bool(now and now.first_at > day.first_at and now.rows < day.source_rows) and any(
                spans[part] > 1 for part in parts
            )
            is_mended = day.is_quarantined and (now is not None or day.stamp is None)
            is_oldest = intact <= STRAY_SHARE * day.source_rows
            if is_oldest and (lost_part or rolled) and not day.is_whole_in(now) and not is_mended:
                expiring.append(day)
            elif now:
                intact += now.rows
        return expiring

    def follow(self, source: dict[date, Extent]) -> None:
        """Note what the source now holds. An expired day comes back only when it is whole again."""
        for when, extent in source.items():
            day = self.days.setdefault(when, Day(when, extent.rows, extent.first_at, extent.last_at))
            if day.state == "live" or day.is_whole_in(extent):
                day.state, day.source_rows = "live", extent.rows
                day.first_at, day.last_at = extent.first_at, extent.last_at
        for when, day in self.days.items():
            day.stray_rows = source[when].rows if when in source and day.state != "live" else 0


def extents(parts: Iterable[PartDay]) -> dict[date, Extent]:
    by_day = defaultdict(list)
    for part in parts:
        if part.day:
            by_day[part.day].append(part)
    return {
        day: Extent(
            sum(part.row_count for part in found),
            min(part.first_at for part in found if part.first_at),
            max(part.last_at for part in found if part.last_at),
            sum(int(part.checksum) for part in found),
            frozenset(part.part for part in found),
        )
        for day, found in by_day.items()
    }


def _spans(parts: Iterable[PartDay]) -> dict[str, int]:
    spans: dict[str, int] = defaultdict(int)
    for part in parts:
        spans[part.part] += bool(part.day)
    return spans
