"""What a rule has found, and how it is followed until it is over."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from evaluators.alerts.rules.timeline import BASELINE_DAYS, WEEK, Comparison, Timeline
from evaluators.config.alerts import Rule
from evaluators.stats.class_days import Kind, Slice
from evaluators.stats.significance import Floats, Ints, Tally, effective_rows, f1_of_jaccard, rate

# The chance that any test of one night fires on a model that has not changed. The averages, the classes' F1 and
# their shares each have an equal part, and so do a model's scores if it logs any.
FALSE_ALARM_RATE = 0.005
# With fewer rows than this, a class cannot reach significance. It is not tested, and costs the others nothing.
MIN_ROWS = 20
# An open episode is tested every night, so one test must prove much.
_FOLLOW_UP_P_VALUE = 0.0005
# A further change of this many thresholds is worth another message.
_CLEARLY_WORSE = 3

# A rule, a label and, for a floor, the figure, or else whether it is an estimate.
# Signals of one topic say the same, whatever their window or slice.
Topic = tuple[str, str | None, str]


def allowance(timeline: Timeline, series: Ints, windows: int) -> Floats:
    """The p-value that each of a family's tests must beat. The pooled slice gets half of the family's share."""
    is_pooled = series == 0
    tests = np.where(is_pooled, is_pooled.sum(), (~is_pooled).sum())
    return np.asarray(FALSE_ALARM_RATE / (4 if timeline.history.scores else 3) / windows / 2 / tests)


def class_levels(kind: Kind, tally: Tally) -> Floats:
    return f1_of_jaccard(rate(tally)) if kind == "f1" else rate(tally)


@dataclass(frozen=True)
class Gauge:
    """One figure in one slice. `tally` is what is tested, and `level` gives the figure for some days and weights."""

    figure: str
    kind: Kind
    series: int
    label: str | None
    tally: Callable[[Sequence[int]], Tally]
    level: Callable[[Sequence[int], Floats | float], float]
    # What a sentence calls it, where its name does not tell.
    words: str | None = None


def class_gauge(timeline: Timeline, kind: Kind, column: int) -> Gauge:
    history = timeline.history

    @cache
    def every_day() -> Tally:
        return history.tally(kind, range(len(history.days)), np.array([column]))

    def tally(days: Sequence[int]) -> Tally:
        return every_day()[:, list(days)]

    def level(days: Sequence[int], weights: Floats | float) -> float:
        hits, misses = (tally(days)[:2, :, 0] * weights).sum(axis=1).tolist()
        share = hits / (hits + misses) if hits + misses else np.nan
        return float(f1_of_jaccard(np.array(share))) if kind == "f1" else share

    figure = f"{kind}_share" if kind in ("true", "predicted") else kind
    label = history.labels[history.column_label[column]]
    return Gauge(figure, kind, int(history.column_series[column]), label, tally, level)


@dataclass(frozen=True)
class Signal(ABC):
    """One rule firing on one day, in one slice. `strength` is its evidence, as a z-score."""

    timeline: Timeline
    rule: Rule
    gauge: Gauge
    comparison: Comparison
    strength: float

    @property
    def day(self) -> int:
        return self.comparison.now[-1]

    @property
    def start(self) -> int:
        return self.comparison.now[0]

    @property
    def slice(self) -> Slice:
        return self.timeline.history.slices[self.gauge.series]

    @property
    def topic(self) -> Topic:
        rule = "share_shift" if self.rule == "vanished_label" else self.rule
        if self.is_estimate:
            return rule, self.gauge.label, "estimate"
        return rule, self.gauge.label, self.gauge.figure if rule == "class_floor" else ""

    @property
    def is_estimate(self) -> bool:
        return self.timeline.history.is_estimate

    @property
    def name(self) -> Rule:
        """Its rule as users know it."""
        return "estimated_drop" if self.is_estimate else self.rule

    @property
    def before(self) -> list[int]:
        """The days that `baseline` is of. A floor has none."""
        return self.comparison.baseline

    @property
    @abstractmethod
    def baseline(self) -> float: ...

    @cached_property
    def observed(self) -> float:
        return self.gauge.level(self.comparison.now, 1)

    def latest(self, day: int) -> list[int]:
        """Up to a week of the days that show where it stands."""
        return self.timeline.days(self.gauge.kind, self.day + 1, day)[-WEEK:]

    @abstractmethod
    def recovery(self, day: int) -> int | None:
        """The first day of the recovery, if there has been one by this day."""

    def from_its_onset(self) -> Signal:
        """Itself, without any first days of its window that came before the change."""
        return self

    def worsening(self, day: int, told: list[int]) -> Signal | None:
        """Itself as of this day, if it is clearly worse than on the days that people were last told of."""
        return None

    def was_there(self, earlier: list[int], start: int) -> bool:
        """Whether it had left the level of the earlier days by the time from `start` on."""
        return False


@dataclass(frozen=True)
class Move(Signal):
    """A figure has left its baseline, which stays as it was then. `direction` is -1 for a fall."""

    threshold: float
    direction: int

    @cached_property
    def before(self) -> list[int]:
        """The whole baseline, unless its like days tell another story."""
        comparison, level = self.comparison, self.gauge.level
        alike = level(comparison.before, 1)
        is_same = abs(level(comparison.baseline, 1) - alike) <= abs(self.observed - alike) / 4
        return comparison.baseline if is_same else comparison.before

    @cached_property
    def baseline(self) -> float:
        return self.gauge.level(self.before, 1)

    def _usual(self, days: list[int]) -> float:
        alike = self.timeline.match(self.gauge.kind, self.comparison.baseline, days)
        return self.gauge.level(alike.before, alike.weights)

    def _distance(self, days: list[int]) -> float:
        """How far these days are from the usual, in the direction of the move."""
        return self.direction * (self.gauge.level(days, 1) - self._usual(days))

    def from_its_onset(self) -> Signal:
        """Days from before the change would make it look smaller than it is, and then as if it had worsened."""
        now = self.comparison.now
        tails = [now[start:] for start in range(len(now))]
        clarity = np.nan_to_num(
            [self._distance(days) * effective_rows(self.gauge.tally(days))[0] ** 0.5 for days in tails]
        )
        # A tail that is only a little clearer is so by chance.
        start = int((clarity >= 0.85 * clarity.max()).argmax())
        return replace(self, comparison=self.timeline.match(self.gauge.kind, self.comparison.baseline, tails[start]))

    def _has_turned(self, comparison: Comparison, direction: int) -> bool:
        change = comparison.test(self.gauge.tally, self.comparison)
        return bool(change.evidence[0] * direction > 0 and change.p_value[0] < _FOLLOW_UP_P_VALUE)

    def recovery(self, day: int) -> int | None:
        """Back within the threshold and clearly better than the spell, or quite back for a fortnight."""
        timeline, kind = self.timeline, self.gauge.kind
        since = timeline.days(kind, self.day + 1, day)
        for length in (1, 3, WEEK, 2 * WEEK):
            if len(since) < length or since[-1] != day:
                break
            recent, spell = since[-length:], (self.comparison.now + since[:-length])[-BASELINE_DAYS:]
            is_back = self._distance(recent) <= self.threshold * self._usual(recent)
            if is_back and self._has_turned(replace(timeline.match(kind, spell, recent), unseen=0), -self.direction):
                return recent[0]
            if length > WEEK and self._is_quite_back(recent):
                return recent[0]
        return None

    def _is_quite_back(self, days: list[int]) -> bool:
        """Within half the threshold. A young baseline is too rough for that, and speaks only for its own weekdays."""
        baseline = self.comparison.baseline
        if not 0 < len(baseline) < 2 * WEEK:
            return self._distance(days) <= self.threshold * self._usual(days) / 2
        days = self.timeline.on_weekdays_of(days, baseline) or days
        change = replace(self.timeline.match(self.gauge.kind, baseline, days), unseen=0).test(self.gauge.tally)
        is_halved = self._distance(days) < self._distance(self.comparison.now) / 2
        return is_halved and bool(change.evidence[0] * self.direction < 0 or change.p_value[0] > 0.05)

    def worsening(self, day: int, told: list[int]) -> Signal | None:
        timeline, kind = self.timeline, self.gauge.kind
        since = timeline.days(kind, told[-1] + 1, day)
        step = _CLEARLY_WORSE * self.threshold * max(self.baseline, self.observed)
        for length in (1, 3, WEEK):
            if len(since) < length or since[-1] != day:
                break
            recent, known = since[-length:], (told + since[:-length])[: max(len(told), WEEK)]
            # It must be so both against what is usual on those weekdays, and in the figures that a reader sees.
            seen = self.direction * (self.gauge.level(recent, 1) - self.gauge.level(told, 1))
            is_further = seen > step and self._distance(recent) - self._distance(known) > step
            if is_further and self._has_turned(timeline.match(kind, known, recent), self.direction):
                return replace(self, comparison=timeline.match(kind, self.comparison.baseline, recent)).from_its_onset()
        return None

    def was_there(self, earlier: list[int], start: int) -> bool:
        between = self.timeline.days(self.gauge.kind, start, self.day - 1)
        if not between:
            return True  # this is the first look since then, as labels were missing
        first, middle, last = (self.gauge.level(days, 1) for days in (earlier, between, self.comparison.now))
        return bool((middle - first) / (last - first or np.nan) > 0.4)
