"""Rules about a level as it stands, whatever it was before."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from evaluators.alerts.rules.moves import Averages
from evaluators.alerts.rules.signals import Gauge, Move, Signal, allowance, class_gauge
from evaluators.alerts.rules.timeline import BASELINE_DAYS, WEEK, Timeline
from evaluators.config.alerts import FIGURES, AlertSettings, Rule
from evaluators.stats.significance import Floats, effective_rows, evidence_against

# A standing rule is tested every night, so its 95% interval is widened to about 99.9%.
_WIDENING = 1.7
_WINDOWS = (WEEK, BASELINE_DAYS)


@dataclass(frozen=True)
class Shortfall(Move):
    """A class is under its floor."""

    floor: float

    @cached_property
    def baseline(self) -> float:
        return self.floor

    def _usual(self, days: list[int]) -> float:
        return self.floor

    def from_its_onset(self) -> Signal:
        return self

    def worsening(self, day: int, told: list[int]) -> Signal | None:
        return None


@dataclass(frozen=True)
class Breach(Signal):
    """A 7-day figure of the scorecard is past its bound. `direction` is -1 for one that is under it."""

    bound: float
    direction: int

    @property
    def baseline(self) -> float:
        return self.bound

    def latest(self, day: int) -> list[int]:
        days = self.timeline.days("f1", self.day + 1, day)
        return _week_to(days[-1]) if days else []

    def recovery(self, day: int) -> int | None:
        is_back = self.timeline.days("f1", day, day) and self.direction * (self.gauge.level([day], 1) - self.bound) <= 0
        return day if is_back else None


def _week_to(day: int) -> list[int]:
    return list(range(max(day - WEEK + 1, 0), day + 1))


def class_floors(timeline: Timeline, settings: AlertSettings, day: int) -> Iterator[Signal]:
    history, days = timeline.history, timeline.days("f1", 0, day)
    for figure in FIGURES if days[-1:] == [day] else ():
        floors = np.full(len(history.labels), settings.threshold("class_floor") if figure == "f1" else 0.0)
        # A class's own floor comes after those for all classes, and takes their place.
        for floor in sorted(settings.floors, key=lambda floor: floor.label is not None):
            if figure in floor.levels and (floor.label is None or floor.label in history.places):
                floors[slice(None) if floor.label is None else history.places[floor.label]] = floor.levels[figure]
        for length in _WINDOWS if floors.any() else ():
            tally, levels = timeline.pooled_tally(figure, days[-length:]), floors[history.column_label]
            tested = np.flatnonzero((levels > 0) & (effective_rows(tally) > 0))
            # What is counted for F1 is the Jaccard share.
            rates = (levels / (2 - levels) if figure == "f1" else levels)[tested]
            found = evidence_against(rates, tally[..., tested])
            is_under = ndtr(found) < allowance(timeline, history.column_series[tested], len(_WINDOWS))
            for column, z in zip(tested[is_under].tolist(), found[is_under].tolist(), strict=True):
                gauge = class_gauge(timeline, figure, column)
                comparison = timeline.match(figure, [], timeline.kept(days[-length:], str(gauge.label)))
                yield Shortfall(timeline, "class_floor", gauge, comparison, -z, 0, -1, float(levels[column]))


def average_bounds(timeline: Timeline, averages: Averages, settings: AlertSettings, day: int) -> Iterator[Signal]:
    """The floor under the primary average, and the gap between micro and macro."""
    if not timeline.days("f1", day, day):
        return
    scores = averages.scores
    # A thin segment's macro F1 runs low by chance alone.
    is_solid = (scores["low_support"][day] == 0) | (np.arange(len(timeline.history.slices)) == 0)
    rules: dict[Rule, tuple[str, str, int]] = {
        "average_floor": (f"{averages.name}_f1", "7d", -1),
        "micro_macro_gap": ("micro_macro_gap", "gap", 1),
    }
    if averages.name == "binary":  # a rare positive class is meant to be far from the rest
        del rules["micro_macro_gap"]
    for rule, (figure, name, direction) in rules.items():
        excess = direction * (scores[name][day] - settings.threshold(rule))
        for series in np.flatnonzero(is_solid & (excess > _WIDENING * scores[f"{name}_margin"][day])).tolist():

            def level(days: Sequence[int], _: Floats | float, weekly: Floats = scores[name][:, series]) -> float:
                return float(weekly[days[-1]])

            gauge = Gauge(figure, "f1", series, None, lambda days: np.zeros((4, len(days), 1)), level)
            strength = 1.0 if series == 0 else float(excess[series])
            comparison = timeline.match("f1", [], _week_to(day))
            yield Breach(timeline, rule, gauge, comparison, strength, settings.threshold(rule), direction)
