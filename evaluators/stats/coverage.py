"""Which days have the labels that they are going to get.

Labels come sooner for some classes than others, so a day that still waits is a skewed sample.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evaluators.labels.misreadings import why_no_headline
from evaluators.stats.significance import Floats, Ints, divide

# A day is held against the coverage that this many before it have settled at.
_SETTLING_DAYS = 56
_NEAR = 0.95
# A lower coverage is the new normal once it has brought this many days' worth of the usual labels. So the deeper
# the fall, the longer it must last, and a trickle is never taken for it.
_PROOF_DAYS = 4


@dataclass(frozen=True)
class Coverage:
    labels: list[str]
    counts: Mapping[str, NDArray[Any]]  # true_rows, predicted_rows and unlabeled_rows, by day and label
    labeled: Floats
    unlabeled: Floats
    delay: int | None

    @cached_property
    def shares(self) -> Floats:
        return divide(self.labeled, self.labeled + self.unlabeled)

    @cached_property
    def completeness(self) -> Floats:
        """By day, how much of its usual labels it has: 1 if it is well labelled, and NaN if it has no rows."""
        parts = np.full(len(self.shares), np.nan)
        logged, normal_since = np.flatnonzero(np.isfinite(self.shares)), 0
        for place, day in enumerate(logged.tolist()):
            recent = logged[max(0, place - _SETTLING_DAYS) : place + 1]
            usual = recent[(recent >= normal_since) & (self.labeled[recent] > 0)]
            sound = usual[parts[usual] == 1]
            parts[day] = self._part(day, recent, usual, sound)
            if 0 < parts[day] < 1 and self._lasts(logged[place:], float(parts[day]), recent, usual, sound):
                parts[day], normal_since = 1, day
        return parts

    def doubt(self, day: int) -> str | None:
        """Why the labels of the seven days to this one cannot stand for their rows, if they cannot."""
        week = slice(max(day - 6, 0), day + 1)
        if not (unlabeled := self.unlabeled[week].sum()):
            return None
        # Two classes of each kind are enough to tell.
        true, others = (
            [self.labels[place] for place in np.flatnonzero(self.counts[name][week].any(axis=0))[:2]]
            for name in ("true_rows", "unlabeled_rows")
        )
        return why_no_headline(self.labeled[week].sum(), unlabeled, true, others)

    def _part(self, day: int, recent: Ints, usual: Ints, sound: Ints) -> float:
        if not self.labeled[day] or self.doubt(day):
            return 0
        if not self.unlabeled[day]:
            return 1
        level = float(np.quantile(self.shares[usual], 0.75))
        is_near = self.shares[day] >= _NEAR * level - 2.5 * self._noise(recent)
        return min(1 if is_near else self.shares[day] / level, self._part_of_classes(day, sound))

    def _noise(self, days: Ints) -> float:
        """Lag only ever lowers coverage from one day to the next, so the rises measure its noise alone."""
        rises = np.maximum(np.diff(self.shares[days[:-1]]), 0)
        return float(np.quantile(rises, 0.75)) if len(rises) > 3 else 0

    def _part_of_classes(self, day: int, sound: Ints) -> float:
        """A rare class can be wholly unlabelled without denting the day's coverage."""
        if not len(sound):
            return 1
        labeled, unlabeled = (self.counts[name] for name in ("predicted_rows", "unlabeled_rows"))
        usual = divide(labeled[sound].sum(axis=0), (labeled[sound] + unlabeled[sound]).sum(axis=0))
        usual = usual * min(1, self.shares[day] / self.shares[sound].mean())
        expected = usual * (labeled[day] + unlabeled[day])
        missing = expected - labeled[day]
        is_short = (missing >= 5) & (missing > 0.1 * expected) & (missing**2 > 20 * expected * (1 - usual))
        return float(np.min(labeled[day][is_short] / expected[is_short], initial=1))

    def _lasts(self, days: Ints, part: float, recent: Ints, usual: Ints, sound: Ints) -> bool:
        """Whether the shortfall of the first of these days stays, in days that no longer wait for labels."""
        needed = ceil(_PROOF_DAYS / part)
        ripe = days[days <= days[-1] - (self.delay or 0)]
        if len(ripe) < needed or (self.delay is None and self._is_falling(ripe[: 2 * needed + 2], recent)):
            return False
        later = [self._part(day, recent, usual, sound) for day in ripe[:needed].tolist()]
        return bool(part / 2 < np.median(later) < (1 + part) / 2)

    def _is_falling(self, days: Ints, recent: Ints) -> bool:
        """As it does over the days that wait for labels."""
        earlier, later = (np.median(half) for half in np.array_split(self.shares[days], 2))
        return bool(later < _NEAR * earlier - self._noise(recent))
