"""How often each stratum's predictions are right: from earlier labelled days, and from the day's own sample.

Each step moves the log-odds of some groups of strata as far as their labels warrant, so a thin stratum borrows from
its band and its class, and one that has never been seen starts from the confidence itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from evaluators.estimates.evidence import Columns, Evidence, group_sums, groups_of
from evaluators.labels.ids import ALL
from evaluators.stats.significance import Flags, Floats, Ints, divide

HISTORY_DAYS = 28
RECENT_DAYS = 7
# A group leaves what its history says once its labels are this many variances from it.
_SURPRISE = 9.0
# Until the days have shown how far a group's log-odds move from one to the next, their variance is taken to be this.
_ASSUMED_WOBBLE = 0.1
# A level's usual variance counts as that of so many well-labelled groups.
_ASSUMED_GROUPS = 3
# The inverse variances of the level and the slope of Platt's line, before any label is seen.
_LINE_FIRMNESS = np.diag([1 / 9, 12.0])


class Votes(NamedTuple):
    """By stratum, as so many rows of equal weight."""

    rows: Floats
    hits: Floats


class _Level(NamedTuple):
    groups: Ints
    # The strata whose labels count. A row is in one stratum of all segments together, and in one of each segment.
    voters: Flags
    # The usual one among its groups' log-odds.
    variance: float
    # Whether it is followed from day to day.
    moves: bool = True


@dataclass(frozen=True)
class Rates:
    """By stratum. For each level, `doubts` are the variances of its groups' log-odds on a day to come."""

    log_odds: Floats
    doubts: Mapping[str, Floats]

    @cached_property
    def hit(self) -> Floats:
        return np.asarray(expit(self.log_odds))


class HitRates:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._strata = evidence, evidence.strata
        series, label, band = (evidence.strata.keys[name] for name in ("series_id", "predicted", "band"))
        version, whole = evidence.versions, evidence.is_whole
        self._start = logit(np.where((band >= 0) & (band <= 1), band, 0.7).clip(0.05, 0.999))
        self._terms = np.array([np.ones_like(self._start), self._start])
        self._classes, self._series = evidence.classes[0], groups_of(series)
        self._bands = groups_of(series, band)
        self._levels = {"version": _Level(groups_of(version), whole, 1.0)}
        if evidence.has_bands:
            self._levels["band"] = _Level(groups_of(version, band), whole, 0.3, moves=False)
        if any(own.model_version != ALL for own in evidence.series.values()):
            self._levels["shared class"] = _Level(groups_of(label), whole, 0.5, moves=False)
        self._levels["class"] = _Level(groups_of(version, label), whole, 0.5)
        if evidence.has_bands:
            self._levels["stratum"] = _Level(groups_of(version, label, band), whole, 0.05)
        if not whole.all():
            self._levels["segment"] = _Level(self._series, ~whole, 0.25)
            self._levels["segment's class"] = _Level(groups_of(series, label), ~whole, 0.25)

    def votes(self, days: Sequence[int]) -> Votes:
        weight, hits, squares = self._strata.totals(days, "vote", "hit_vote", "vote_squared")
        worth = np.nan_to_num(divide(weight, squares))
        return Votes(weight * worth, hits * worth)

    def from_history(self, days: Sequence[int]) -> Rates:
        """`days` are the well-labelled ones to go by, in order."""
        votes = self.votes(days)
        log_odds, variances = self._fit(votes)
        part, doubts = self._strata.on(days), {}
        for name, level in self._levels.items():
            firmness = _pull(log_odds, votes, level)[1]
            wobble = _wobble(log_odds, part, level, len(days)) if level.moves else 0
            doubts[name] = wobble + variances[name] / (1 + variances[name] * firmness)
        # The last days tell of tomorrow only where they are far from the others.
        return Rates(
            self._followed(log_odds, self.votes(days[-RECENT_DAYS:]), dict.fromkeys(doubts, np.zeros(1))), doubts
        )

    def from_sample(self, votes: Votes) -> Rates:
        """With no history to speak of."""
        log_odds, variances = self._fit(votes)
        return Rates(
            log_odds,
            {
                name: np.full(own.groups.max() + 1, max(variances[name], own.variance))
                for name, own in self._levels.items()
            },
        )

    def with_sample(self, rates: Rates, votes: Votes) -> Rates:
        return replace(rates, log_odds=self._followed(rates.log_odds, votes, rates.doubts))

    def _fit(self, votes: Votes) -> tuple[Floats, dict[str, float]]:
        """And by level, how much its groups differ. That is learned from all of them, as in a random-effects model."""
        log_odds, variances, shifts = self._start, {}, dict[str, Floats]()
        # A class's conceit and the slope over all classes each distort the other, so both are fitted again.
        for _ in range(3 if self._evidence.has_bands else 1):
            others = log_odds - shifts.get("line", 0)
            shifts["line"] = _line(others, self._terms, votes, self._evidence.is_whole)
            log_odds = others + shifts["line"]
            for name, level in self._levels.items():
                others = log_odds - shifts.get(name, 0)
                variances[name] = _variance(others, votes, level)
                log_odds = _tilted(others, votes, level, np.array(variances[name]))
                shifts[name] = log_odds - others
        return log_odds, variances

    def _followed(self, log_odds: Floats, votes: Votes, doubts: Mapping[str, Floats]) -> Floats:
        for name, level in self._levels.items():
            pull, firmness = _pull(log_odds, votes, level)
            surprise = (pull**2 - _SURPRISE * (firmness + 0.5)) / (firmness + 0.5) ** 2
            log_odds = _tilted(log_odds, votes, level, np.maximum(surprise * level.moves, doubts[name]))
        return log_odds

    def own_doubt(self, rates: Rates) -> Floats:
        """By stratum, the variance of its class's log-odds in its series, before any sample."""
        levels = {name: level for name, level in self._levels.items() if "class" in name or name == "segment"}
        return np.asarray(
            sum(rates.doubts[name][own.groups] * (own.voters | ("segment" not in name)) for name, own in levels.items())
        )

    def shared_doubt(self, rates: Rates, labels: Floats, sample: Votes, waiting: Floats) -> Floats:
        """By stratum, the part of its series' misses by which they may be off in all classes together.

        It is that of the version's level, as far as its classes lean on that, and of bands that an audit has neglected.
        """
        scatter, whole, versions = rates.hit * (1 - rates.hit), self._evidence.is_whole, self._levels["version"].groups
        slope, firmness = waiting * scatter, sample.rows * scatter * whole
        total, level, own = group_sums(self._series, slope), rates.doubts["version"][versions], self._levels["class"]
        leaning = 1 / (1 + rates.doubts["class"][own.groups] * group_sums(own.groups, firmness))
        share = np.nan_to_num(divide(slope, group_sums(self._classes, slope)))
        leaning = np.nan_to_num(divide(group_sums(self._series, leaning * share), group_sums(self._series, share)))
        variance = (total * leaning) ** 2 * level / (1 + level * group_sums(versions, firmness))
        # Thin classes are taken to be like the others, and may all differ from them in one way.
        seen, of_classes = labels * scatter * whole, group_sums(self._classes, slope)
        thinness = group_sums(self._series, slope * of_classes / (group_sums(own.groups, seen) + 0.2))
        variance += np.maximum(thinness - total**2 / (1 + group_sums(versions, seen)), 0)
        if bands := self._levels.get("band"):
            of_bands = 1 / (1 / rates.doubts["band"][bands.groups] + group_sums(bands.groups, firmness))
            line = np.linalg.inv((self._terms * seen) @ self._terms.T + _LINE_FIRMNESS)
            reach = np.array([group_sums(self._series, slope * term) for term in self._terms])
            beyond = (reach * (line @ reach)).sum(axis=0) - total**2 / (1 + seen.sum())
            neglect = 1 - np.minimum(
                np.nan_to_num(
                    divide(group_sums(bands.groups, seen) * total, group_sums(self._bands, slope) * seen.sum())
                ),
                1,
            )
            variance += np.maximum(beyond, 0) + group_sums(
                self._series, slope * group_sums(self._bands, slope) * of_bands * neglect
            )
        return np.nan_to_num(divide(np.sqrt(variance), group_sums(self._series, waiting * (1 - rates.hit))))


