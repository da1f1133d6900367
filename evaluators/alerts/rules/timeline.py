"""The days that a rule may look at, and the earlier ones that each is held against."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from evaluators.stats.class_days import ClassDays, Kind
from evaluators.stats.significance import Change, Floats, Ints, Tally, compare

WEEK = 7
BASELINE_DAYS = 28
_SATURDAY = 5


@dataclass(frozen=True)
class Comparison:
    """Places of days. `before` are those of the baseline that are like `now`, weighed to its mix of weekdays."""

    baseline: list[int]
    now: list[int]
    before: list[int]
    weights: Floats
    # Days of the baseline share a group where they differ by wobble alone.
    groups: Ints
    # How much of now is of a kind of day that the baseline lacks, from 0 to 1.
    unseen: float

    def weighed(self, tally: Callable[[Sequence[int]], Tally]) -> Tally:
        return np.asarray(tally(self.before) * self.weights[:, None])

    def test(self, tally: Callable[[Sequence[int]], Tally], usual: Comparison | None = None) -> Change:
        """The wobble is that of `usual`'s baseline, or of this one's."""
        usual = usual or self
        return compare(self.weighed(tally), tally(self.now), tally(usual.baseline), usual.groups, self.unseen)


class Timeline:
    """A model's days, less those that no longer show what is normal."""

    def __init__(self, history: ClassDays) -> None:
        self.history = history
        self._weekdays = np.array([day.weekday() for day in history.days])
        padded = np.append(np.zeros(2 * WEEK), history.rows)
        # A day with under half the rows of its weekday's last two is a holiday, and like no other.
        self._is_holiday = 2 * history.rows < np.minimum(padded[WEEK:-WEEK], padded[: -2 * WEEK])
        self._is_usable = history.rows > 0
        # Each is some days, with the one class that they are left out for, or None for all.
        self._left_out: list[tuple[set[int], str | None]] = []
        self._spells: list[set[int]] = []
        self._aside: dict[int, set[int]] = {}
        # The episodes of an incident ask for the same ones.
        self._matches = lru_cache(256)(self._match)

    def restart(self, day: int, label: str | None = None) -> None:
        """What came before this day no longer says what is normal: for one class, or for all."""
        self._left_out.append((set(range(day)), label))
        self._leave_out()

    def set_aside(self, spell: range, label: str | None = None) -> None:
        """Keep a spell that is over out of later baselines. One that was there a week before too is a pattern."""
        days = set(spell)
        self._left_out.append((days, label))
        if len(days) < WEEK:
            repeated = {day for earlier in self._spells for day in earlier if day + WEEK in days}
            self._spells.append(set(days))
            for own, _ in self._left_out:
                if len(own) < WEEK:
                    own -= repeated | {day + WEEK for day in repeated}
        self._leave_out()

    def _leave_out(self) -> None:
        self._is_usable, self._aside = self.history.rows > 0, {}
        for days, label in self._left_out:
            if label is None:
                self._is_usable[list(days)] = False
            else:
                for day in days:
                    self._aside.setdefault(day, set()).add(self.history.places[label])

    def days(self, kind: Kind, first: int, last: int) -> list[int]:
        span = slice(max(first, 0), max(last + 1, 0))
        flags = self._is_usable[span] & (kind == "predicted" or self.history.is_well_labeled[span])
        return list((np.flatnonzero(flags) + span.start).tolist())

    def latest(self, kind: Kind, day: int, lengths: Sequence[int]) -> Iterator[Comparison]:
        """The last so many days up to this one, each time against the 28 before them."""
        days = self.days(kind, 0, day)
        for length in lengths:
            if days[-1:] == [day] and len(days) > length and self._is_one_stretch(days[-length:]):
                yield self.match(kind, days[-length - BASELINE_DAYS : -length], days[-length:])

    def against_the_past(self, kind: Kind, day: int) -> list[Comparison]:
        """The last week against the 28 days before its month, and that month against those 2, 4, 8, ... months back.

        A baseline that moves would follow a slow decay down. The last of these is the first 28 days, which never do.
        """
        days, month = self.days(kind, 0, day), BASELINE_DAYS
        if days[-1:] != [day] or len(days) <= month + WEEK:
            return []
        start, lag = max(len(days) - 2 * month, 0), month
        found = [self.match(kind, days[start : start + month], days[-WEEK:])]
        while start > 0:
            start, lag = max(start - lag, 0), 2 * lag
            found.append(self.match(kind, days[start : start + month], days[-month:]))
        return [comparison for comparison in found if self._is_one_stretch(comparison.now)]

    def _is_one_stretch(self, days: list[int]) -> bool:
        """A window may skip a short spell. One that reached across a long spell would mix old days with new."""
        span = slice(days[0], days[-1])
        return bool(((self.history.rows[span] > 0) & ~self._is_usable[span]).sum() <= len(days))

    def match(self, kind: Kind, baseline: Sequence[int], now: Sequence[int]) -> Comparison:
        return self._matches(kind, tuple(baseline), tuple(now))

    def _match(self, kind: Kind, baseline: Sequence[int], now: Sequence[int]) -> Comparison:
        """A day is like its own weekday once that has been seen twice, and until then like its part of the week."""
        rows = self.history.rows if kind == "predicted" else self.history.labeled_rows
        earlier, later = np.array(baseline, dtype=np.int64), np.array(now, dtype=np.int64)
        if not self._is_holiday[earlier].all():
            earlier = earlier[~self._is_holiday[earlier]]
        weekdays, own = self._weekdays[earlier], self._weekdays[later][:, None]
        is_like = weekdays == own
        is_unfamiliar = is_like.sum(axis=1) < 2
        is_like |= is_unfamiliar[:, None] & ((weekdays >= _SATURDAY) == (own >= _SATURDAY))
        is_unseen = self._is_holiday[later] | ~is_like.any(axis=1)
        is_like[is_unseen] = True
        weights = (rows[later] / np.maximum(is_like @ rows[earlier], 1)) @ is_like
        # Scaled so that the weighed rows are as many as the rows of equal weight that they are worth.
        weights *= weights @ rows[earlier] / (weights**2 @ rows[earlier] or 1)
        groups = weekdays if len(earlier) >= 2 * WEEK else weekdays // _SATURDAY
        # Workdays differ in their mix far more often than in their scores.
        doubt = np.maximum(is_unseen, is_unfamiliar / 2 if kind in ("true", "predicted") else 0)
        unseen = float(rows[later] @ doubt / max(rows[later].sum(), 1))
        used = weights > 0
        return Comparison(earlier.tolist(), list(now), earlier[used].tolist(), weights[used], groups, unseen)

    def on_weekdays_of(self, days: list[int], others: Sequence[int]) -> list[int]:
        return [day for day in days if self._weekdays[day] in self._weekdays[list(others)]]

    def kept(self, days: Sequence[int], label: str) -> list[int]:
        return [day for day in days if self.history.places[label] not in self._aside.get(day, ())]

    def tally(self, kind: Kind, days: Sequence[int], columns: Ints) -> Tally:
        tally = self.history.tally(kind, days, columns)
        for place, day in enumerate(days):
            if day in self._aside:
                tally[:, place, np.isin(self.history.column_label[columns], list(self._aside[day]))] = 0
        return tally

    def pooled_tally(self, kind: Kind, days: Sequence[int], weights: Floats | None = None) -> Tally:
        """Every column's tally, with the days added up."""
        tally = self.history.pooled_tally(kind, days, weights)
        if aside := {label for day in days for label in self._aside.get(day, ())}:
            columns = np.flatnonzero(np.isin(self.history.column_label, list(aside)))
            factors = np.ones(len(days)) if weights is None else weights
            tally[..., columns] = factors[None] @ self.tally(kind, days, columns)
        return tally
