"""Whether two daily series move together, beyond the trends and weekly rhythms that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

MIN_DAYS = 14
LAGS = 7
LEVEL = 0.05
Series = Mapping[date, float]


@dataclass(frozen=True)
class Link:
    days: int
    first_day: date | None
    last_day: date | None
    correlation: float | None = None
    correlation_lower: float | None = None
    correlation_upper: float | None = None
    p_value: float | None = None


def link(first: Series, second: Series) -> Link:
    """Pearson's correlation of the changes from the day before, with Fisher's interval."""
    shared = first.keys() & second.keys()
    days = sorted(day for day in shared if day - timedelta(1) in shared)
    span = len(days), min(days, default=None), max(days, default=None)
    if len(days) < MIN_DAYS:
        return Link(*span)
    x, y = _surprises(first, days), _surprises(second, days)
    if x is None or y is None:
        return Link(*span)
    correlation = float(np.clip(x @ y, -1, 1))
    # Bartlett's formula: a change tends to be undone the next day, so the days are worth fewer.
    inflation = 1 + 2 * sum(_autocorrelation(x, lag) * _autocorrelation(y, lag) for lag in range(1, LAGS + 1))
    freedom = (len(days) - len({day.weekday() for day in days})) / max(inflation, 1) - 2
    if freedom <= 0:
        return Link(*span, correlation, -1.0, 1.0, 1.0)
    z, error = np.arctanh(np.clip(correlation, -1 + 1e-15, 1 - 1e-15)), freedom**-0.5
    lower, upper = np.tanh(z + ndtri([LEVEL / 2, 1 - LEVEL / 2]) * error).tolist()
    return Link(*span, correlation, min(lower, correlation), max(upper, correlation), float(2 * ndtr(-abs(z) / error)))


def corrected(links: Sequence[Link]) -> list[float | None]:
    """Bonferroni's p-values, over the pairs that could be tested."""
    tested = sum(own.p_value is not None for own in links)
    return [None if own.p_value is None else min(1.0, own.p_value * tested) for own in links]


def _surprises(series: Series, days: list[date]) -> NDArray[np.float64] | None:
    """Changes less their weekday's mean, as a unit vector over the calendar. None if they never vary."""
    levels = np.array([(series[day - timedelta(1)], series[day]) for day in days])
    changes = np.diff(levels / (np.abs(levels).max() or 1)).ravel()
    weekdays = np.array([day.weekday() for day in days])
    for weekday in set(weekdays):
        changes[weekdays == weekday] -= changes[weekdays == weekday].mean()
    calendar = np.zeros((days[-1] - days[0]).days + 1)
    calendar[[(day - days[0]).days for day in days]] = changes
    length = np.linalg.norm(calendar)
    return calendar / length if length > 1e-12 else None


def _autocorrelation(unit: NDArray[np.float64], lag: int) -> float:
    return float(unit[lag:] @ unit[:-lag])