def _wobble(log_odds: Floats, part: Columns, level: _Level, days: int) -> float:
    """By how much more than chance the groups' hits scatter over these days' rows."""
    is_used = level.voters[part["place"]] & (part["vote_squared"] > 0)
    part = {name: part[name][is_used] for name in ("day_number", "place", "vote", "hit_vote", "vote_squared")}
    chance, worth = expit(log_odds[part["place"]]), part["vote"] / part["vote_squared"]
    day = part["day_number"] - part["day_number"].min(initial=10**6)
    cells = day * (level.groups.max() + 1) + level.groups[part["place"]]
    pull = np.bincount(cells, worth * (part["hit_vote"] - part["vote"] * chance))
    firmness = np.bincount(cells, worth * part["vote"] * chance * (1 - chance))
    found, shown = max(float((pull**2 - firmness).sum() / max((firmness**2).sum(), 1)), 0), max(days - 1, 0)
    return min((shown * found + _ASSUMED_WOBBLE / max(shown, 1)) / (shown + 1), 4.0)


def _line(log_odds: Floats, terms: Floats, votes: Votes, voters: Flags) -> Floats:
    """Platt's correction, which carries an overconfidence that is seen in some bands over to the others."""
    line = np.zeros(2)
    for _ in range(30):
        chance, rows = expit(log_odds + line @ terms), votes.rows * voters
        pull = terms @ (votes.hits * voters - rows * chance) - _LINE_FIRMNESS @ line
        step = np.linalg.solve((terms * rows * chance * (1 - chance)) @ terms.T + _LINE_FIRMNESS, pull)
        line += step / max(1, abs(step[0]), 5 * abs(step[1]))
        if np.abs(step).max() < 1e-9:
            break
    return np.asarray(line @ terms)


def _variance(log_odds: Floats, votes: Votes, level: _Level) -> float:
    """How much the level's groups differ, beyond chance."""
    pull, firmness = _pull(log_odds, votes, level)
    say = (level.variance / (1 + level.variance * firmness)) ** 2
    found = (say @ (pull**2 - firmness) + _ASSUMED_GROUPS * level.variance) / (say @ firmness**2 + _ASSUMED_GROUPS)
    return float(np.clip(found, level.variance / 10, 4))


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
