"""How often each stratum's predictions are right: from earlier labelled days, and from the day's own sample.

Each step moves the log-odds of some groups of strata as far as their labels warrant, so a thin stratum borrows from
its band and its class, and one that has never been seen starts from the confidence itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from evaluators.estimates.evidence import Evidence, group_sums, groups_of
from evaluators.labels.ids import ALL
from evaluators.stats.significance import Flags, Floats, Ints, divide

HISTORY_DAYS = 28
RECENT_DAYS = 7
# A group leaves what its history says once its labels are this many variances from it.
_SURPRISE = 9.0
# Until the days have shown how far a group's log-odds move from one to the next, their variance is taken to be this.
_ASSUMED_WOBBLE, _ASSUMED_DAYS = 0.1, 1
# Of a band's log-odds, about the line that fits all bands.
_BAND_VARIANCE = 0.3


class Votes(NamedTuple):
    """By stratum, as so many rows of equal weight."""

    rows: Floats
    hits: Floats


class _Level(NamedTuple):
    groups: Ints
    # The strata whose labels count. A row is in one stratum of all segments together, and in one of each segment.
    voters: Flags
    # Of the groups' log-odds, before any label is seen.
    variance: float
    # Whether it is followed from day to day.
    moves: bool = False


@dataclass(frozen=True)
class Rates:
    """By stratum. `doubt` is the variance of its class's log-odds on a day, and `wobbles` each level's part of it."""

    log_odds: Floats
    doubt: Floats
    wobbles: list[float]

    @cached_property
    def hit(self) -> Floats:
        return np.asarray(expit(self.log_odds))


class HitRates:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._strata = evidence, evidence.strata
        series, label, band = (evidence.strata.keys[name] for name in ("series_id", "predicted", "band"))
        version, whole = evidence.versions, evidence.is_whole
        self._start = logit(np.where((band >= 0) & (band <= 1), band, 0.7).clip(0.05, 0.999))
        self._classes, self._series = evidence.classes[0], groups_of(series)
        self._bands, self._version_bands = groups_of(series, band), groups_of(version, band)
        has_bands, has_segments = evidence.has_bands, not whole.all()
        has_versions = any(own.model_version != ALL for own in evidence.series.values())
        levels = [
            (has_bands, [band], whole, _BAND_VARIANCE, False),
            (has_versions, [label], whole, 1.0, False),
            (True, [version], whole, 1.0, True),
            (has_versions and has_bands, [version, band], whole, 0.5, False),
            (True, [version, label], whole, 1.0, True),
            (has_bands, [version, label, band], whole, 0.1, True),
            (has_segments, [series], ~whole, 0.25, True),
            (has_segments, [series, label], ~whole, 0.25, True),
        ]
        self._levels = [_Level(groups_of(*keys), *rest) for is_needed, keys, *rest in levels if is_needed]  # type: ignore[arg-type]

    def votes(self, days: Sequence[int]) -> Votes:
        part = self._strata.between(min(days, default=0), max(days, default=-1))
        is_used = np.isin(part["day_number"], days)
        weight, hits, squares = (
            self._strata.total(part, part[name] * is_used) for name in ("vote", "hit_vote", "vote_squared")
        )
        worth = np.nan_to_num(divide(weight, squares))
        return Votes(weight * worth, hits * worth)

    def from_history(self, days: Sequence[int]) -> Rates:
        """`days` are the well-labelled ones to go by, in order."""
        votes = self.votes(days)
        log_odds = _recalibrated(self._start, votes, self._evidence.is_whole)
        for level in self._levels:
            log_odds = _tilted(log_odds, votes, level, np.array(level.variance))
        wobbles = [self._wobble(log_odds, days, level) for level in self._levels]
        known = group_sums(self._classes, votes.rows * expit(log_odds) * expit(-log_odds))
        rates = Rates(log_odds, sum(wobbles) + 1 / (1 + known), wobbles)
        # The last days tell of tomorrow only where they are far from the others.
        return self._followed(rates, self.votes(days[-RECENT_DAYS:]), [0.0] * len(wobbles))

    def from_sample(self, day: int) -> Rates:
        """With no history, the day's own labels teach everything, and nothing else narrows their doubt."""
        rates = self.from_history([day])
        return replace(rates, doubt=np.ones_like(rates.doubt), wobbles=[1.0] * len(rates.wobbles))

    def with_sample(self, rates: Rates, votes: Votes) -> Rates:
        return self._followed(rates, votes, rates.wobbles)

    def shared_doubt(self, rates: Rates, labels: Floats, sample: Votes, waiting: Floats) -> Floats:
        """The standard deviation of a series' misses that does not average out over its classes, shared by its strata.

        It comes from the bands that an audit has hardly seen, and from the day's own level.
        """
        scatter, whole = rates.hit * (1 - rates.hit), self._evidence.is_whole
        slope = waiting * scatter
        of_bands = 1 / (1 / _BAND_VARIANCE + group_sums(self._version_bands, labels * scatter * whole))
        wobble = next(own for own, level in zip(rates.wobbles, self._levels, strict=True) if level.moves)
        of_day = wobble / (1 + wobble * group_sums(self._evidence.versions, sample.rows * scatter * whole))
        total = group_sums(self._series, slope)
        variance = group_sums(self._series, slope * group_sums(self._bands, slope) * of_bands) + total**2 * of_day
        return np.nan_to_num(divide(np.sqrt(variance) * slope, total))

    def _followed(self, rates: Rates, votes: Votes, wobbles: list[float]) -> Rates:
        log_odds = rates.log_odds
        for level, wobble in zip(self._levels, wobbles, strict=True):
            if level.moves:
                pull, firmness = _pull(log_odds, votes, level)
                own = (pull**2 - _SURPRISE * (firmness + 0.5)) / (firmness + 0.5) ** 2
                log_odds = _tilted(log_odds, votes, level, np.maximum(own, wobble))
        return replace(rates, log_odds=log_odds)

    def _wobble(self, log_odds: Floats, days: Sequence[int], level: _Level) -> float:
        """By how much more than chance the groups' daily hits scatter."""
        if not level.moves:
            return 0.0
        part = self._strata.between(min(days, default=0), max(days, default=-1))
        is_used = np.isin(part["day_number"], days) & level.voters[part["place"]] & (part["vote_squared"] > 0)
        part = {name: part[name][is_used] for name in ("day_number", "place", "vote", "hit_vote", "vote_squared")}
        chance, worth = expit(log_odds[part["place"]]), part["vote"] / part["vote_squared"]
        cells = (part["day_number"] - min(days, default=0)) * (level.groups.max() + 1) + level.groups[part["place"]]
        pull = np.bincount(cells, worth * (part["hit_vote"] - part["vote"] * chance))
        firmness = np.bincount(cells, worth * part["vote"] * chance * (1 - chance))
        found = max(float((pull**2 - firmness).sum() / max((firmness**2).sum(), 1)), 0)
        shown = max(len(days) - 1, 0)
        return min((shown * found + _ASSUMED_DAYS * _ASSUMED_WOBBLE / max(shown, 1)) / (shown + _ASSUMED_DAYS), 4.0)


