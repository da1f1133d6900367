"""Whether a rate has really changed, given sampling error and its own day-to-day wobble.

A rate is held as a tally: an array of hits, misses and the squared weights of each, by day and column.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, xlogy

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Tally = NDArray[np.float64]  # shape (4, days, columns)

# Even where a short history shows no wobble, this much of the variance is taken to be estimated from it.
_LEAST_ESTIMATED_SHARE = 0.8
# Wobbles are standard deviations of a rate's log-odds. A young model is taken to have this one, as if from the
# days that it lacks.
_ASSUMED_WOBBLE, _ASSUMED_DAYS = 0.1, 6
# How far a kind of day that has never been seen, such as a first weekend, may be from the others.
_UNSEEN_WOBBLE = 0.4


def divide(numerator: NDArray[Any], denominator: NDArray[Any] | float) -> Floats:
    """NaN where the denominator is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.where(np.asarray(denominator) > 0, numerator / denominator, np.nan))


def rate(tally: Tally) -> Floats:
    hits, misses = tally[:2].sum(axis=1)
    return divide(hits, hits + misses)


def f1_of_jaccard(jaccard: Floats) -> Floats:
    """Hits against errors is a plain rate, tp / (tp + fp + fn), and F1 rises with it."""
    return 2 * jaccard / (1 + jaccard)


def effective_rows(tally: Tally) -> Floats:
    """How many rows of equal weight the tally is worth."""
    hits, misses, hits_squared, misses_squared = tally.sum(axis=1)
    return np.nan_to_num(divide((hits + misses) ** 2, hits_squared + misses_squared))


@dataclass(frozen=True)
class Change:
    # The signed root of the likelihood ratio: a z-score for sampling error alone.
    evidence: Floats
    # One-sided, in the direction of the change, and allowing for wobble.
    p_value: Floats


def evidence(before: Tally, now: Tally) -> Floats:
    pooled, scale = _pool(before, now)
    deviance = np.zeros_like(pooled)
    for hits, misses in (before[:2].sum(axis=1), now[:2].sum(axis=1)):
        for count, expected in ((hits, pooled), (misses, 1 - pooled)):
            deviance += 2 * xlogy(count, divide(count, expected * (hits + misses)))
    return np.asarray(np.nan_to_num(np.sign(rate(now) - rate(before)) * np.sqrt(np.maximum(scale * deviance, 0))))


def evidence_against(level: Floats, now: Tally) -> Floats:
    """A level that is known exactly is one that a great many rows like these have shown."""
    weight, squares = now[:2].sum(axis=(0, 1)), now[2:].sum(axis=(0, 1))
    exact = np.array([level * weight, (1 - level) * weight, level * squares, (1 - level) * squares])
    return evidence(1e6 * exact[:, None], now)


def compare(before: Tally, now: Tally, history: Tally, groups: Ints, unseen: float = 0) -> Change:
    """The wobble is that of `history`'s days within their `groups`. `unseen` is the share of `now` that is of a
    kind of day which `before` lacks."""
    found, (pooled, scale) = evidence(before, now), _pool(before, now)
    sampling = sum(divide(1 / scale, pooled * (1 - pooled) * side[:2].sum(axis=(0, 1))) for side in (before, now))
    wobble, freedom = _wobble(history, groups, scale)
    wobble *= _concentration(before) + _concentration(now)
    variance = sampling + wobble + (_UNSEEN_WOBBLE * unseen) ** 2
    freedom /= (np.maximum(wobble, _LEAST_ESTIMATED_SHARE * (sampling + wobble)) / variance) ** 2
    return Change(found, np.nan_to_num(stdtr(freedom, -np.abs(found) * np.sqrt(sampling / variance)), nan=1))


def _pool(before: Tally, now: Tally) -> tuple[Floats, Floats]:
    """The rate of both together, and their rows per unit of weight: 1 without weights, and less if unequal."""
    hits, misses, hits_squared, misses_squared = before.sum(axis=1) + now.sum(axis=1)
    pooled = divide(hits, hits + misses)
    variance = (1 - pooled) ** 2 * hits_squared + pooled**2 * misses_squared
    return pooled, divide(pooled * (1 - pooled) * (hits + misses), variance)


def _wobble(history: Tally, groups: Ints, scale: Floats) -> tuple[Floats, Floats]:
    """The variance of the true daily log-odds, by DerSimonian and Laird, and its degrees of freedom."""
    members = (np.unique(groups)[:, None] == groups).astype(np.float64)
    sizes = history[0] + history[1]
    totals = members @ sizes
    usual = np.nan_to_num(divide(members @ history[0], totals))
    spread = usual * (1 - usual)
    scatter = divide(scale * (history[0] - sizes * (members.T @ usual)) ** 2, sizes * (members.T @ spread))
    freedom = ((members @ (sizes > 0) - 1) * (spread > 0)).sum(axis=0)
    sensitivity = scale * np.nansum(spread * (totals - divide(members @ sizes**2, totals)), axis=0)
    found = np.maximum(np.nan_to_num(divide(np.nansum(scatter, axis=0) - freedom, sensitivity)), 0)
    assumed = np.maximum(_ASSUMED_DAYS - freedom, 0)
    return (freedom * found + assumed * _ASSUMED_WOBBLE**2) / (freedom + assumed), freedom + assumed


def _concentration(tally: Tally) -> Floats:
    """How much of a day's wobble survives pooling: 1/n for n equal days."""
    sizes = tally[0] + tally[1]
    return divide((sizes**2).sum(axis=0), sizes.sum(axis=0) ** 2)


def chance_of_absence(share: Floats, rows: Floats | float) -> Floats:
    """That a class with this share is in none of so many rows."""
    return np.asarray((1 - np.minimum(share, 1)) ** rows)
