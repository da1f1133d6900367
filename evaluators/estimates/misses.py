"""Which true classes the expected misses of each predicted class belong to."""

import numpy as np

from evaluators.estimates.evidence import NONE, Evidence, group_sums, groups_of
from evaluators.stats.significance import Floats, Ints, divide

# Taken off each pair's count of misses.
_DISCOUNT = 1.0
# What the labels show of a class's stray misses counts half once so many are expected.
_STRAYS_TO_TELL = 2


class Confusions:
    """Its arrays are by series and class, or by pair. `predicted` and `true` give each pair's two classes."""

    def __init__(self, evidence: Evidence) -> None:
        self.of_strata, self.predicted, self.true, self.classes = evidence.classes
        self.size, self.series = len(self.classes["class_id"]), groups_of(self.classes["series_id"])
        self.is_class = self.classes["class_id"] != NONE
        self.is_labeled = evidence.pairs.keys["truth"] != NONE
        self.is_miss = self.is_labeled & (self.true != self.predicted)

    def by(self, classes: Ints, values: Floats) -> Floats:
        return np.bincount(classes, values, self.size).astype(np.float64)

    def spread(self, history: list[Floats], own: list[Floats], discount: float = _DISCOUNT) -> Floats:
        """By pair, its share of its predicted class's misses, from the votes and the rows of each.

        A pair keeps what its history shows, and what the day shows beyond that. As in a language model, each count is
        discounted: one miss among those of a large class would else sink a rare one.
        """
        spread = np.zeros(len(self.is_miss))
        for votes, rows in (history, own):
            votes, rows = votes * self.is_miss, rows * self.is_miss * (votes > 0)
            misses = self.by(self.predicted, rows)[self.predicted]
            shares = np.nan_to_num(divide(votes, self.by(self.predicted, votes)[self.predicted]))
            usual = spread * misses
            beyond = rows - discount - (usual + 3 * np.sqrt(usual))
            kept = shares * np.maximum(beyond, 0) / np.maximum(rows, 1)
            spread = kept + (1 - self.by(self.predicted, kept)[self.predicted]) * spread
        return spread

    def homes(
        self, lessons: tuple[list[Floats], list[Floats]], spread: Floats, wrong: Floats, strays: Floats
    ) -> tuple[Floats, Floats]:
        """Each class's part of the misses that are in no pair: as its labels show, or else so that it is missed about
        as often as it is wrongly predicted. And how many labelled misses that is worth."""

        def as_many(values: Floats) -> Floats:
            return np.nan_to_num(divide(values * group_sums(self.series, strays), group_sums(self.series, values)))

        placed = self.by(self.true, spread * wrong[self.predicted])
        shown = self.by(self.true, np.maximum(self.spread(*lessons, 0) - spread, 0) * wrong[self.predicted])
        assumed = as_many(np.maximum(wrong - placed, wrong / 10) * self.is_class)
        labeled = group_sums(self.series, self.by(self.true, (lessons[0][1] + lessons[1][1]) * self.is_miss))
        expected = np.nan_to_num(divide(labeled * (assumed + as_many(shown) / 2), group_sums(self.series, wrong)))
        trust = expected / (expected + _STRAYS_TO_TELL)
        homes = trust * as_many(shown) + (1 - trust) * assumed + 1e-6 * (placed + wrong) * self.is_class
        return homes, expected + 1

    def landed(self, strays: Floats, homes: Floats) -> Floats:
        """Misses of no known pair go to the other classes of their series."""
        others = group_sums(self.series, homes) - homes
        each = np.nan_to_num(divide(strays, others * (others > 1e-9)))
        return np.asarray(homes * np.maximum(group_sums(self.series, each) - each, 0))

    def still_to_come(
        self, labeled: Floats, all_hits: Floats, spread: Floats, unlabeled: Floats, hits: Floats
    ) -> tuple[Floats, Floats]:
        """A true class that has had more of its expected labels than the others is rarer among the rest."""
        totals = unlabeled + self.by(self.predicted, labeled)
        expected = all_hits + self.by(self.true, spread * (totals - all_hits)[self.predicted])
        arrived = self.by(self.true, labeled)
        coverage = np.nan_to_num(divide(group_sums(self.series, arrived), group_sums(self.series, totals)))
        # What chance would explain is no sign of haste.
        lead = arrived - expected * coverage
        lead = np.sign(lead) * np.maximum(np.abs(lead) - 2 * np.sqrt(np.maximum(expected * coverage, 0)), 0)
        odds = np.nan_to_num(1 - divide(lead, expected * (1 - coverage)), nan=1).clip(0.01, 100)
        misses = spread * (unlabeled - hits)[self.predicted]
        strays = unlabeled - hits - self.by(self.predicted, misses)
        hits, misses = hits * odds, misses * odds[self.true]
        scale = np.nan_to_num(divide(unlabeled, hits + strays + self.by(self.predicted, misses)))
        return hits * scale, misses * scale[self.predicted]
