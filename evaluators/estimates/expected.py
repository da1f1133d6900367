"""Some days' cells, with each unlabelled row shared among the true classes that it may have."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from evaluators.estimates.evidence import NONE, REFERENCE_DAY, Columns, Evidence, group_sums
from evaluators.estimates.hit_rates import HISTORY_DAYS, HitRates, Rates
from evaluators.estimates.log_odds import Votes
from evaluators.estimates.misses import Confusions
from evaluators.stats.significance import Flags, Floats, Ints, divide

# A version's hit rates are unknown until it has this many labelled rows.
FEWEST_LABELS = 20
# Past this many pairs of classes a day, the thinnest count only in their two classes' totals.
_MOST_PAIRS = 3000


class Ask(NamedTuple):
    """One day, or some that are pooled. With `blind_after`, as they would be with no label after that day."""

    days: tuple[int, ...]
    blind_after: int | None = None


@dataclass(frozen=True)
class Expected:
    """`cells` are by series and pair of classes, `doubts` by series and predicted class, and `rates` by stratum."""

    cells: Columns
    doubts: Columns
    rates: Rates


class _Learned(NamedTuple):
    rates: Rates
    strata: Votes
    # Their votes, and their rows.
    pairs: list[Floats]


class Estimator:
    """Days are day numbers. `settled` are those, in order, that have the labels that they are going to get.

    A taxonomy needs every pair of classes kept, since two of them can have one parent.
    """

    def __init__(self, evidence: Evidence, settled: Sequence[int], keeps_pairs: bool = False) -> None:
        self.evidence, self._settled, self._keeps_pairs = evidence, list(settled), keeps_pairs
        self._rates, self._learned = HitRates(evidence), lru_cache(1)(self._learn)
        self._grid = Confusions(evidence)

    def is_sample(self, day: int) -> bool:
        """Labels that are still coming in are no sample: they come sooner for some true classes than for others."""
        return day in self._settled or day in self.evidence.drawn_days

    def asks_for(self, days: Sequence[int]) -> list[Ask]:
        """A window's sampled days are one sample. A day that waits for its labels goes by the days before it."""
        complete = tuple(day for day in days if day not in self.evidence.waiting_days)
        sampled = tuple(day for day in days if day not in complete and self.is_sample(day))
        others = [(day,) for day in days if day not in complete + sampled]
        return [Ask(own) for own in (complete, sampled, *others) if own]

    def expect(self, asks: Sequence[Ask]) -> list[Expected]:
        found = {ask: self._on(ask) for ask in sorted(asks, key=self._known)}
        return [found[ask] for ask in asks]

    def _known(self, ask: Ask) -> int:
        return bisect_left(self._settled, ask.days[0] if ask.blind_after is None else ask.blind_after + 1)

    def _learn(self, known: int) -> _Learned:
        days, pairs = self._settled[max(known - HISTORY_DAYS, 0) : known], self.evidence.pairs
        # A reference is often easier than the traffic, so it serves only until a real day has its labels.
        days = [day for day in days if day != REFERENCE_DAY] or days
        return _Learned(
            self._rates.from_history(days), self._rates.votes(days), pairs.totals(days, "vote", "row_count")
        )

    def _on(self, ask: Ask) -> Expected:
        grid = self._grid
        strata, pairs, learned = self.evidence.strata, self.evidence.pairs, self._learned(self._known(ask))
        waiting, squares, sizes, more = strata.totals(
            ask.days, "unlabeled", "unlabeled_squared", "size", "labeled_squared"
        )
        labeled, votes, rows, loss = pairs.totals(ask.days, "size", "vote", "row_count", "loss")
        is_kept, is_sample = grid.is_labeled & (ask.blind_after is None), self.is_sample(ask.days[0])
        if ask.blind_after is not None:
            waiting, squares, is_sample = waiting + sizes, squares + more, False
        sample, rates = self._rates.votes(ask.days if is_sample else []), learned.rates
        if is_sample and waiting.any():
            both = Votes(learned.strata.rows + sample.rows, learned.strata.hits + sample.hits)
            is_young = 2 * learned.strata.rows.sum() < sample.rows.sum()
            rates = self._rates.from_sample(both) if is_young else self._rates.with_sample(rates, sample)
        labeled, chance = labeled * is_kept, rates.hit * grid.is_class[grid.of_strata]

        unlabeled, hits = (grid.by(grid.of_strata, values) for values in (waiting, waiting * chance))
        labels = learned.strata.rows + sample.rows
        lessons = learned.pairs, [votes * is_sample, rows * is_sample]
        spread = grid.spread(*lessons)
        misses = spread * (unlabeled - hits)[grid.predicted]
        if labeled.any() and not is_sample:
            all_hits = grid.by(grid.of_strata, (waiting + sizes) * chance)
            hits, misses = grid.still_to_come(labeled, all_hits, spread, unlabeled, hits)
        strays = np.maximum(unlabeled - hits - grid.by(grid.predicted, misses), 0)
        totals = unlabeled + grid.by(grid.predicted, labeled)
        loss_rate = np.nan_to_num(divide(grid.by(grid.predicted, loss * ~is_kept), unlabeled))
        homes, told = grid.homes(lessons, spread, unlabeled - hits, strays)

        landed, nobody, ids = grid.landed(strays, homes), np.full(grid.size, NONE), grid.classes["class_id"]
        is_thick = misses > (np.sort(misses)[-_MOST_PAIRS] if len(misses) > _MOST_PAIRS else 0)
        cells = [
            *self._pairs(labeled, loss * is_kept, np.zeros_like(is_thick), is_labeled=True),
            *self._pairs(misses, misses * loss_rate[grid.predicted], is_thick, is_labeled=False),
            self._totals(ids, ids, hits, hits * loss_rate),
            self._totals(nobody, ids, strays, 0 * strays),
            self._totals(ids, nobody, landed, grid.landed(strays * loss_rate, homes)) | {"variance": landed**2 / told},
        ]
        is_unbacked = group_sums(self.evidence.versions, labels * self.evidence.is_whole) < FEWEST_LABELS - 1e-6
        scatter = chance * (1 - chance)
        by_stratum = {"noise": squares * scatter, "slope": waiting * scatter, "firmness": sample.rows * scatter}
        by_stratum |= {"doubt": waiting * self._rates.own_doubt(rates), "unbacked": waiting * is_unbacked}
        doubts = {name: grid.by(grid.of_strata, values) for name, values in by_stratum.items()}
        # Micro and weighted F1 follow the rows, and the others weigh the classes alike.
        alike = np.nan_to_num(divide(waiting, totals[grid.of_strata]))
        for name, weights in {"shared_by_rows": waiting, "shared_by_classes": alike}.items():
            doubt = self._rates.shared_doubt(rates, labels, sample, weights) if is_sample else 0
            doubts[name] = grid.by(grid.of_strata, doubt * waiting * (1 - chance))
        doubts |= {"series_id": grid.classes["series_id"], "predicted": ids, "total": totals, "hits": hits}
        doubts["misses"] = unlabeled - hits + grid.by(grid.predicted, labeled * grid.is_miss)
        doubts |= {"unlabeled": unlabeled, "blind": unlabeled * (not is_sample)}
        return Expected(
            {name: np.concatenate([part[name][part["weight"] > 1e-9] for part in cells]) for name in cells[0]},
            {name: values[totals > 0] for name, values in doubts.items()},
            rates,
        )

    def _totals(self, truth: Ints, predicted: Ints, weight: Floats, loss: Floats, is_labeled: bool = False) -> Columns:
        grid = self._grid
        keys = {"series_id": grid.classes["series_id"], "truth": truth, "predicted": predicted}
        return _cells(keys, weight, loss, is_labeled)

    def _pairs(self, weight: Floats, loss: Floats, is_thick: Flags, is_labeled: bool) -> list[Columns]:
        """A mistake that is not kept as a pair is a false positive and a miss, as in a set of labels."""
        grid = self._grid
        is_whole = is_thick | ~grid.is_miss | self._keeps_pairs
        nobody, ids, apart = np.full(grid.size, NONE), grid.classes["class_id"], weight * ~is_whole
        return [
            _cells(self.evidence.pairs.keys, weight * is_whole, loss, is_labeled),
            self._totals(nobody, ids, grid.by(grid.predicted, apart), np.zeros(grid.size), is_labeled),
            self._totals(ids, nobody, grid.by(grid.true, apart), grid.by(grid.true, loss * ~is_whole), is_labeled),
        ]


def _cells(keys: Columns, weight: Floats, loss: Floats, is_labeled: bool) -> Columns:
    """`variance` is what a cell has beyond that of its predicted class's hit rate."""
    return keys | {"weight": weight, "loss": loss, "is_labeled": np.full(len(weight), is_labeled), "variance": 0 * loss}
