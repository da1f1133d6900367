"""A model's scores by day, as rates that can be tested like any other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evaluators.stats.significance import Floats, Tally, divide

# An area under a curve varies about as much as a share of so many times its nominal rows. Wobble covers the rest.
_ROWS_WORTH = {"roc_auc": 2.0, "average_precision": 1.0}
# What the scores expect is known exactly, as if from so many times the rows.
_CERTAINTY = 1000


@dataclass(frozen=True)
class ScoreDays:
    # The columns of int_score_days, by day and series.
    figures: Mapping[str, Floats]
    # Of all rows, labelled or not: the bins' edges in rising order, and by day the weight and its squares in each.
    edges: Floats
    histogram: Floats
    histogram_squares: Floats
    # What the histogram is of, such as "scores".
    noun: str

    def area(self, figure: str, days: Sequence[int]) -> Tally:
        level = self.figures[figure][list(days)]
        rows = np.nan_to_num(_ROWS_WORTH[figure] * self.figures["nominal_rows"][list(days)] * np.isfinite(level))
        hits = rows * np.nan_to_num(level)
        return np.array([hits, rows - hits] * 2)

    def surprises(self, side: str, days: Sequence[int]) -> Tally:
        """Those that happened, against those that the scores expected."""
        names = f"{side}_observed", f"{side}_expected", "row_weight"
        observed, expected, weight = (np.maximum(np.nan_to_num(self.figures[name][list(days)]), 0) for name in names)
        return np.array([observed, _CERTAINTY * expected, observed * weight, _CERTAINTY * expected * weight])

    @staticmethod
    def times_expected(hits: Floats, misses: Floats) -> Floats:
        return _CERTAINTY * divide(hits, misses)

    def cut(self, days: Sequence[int], share: float) -> int:
        """The first bin above the one in which that share of these days' rows is reached."""
        below = self.histogram[list(days)].sum(axis=0).cumsum()
        return int(np.searchsorted(below, share * below[-1])) + 1

    def tail(self, cut: int, is_upper: bool, days: Sequence[int]) -> Tally:
        parts = []
        for table in (self.histogram[list(days)], self.histogram_squares[list(days)]):
            below, above = table[:, :cut].sum(axis=1), table[:, cut:].sum(axis=1)
            parts += [above, below] if is_upper else [below, above]
        return np.array(parts)[..., None]
