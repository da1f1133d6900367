"""The dynamic macro's pool of classes, which a new class joins by degrees."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from math import fsum
from typing import NamedTuple

from evaluators.metrics.scheme import Scheme
from evaluators.sql.schemas import Row

FOUNDING_DAYS = 7
RAMP_STEP_DAYS = 7


class ClassDay(NamedTuple):
    day: date
    label: str
    true_rows: int


class Discovery(NamedTuple):
    """A cluster with a stand-in name. It is in the pool, with F1 0, until it closes."""

    label: str
    discovered_on: date
    closed_on: date | None = None
    outcome: str | None = None  # merged, known, dismissed or expired
    became: str | None = None

    def weight(self, ramp: list[float], day: date) -> float:
        return ramp_weight(ramp, self.discovered_on, day) if day < (self.closed_on or date.max) else 0.0

    def status(self, ramp: list[float], day: date) -> str:
        return self.outcome or ("active" if self.weight(ramp, day) == 1 else "ramping")


def ramp_weight(ramp: list[float], registered_on: date, day: date) -> float:
    step = (day - registered_on).days // RAMP_STEP_DAYS
    return 0.0 if step < 0 else ramp[step] if step < len(ramp) else 1.0


class Pool:
    """Built from each class's labelled rows per day. No day's weights depend on a later day."""

    def __init__(self, scheme: Scheme, class_days: Iterable[ClassDay], discoveries: Iterable[Discovery] = ()) -> None:
        self._ramp = scheme.options.ramp
        self._origin: dict[str, str] = {}
        self._full_from: dict[str, date] = {}
        self._registered: dict[str, date] = {}
        self._first_seen: dict[str, date] = {}
        self._rows: Counter[str] = Counter()
        for position, reference in enumerate(scheme.references):
            for label in reference.true:
                self._full_from.setdefault(label, reference.start if position else date.min)
                self._origin[label] = "reference"
        labeled_days: set[date] = set()
        for day, label, rows in sorted(class_days):
            self._first_seen.setdefault(label, day)
            if not rows:
                continue
            labeled_days.add(day)
            self._rows[label] += rows
            if not scheme.references and len(labeled_days) <= FOUNDING_DAYS:
                self._full_from.setdefault(label, day)
                self._origin[label] = "initial"
            is_member = self._full_from.get(label, date.max) <= day
            if not is_member and self._rows[label] >= scheme.options.min_support:
                self._registered.setdefault(label, day)
                self._origin[label] = "live"
        self._stand_ins: list[Discovery] = []
        self._named_on: dict[str, date] = {}
        for discovery in sorted(discoveries, key=lambda own: (own.discovered_on, own.label)):
            self._admit(discovery)

    def _admit(self, discovery: Discovery) -> None:
        """A label takes over its stand-in's place on the ramp, and the two never count on the same day."""
        label, found_on = discovery.became, discovery.discovered_on
        if discovery.outcome == "merged" and label and discovery.closed_on:
            if self._joined(label) <= found_on:
                return
            self._registered[label], self._named_on[label] = found_on, discovery.closed_on
            self._origin[label] = "discovered"
        self._stand_ins.append(discovery)

    def _joined(self, label: str) -> date:
        return min(self._registered.get(label, date.max), self._full_from.get(label, date.max))

    def discovered_weight(self, day: date) -> float:
        return fsum(stand_in.weight(self._ramp, day) for stand_in in self._stand_ins)

    def weights(self, day: date) -> dict[str, float]:
        ramped = {
            label: ramp_weight(self._ramp, since, day)
            for label, since in self._registered.items()
            if self._named_on.get(label, since) <= day
        }
        return ramped | {label: 1.0 for label, since in self._full_from.items() if since <= day}

    def change_days(self) -> set[date]:
        """The days on which some weight differs from the day before."""
        steps = [timedelta(RAMP_STEP_DAYS * step) for step in range(len(self._ramp) + 1)]
        starts = {*self._registered.values(), *(stand_in.discovered_on for stand_in in self._stand_ins)}
        ends = {stand_in.closed_on for stand_in in self._stand_ins if stand_in.closed_on}
        return {since + step for since in starts for step in steps} | ends | set(self._full_from.values())

    def classes(self, first_day: date, last_day: date) -> Iterator[Row]:
        """The rows of dim_classes."""
        weights = self.weights(last_day)
        for label in self._first_seen.keys() | weights.keys():
            if label in weights:
                status = "active" if weights[label] == 1 else "ramping"
            else:
                status = "candidate" if self._rows[label] else "predicted_only"
            yield {
                "label": label,
                "origin": self._origin.get(label, "live"),
                "first_seen": self._first_seen.get(label),
                "registered_on": max(self._joined(label), first_day) if label in weights else None,
                "status": status,
                "pool_weight": weights.get(label, 0.0),
                "labeled_rows": self._rows[label],
            }
        for stand_in in self._stand_ins:
            if stand_in.outcome != "merged":
                yield {
                    "label": stand_in.label,
                    "origin": "discovered",
                    "first_seen": stand_in.discovered_on,
                    "registered_on": stand_in.discovered_on,
                    "status": stand_in.status(self._ramp, last_day),
                    "pool_weight": stand_in.weight(self._ramp, last_day),
                    "labeled_rows": 0,
                }
