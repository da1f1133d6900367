"""The dynamic macro's pool of classes, which a new class joins by degrees."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from evaluators.metrics.scheme import Scheme
from evaluators.metrics.tables import Row

FOUNDING_DAYS = 7
RAMP_STEP_DAYS = 7


class ClassDay(NamedTuple):
    day: date
    label: str
    true_rows: int


class Pool:
    """Built from each class's labelled rows per day. No day's weights depend on a later day."""

    def __init__(self, scheme: Scheme, class_days: Iterable[ClassDay]) -> None:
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

    def ramp_weight(self, registered_on: date, day: date) -> float:
        step = (day - registered_on).days // RAMP_STEP_DAYS
        return 0.0 if step < 0 else self._ramp[step] if step < len(self._ramp) else 1.0

    def weights(self, day: date) -> dict[str, float]:
        ramped = {label: self.ramp_weight(since, day) for label, since in self._registered.items() if since <= day}
        return ramped | {label: 1.0 for label, since in self._full_from.items() if since <= day}

    def change_days(self) -> set[date]:
        """The days on which some weight differs from the day before."""
        steps = [timedelta(RAMP_STEP_DAYS * step) for step in range(len(self._ramp) + 1)]
        ramps = {since + step for since in self._registered.values() for step in steps}
        return ramps | set(self._full_from.values())

    def classes(self, first_day: date, last_day: date) -> Iterator[Row]:
        """The rows of dim_classes."""
        weights = self.weights(last_day)
        for label in self._first_seen.keys() | weights.keys():
            joined = min(self._registered.get(label, date.max), self._full_from.get(label, date.max))
            if label in weights:
                status = "active" if weights[label] == 1 else "ramping"
            else:
                status = "candidate" if self._rows[label] else "predicted_only"
            yield {
                "label": label,
                "origin": self._origin.get(label, "live"),
                "first_seen": self._first_seen.get(label),
                "registered_on": max(joined, first_day) if label in weights else None,
                "status": status,
                "pool_weight": weights.get(label, 0.0),
                "labeled_rows": self._rows[label],
            }
