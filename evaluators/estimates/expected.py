"""Some days' cells, with each unlabelled row shared among the true classes that it may have."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from evaluators.estimates.evidence import NONE, REFERENCE_DAY, Columns, Evidence, group_sums, groups_of
from evaluators.estimates.hit_rates import HISTORY_DAYS, HitRates, Rates, Votes
from evaluators.stats.significance import Flags, Floats, Ints, divide

# A version's hit rates are unknown until it has this many labelled rows.
FEWEST_LABELS = 20
# Taken off each pair's count of misses.
_DISCOUNT = 1.0
# What the labels show of a class's stray misses counts half once so many are expected.
_STRAYS_TO_TELL = 2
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
        self._of_strata, self._predicted, self._true, self._classes = evidence.classes
        self._size, self._series = len(self._classes["class_id"]), groups_of(self._classes["series_id"])
        self._is_class = self._classes["class_id"] != NONE
        self._is_labeled = evidence.pairs.keys["truth"] != NONE
        self._is_miss = self._is_labeled & (self._true != self._predicted)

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

    def _by(self, classes: Ints, values: Floats) -> Floats:
        return np.bincount(classes, values, self._size).astype(np.float64)

    def _on(self, ask: Ask) -> Expected:
        strata, pairs, learned = self.evidence.strata, self.evidence.pairs, self._learned(self._known(ask))
        waiting, squares, sizes, more = strata.totals(
            ask.days, "unlabeled", "unlabeled_squared", "size", "labeled_squared"
        )
        labeled, votes, rows, loss = pairs.totals(ask.days, "size", "vote", "row_count", "loss")
        is_kept, is_sample = self._is_labeled & (ask.blind_after is None), self.is_sample(ask.days[0])
        if ask.blind_after is not None:
            waiting, squares, is_sample = waiting + sizes, squares + more, False
        sample, rates = self._rates.votes(ask.days if is_sample else []), learned.rates
        if is_sample and waiting.any():
            both = Votes(learned.strata.rows + sample.rows, learned.strata.hits + sample.hits)
            is_young = 2 * learned.strata.rows.sum() < sample.rows.sum()
            rates = self._rates.from_sample(both) if is_young else self._rates.with_sample(rates, sample)
        labeled, chance = labeled * is_kept, rates.hit * self._is_class[self._of_strata]

        unlabeled, hits = (self._by(self._of_strata, values) for values in (waiting, waiting * chance))
        labels = learned.strata.rows + sample.rows
        lessons = learned.pairs, [votes * is_sample, rows * is_sample]
        spread = self._spread(*lessons, _DISCOUNT)
        misses = spread * (unlabeled - hits)[self._predicted]
        if labeled.any() and not is_sample:
            all_hits = self._by(self._of_strata, (waiting + sizes) * chance)
            hits, misses = self._still_to_come(labeled, all_hits, spread, unlabeled, hits)
        strays = np.maximum(unlabeled - hits - self._by(self._predicted, misses), 0)
        totals = unlabeled + self._by(self._predicted, labeled)
        loss_rate = np.nan_to_num(divide(self._by(self._predicted, loss * ~is_kept), unlabeled))
        homes, told = self._homes(lessons, spread, unlabeled - hits, strays)

        landed, nobody, ids = self._landed(strays, homes), np.full(self._size, NONE), self._classes["class_id"]
        is_thick = misses > (np.sort(misses)[-_MOST_PAIRS] if len(misses) > _MOST_PAIRS else 0)
        cells = [
            *self._pairs(labeled, loss * is_kept, np.zeros_like(is_thick), is_labeled=True),
            *self._pairs(misses, misses * loss_rate[self._predicted], is_thick, is_labeled=False),
            self._totals(ids, ids, hits, hits * loss_rate),
            self._totals(nobody, ids, strays, 0 * strays),
            self._totals(ids, nobody, landed, self._landed(strays * loss_rate, homes)) | {"variance": landed**2 / told},
        ]
        is_unbacked = group_sums(self.evidence.versions, labels * self.evidence.is_whole) < FEWEST_LABELS - 1e-6
        scatter = chance * (1 - chance)
        by_stratum = {"noise": squares * scatter, "slope": waiting * scatter, "firmness": sample.rows * scatter}
        by_stratum |= {"doubt": waiting * self._rates.own_doubt(rates), "unbacked": waiting * is_unbacked}
        doubts = {name: self._by(self._of_strata, values) for name, values in by_stratum.items()}
        # Micro and weighted F1 follow the rows, and the others weigh the classes alike.
        alike = np.nan_to_num(divide(waiting, totals[self._of_strata]))
        for name, weights in {"shared_by_rows": waiting, "shared_by_classes": alike}.items():
            doubt = self._rates.shared_doubt(rates, labels, sample, weights) if is_sample else 0
            doubts[name] = self._by(self._of_strata, doubt * waiting * (1 - chance))
        doubts |= {"series_id": self._classes["series_id"], "predicted": ids, "total": totals, "hits": hits}
        doubts["misses"] = unlabeled - hits + self._by(self._predicted, labeled * self._is_miss)
        doubts |= {"unlabeled": unlabeled, "blind": unlabeled * (not is_sample)}
        return Expected(
            {name: np.concatenate([part[name][part["weight"] > 1e-9] for part in cells]) for name in cells[0]},
            {name: values[totals > 0] for name, values in doubts.items()},
            rates,
        )

    def _totals(self, truth: Ints, predicted: Ints, weight: Floats, loss: Floats, is_labeled: bool = False) -> Columns:
        keys = {"series_id": self._classes["series_id"], "truth": truth, "predicted": predicted}
        return keys | {
            "weight": weight,
            "loss": loss,
            "is_labeled": np.full(self._size, is_labeled),
            "variance": 0 * loss,
        }

    def _pairs(self, weight: Floats, loss: Floats, is_thick: Flags, is_labeled: bool) -> list[Columns]:
        """A mistake that is not kept as a pair is a false positive and a miss, as in a set of labels."""
        is_whole = is_thick | ~self._is_miss | self._keeps_pairs
        nobody, ids, apart = np.full(self._size, NONE), self._classes["class_id"], weight * ~is_whole
        whole = {
            "weight": weight * is_whole,
            "loss": loss,
            "is_labeled": np.full(len(weight), is_labeled),
            "variance": 0 * loss,
        }
        return [
            self.evidence.pairs.keys | whole,
            self._totals(nobody, ids, self._by(self._predicted, apart), np.zeros(self._size), is_labeled),
            self._totals(ids, nobody, self._by(self._true, apart), self._by(self._true, loss * ~is_whole), is_labeled),
        ]

    def _spread(self, history: list[Floats], own: list[Floats], discount: float) -> Floats:
        """By pair, its share of its predicted class's misses, from the votes and the rows of each.

        A pair keeps what its history shows, and what the day shows beyond that. As in a language model, each count is
        discounted: one miss among those of a large class would else sink a rare one.
        """
        spread = np.zeros(len(self._is_miss))
        for votes, rows in (history, own):
            votes, rows = votes * self._is_miss, rows * self._is_miss * (votes > 0)
            misses = self._by(self._predicted, rows)[self._predicted]
            shares = np.nan_to_num(divide(votes, self._by(self._predicted, votes)[self._predicted]))
            usual = spread * misses
            beyond = rows - discount - (usual + 3 * np.sqrt(usual))
            kept = shares * np.maximum(beyond, 0) / np.maximum(rows, 1)
            spread = kept + (1 - self._by(self._predicted, kept)[self._predicted]) * spread
        return spread

    def _homes(
        self, lessons: tuple[list[Floats], list[Floats]], spread: Floats, wrong: Floats, strays: Floats
    ) -> tuple[Floats, Floats]:
        """Each class's part of the misses that are in no pair: as its labels show, or else so that it is missed about
        as often as it is wrongly predicted. And how many labelled misses that is worth."""

        def as_many(values: Floats) -> Floats:
            return np.nan_to_num(divide(values * group_sums(self._series, strays), group_sums(self._series, values)))

        placed = self._by(self._true, spread * wrong[self._predicted])
        shown = self._by(self._true, np.maximum(self._spread(*lessons, 0) - spread, 0) * wrong[self._predicted])
        assumed = as_many(np.maximum(wrong - placed, wrong / 10) * self._is_class)
        labeled = group_sums(self._series, self._by(self._true, (lessons[0][1] + lessons[1][1]) * self._is_miss))
        expected = np.nan_to_num(divide(labeled * (assumed + as_many(shown) / 2), group_sums(self._series, wrong)))
        trust = expected / (expected + _STRAYS_TO_TELL)
        homes = trust * as_many(shown) + (1 - trust) * assumed + 1e-6 * (placed + wrong) * self._is_class
        return homes, expected + 1

    def _landed(self, strays: Floats, homes: Floats) -> Floats:
        """Misses of no known pair go to the other classes of their series."""
        others = group_sums(self._series, homes) - homes
        each = np.nan_to_num(divide(strays, others * (others > 1e-9)))
        return np.asarray(homes * np.maximum(group_sums(self._series, each) - each, 0))

    def _still_to_come(
        self, labeled: Floats, all_hits: Floats, spread: Floats, unlabeled: Floats, hits: Floats
    ) -> tuple[Floats, Floats]:
        """A true class that has had more of its expected labels than the others is rarer among the rest."""
        totals = unlabeled + self._by(self._predicted, labeled)
        expected = all_hits + self._by(self._true, spread * (totals - all_hits)[self._predicted])
        arrived = self._by(self._true, labeled)
        coverage = np.nan_to_num(divide(group_sums(self._series, arrived), group_sums(self._series, totals)))
        # What chance would explain is no sign of haste.
        lead = arrived - expected * coverage
        lead = np.sign(lead) * np.maximum(np.abs(lead) - 2 * np.sqrt(np.maximum(expected * coverage, 0)), 0)
        odds = np.nan_to_num(1 - divide(lead, expected * (1 - coverage)), nan=1).clip(0.01, 100)
        misses = spread * (unlabeled - hits)[self._predicted]
        strays = unlabeled - hits - self._by(self._predicted, misses)
        hits, misses = hits * odds, misses * odds[self._true]
        scale = np.nan_to_num(divide(unlabeled, hits + strays + self._by(self._predicted, misses)))
        return hits * scale, misses * scale[self._predicted]
