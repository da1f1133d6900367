"""Whether a rate has really changed, given sampling error and its own day-to-day wobble.

A rate is held as a tally: an array of hits, misses and the squared weights of each, by day and column.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, xlogy

Floats = NDArray[np.float64]
Tally = NDArray[np.float64]  # shape (4, days, columns)

# Even where a short history shows no wobble, this much of the variance is taken to be estimated from it.
_LEAST_ESTIMATED_SHARE = 0.6
MIN_HISTORY_DAYS = 3


def divide(numerator: NDArray[Any], denominator: NDArray[Any] | float) -> Floats:
    """NaN where the denominator is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.asarray(denominator) > 0, numerator / denominator, np.nan)


def rate(tally: Tally) -> Floats:
    hits, misses = tally[:2].sum(axis=1)
    return divide(hits, hits + misses)


def f1_of_jaccard(jaccard: Floats) -> Floats:
    """Hits against errors is a plain rate, tp / (tp + fp + fn), and F1 rises with it."""
    return 2 * jaccard / (1 + jaccard)


@dataclass(frozen=True)
class Change:
    # The signed root of the likelihood ratio: a z-score for sampling error alone.
    evidence: Floats
    # One-sided, in the direction of the change, and allowing for wobble.
    p_value: Floats


def compare(before: Tally, now: Tally, history: Tally) -> Change:
    """`history` are the days from which the wobble is estimated."""
    earlier, later = before.sum(axis=1), now.sum(axis=1)
    hits, misses, hits_squared, misses_squared = earlier + later
    pooled = divide(hits, hits + misses)
    spread = pooled * (1 - pooled)
    # Rows per unit of weight: 1 without weights, and less the more unequal they are.
    scale = divide(spread * (hits + misses), (1 - pooled) ** 2 * hits_squared + pooled**2 * misses_squared)
    deviance = np.zeros_like(pooled)
    for window in (earlier, later):
        for count, expected in ((window[0], pooled), (window[1], 1 - pooled)):
            deviance += 2 * xlogy(count, divide(count, expected * (window[0] + window[1])))
    evidence = np.sign(rate(now) - rate(before)) * np.sqrt(np.maximum(scale * deviance, 0))

    days = (history[0] + history[1] > 0).sum(axis=0)
    usual = rate(history)
    sampling = usual * (1 - usual) * sum(divide(1 / scale, w[0] + w[1]) for w in (earlier, later))
    wobble = _wobble(history, scale) * (_concentration(before) + _concentration(now))
    inflation = 1 + np.nan_to_num(divide(wobble, sampling))
    freedom = (days - 1) / np.maximum(1 - 1 / inflation, _LEAST_ESTIMATED_SHARE) ** 2
    p_value = stdtr(np.maximum(freedom, 1), -np.abs(evidence) / np.sqrt(inflation))
    is_known = (days >= MIN_HISTORY_DAYS) & np.isfinite(p_value)
    return Change(np.nan_to_num(evidence), np.where(is_known, p_value, 1.0))


def _wobble(history: Tally, scale: Floats) -> Floats:
    """The variance of the true daily rate: DerSimonian and Laird's estimate."""
    sizes, usual = history[0] + history[1], rate(history)
    scatter = np.nansum(sizes * (divide(history[0], sizes) - usual) ** 2, axis=0)
    by_chance = ((sizes > 0).sum(axis=0) - 1) * usual * (1 - usual) / scale
    excess = divide(scatter - by_chance, sizes.sum(axis=0) * (1 - _concentration(history)))
    return np.maximum(np.nan_to_num(excess), 0)


def _concentration(tally: Tally) -> Floats:
    """How much of a day's wobble survives pooling: 1/n for n equal days."""
    sizes = tally[0] + tally[1]
    return divide((sizes**2).sum(axis=0), sizes.sum(axis=0) ** 2)


def chance_of_absence(share: Floats, rows: Floats | float) -> Floats:
    """That a class with this share is in none of so many rows."""
    return np.asarray((1 - np.minimum(share, 1)) ** rows)
