"""Which rows to label: Neyman's allocation, by how far each row's truth could move macro F1."""

from collections.abc import Sequence
from contextlib import closing

import numpy as np

from evaluators.estimates.evidence import NO_BAND, NONE, Evidence
from evaluators.estimates.expected import Estimator
from evaluators.estimates.outlook import Calendar
from evaluators.estimates.windows import Pooling, Subject, score_poolings
from evaluators.metrics.windows import Window
from evaluators.sql.templates import render
from evaluators.sql.workbench import connect, fetch
from evaluators.stats.significance import Floats, Ints

# This share of the labels is spread evenly, so that a fault where the model is sure still shows.
_EVEN_SHARE = 0.1


class Worth:
    """Of a label on some days, which are scored together with the classes of `windows`."""

    def __init__(
        self, subject: Subject, evidence: Evidence, calendar: Calendar, days: Sequence[int], windows: Sequence[Window]
    ) -> None:
        estimator = Estimator(evidence, calendar.settled, keeps_pairs=True)
        expected = estimator.expect(estimator.asks_for(days))
        with closing(connect()) as connection:
            pooling = Pooling(range(len(expected)), windows)
            score_poolings(connection, subject, evidence.series, expected, [pooling]).build("kernel_slopes")
            self._classes = {row["class_id"]: row for row in fetch(connection, render("label_worth"))}
        keys = evidence.strata.keys
        order = np.flatnonzero(evidence.is_whole)[np.argsort(keys["band"][evidence.is_whole], kind="stable")]
        self._predicted, self._bands, self._rates = (
            keys["predicted"][order],
            keys["band"][order],
            expected[-1].rates.hit[order],
        )

    def of(self, predicted: Ints, confidence: Floats) -> Floats:
        """The standard deviation of what a row adds to macro F1. A confidence may be NaN."""
        worth = np.zeros(len(predicted))
        for label in np.unique(predicted).tolist():
            own, strata, row = predicted == label, self._predicted == label, self._classes.get(label)
            if row and strata.any():
                rates = np.interp(np.nan_to_num(confidence[own], nan=NO_BAND), self._bands[strata], self._rates[strata])
                hit = rates * (label != NONE)
                worth[own] = np.sqrt((1 - hit) * (hit * row["gain"] ** 2 + row["spread"]))
        return worth


def chances(worth: Floats, sizes: Floats, labels: int) -> Floats:
    """For each group of so many rows, a row's chance of being drawn. They add up to `labels`, or to all rows."""
    share = worth / (worth @ sizes or 1) * (1 - _EVEN_SHARE) + _EVEN_SHARE / sizes.sum()
    is_certain = np.zeros(len(sizes), dtype=bool)
    while not is_certain.all():
        found = np.where(is_certain, 1, share * (labels - sizes @ is_certain) / (share @ (sizes * ~is_certain)))
        if not (found > 1).any():
            return np.asarray(found)
        is_certain |= found >= 1
    return np.ones(len(sizes))


def draws(chance: Floats, sizes: Floats, seed: int) -> Ints:
    """How many rows each group gives: what is expected of it, rounded up or down so that the total is exact."""
    reached = np.floor(np.round(np.cumsum(chance * sizes), 6) + np.random.default_rng(seed).random())
    return np.diff(reached, prepend=0).astype(np.int64)
