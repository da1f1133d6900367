"""How often each stratum's predictions are right: from earlier labelled days, and from the day's own sample.

Each step moves the log-odds of some groups of strata as far as their labels warrant, so a thin stratum borrows from
its band and its class, and one that has never been seen starts from the confidence itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from evaluators.estimates.evidence import Evidence, group_sums, groups_of
from evaluators.estimates.log_odds import (
    LINE_FIRMNESS,
    Level,
    Votes,
    platt_line,
    pull_of,
    tilted,
    variance_of,
    wobble_of,
)
from evaluators.labels.ids import ALL
from evaluators.stats.significance import Floats, divide

HISTORY_DAYS = 28
RECENT_DAYS = 7
# A group leaves what its history says once its labels are this many variances from it.
_SURPRISE = 9.0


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
        self._levels = {"version": Level(groups_of(version), whole, 1.0)}
        if evidence.has_bands:
            self._levels["band"] = Level(groups_of(version, band), whole, 0.3, moves=False)
        if any(own.model_version != ALL for own in evidence.series.values()):
            self._levels["shared class"] = Level(groups_of(label), whole, 0.5, moves=False)
        self._levels["class"] = Level(groups_of(version, label), whole, 0.5)
        if evidence.has_bands:
            self._levels["stratum"] = Level(groups_of(version, label, band), whole, 0.05)
        if not whole.all():
            self._levels["segment"] = Level(self._series, ~whole, 0.25)
            self._levels["segment's class"] = Level(groups_of(series, label), ~whole, 0.25)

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
            firmness = pull_of(log_odds, votes, level)[1]
            wobble = wobble_of(log_odds, part, level, len(days)) if level.moves else 0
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
            shifts["line"] = platt_line(others, self._terms, votes, self._evidence.is_whole)
            log_odds = others + shifts["line"]
            for name, level in self._levels.items():
                others = log_odds - shifts.get(name, 0)
                variances[name] = variance_of(others, votes, level)
                log_odds = tilted(others, votes, level, np.array(variances[name]))
                shifts[name] = log_odds - others
        return log_odds, variances

    def _followed(self, log_odds: Floats, votes: Votes, doubts: Mapping[str, Floats]) -> Floats:
        for name, level in self._levels.items():
            pull, firmness = pull_of(log_odds, votes, level)
            surprise = (pull**2 - _SURPRISE * (firmness + 0.5)) / (firmness + 0.5) ** 2
            log_odds = tilted(log_odds, votes, level, np.maximum(surprise * level.moves, doubts[name]))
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
            line = np.linalg.inv((self._terms * seen) @ self._terms.T + LINE_FIRMNESS)
            reach = np.array([group_sums(self._series, slope * term) for term in self._terms])
            beyond = (reach * (line @ reach)).sum(axis=0) - total**2 / (1 + seen.sum())
            of_band = group_sums(self._bands, slope)
            attention = np.nan_to_num(divide(group_sums(bands.groups, seen) * total, of_band * seen.sum())).clip(0, 1)
            variance += np.maximum(beyond, 0) + group_sums(self._series, slope * of_band * of_bands * (1 - attention))
        return np.nan_to_num(divide(np.sqrt(variance), group_sums(self._series, waiting * (1 - rates.hit))))