def _recalibrated(log_odds: Floats, votes: Votes, voters: Flags) -> Floats:
    """Platt's line, which carries an overconfidence that is seen in some bands over to the others."""
    terms, firmness, line = np.array([np.ones_like(log_odds), log_odds]), np.diag([1 / 9, 6.0]), np.zeros(2)
    for _ in range(30):
        chance, rows = expit(log_odds + line @ terms), votes.rows * voters
        pull = terms @ (votes.hits * voters - rows * chance) - firmness @ line
        step = np.linalg.solve((terms * rows * chance * (1 - chance)) @ terms.T + firmness, pull)
        line += step / max(1, abs(step[0]), 5 * abs(step[1]))
        if np.abs(step).max() < 1e-9:
            break
    return np.asarray(log_odds + line @ terms)


def _pull(log_odds: Floats, votes: Votes, level: _Level) -> tuple[Floats, Floats]:
    """By group, its hits beyond those expected, and their variance."""
    chance, rows = expit(log_odds), votes.rows * level.voters
    pull = np.bincount(level.groups, votes.hits * level.voters - rows * chance).astype(np.float64)
    return pull, np.bincount(level.groups, rows * chance * (1 - chance)).astype(np.float64)


def _tilted(log_odds: Floats, votes: Votes, level: _Level, variance: Floats) -> Floats:
    """Each group's likeliest shift under a normal prior, by Newton's method."""
    shift = np.zeros(level.groups.max() + 1)
    for longest in (2.0, 2.0, 1.5, 1.0, 1.0, 0.5, 0.5, 0.5):
        pull, firmness = _pull(log_odds + shift[level.groups], votes, level)
        step = ((variance * pull - shift) / (variance * firmness + 1)).clip(-longest, longest)
        shift += step
        if np.abs(step).max() < 1e-9:
            break
    return np.asarray(log_odds + shift[level.groups])
