"""How far live class shares are from the reference's, and whether chance could explain it."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, rel_entr

Floats = NDArray[np.float64]
PSI_FLOOR = 1e-4
# The usual condition for Pearson's test. Classes expected fewer times are pooled into one.
MIN_EXPECTED = 5


def drift(live: Floats, live_rows: Floats, reference: Floats, reference_rows: float) -> dict[str, Floats]:
    """`live` has one row of shares per slice, and `reference` the same columns."""
    middle = (live + reference) / 2
    divergence = (rel_entr(live, middle) + rel_entr(reference, middle)).sum(axis=1) / 2 / np.log(2)
    floored, floored_reference = np.maximum(live, PSI_FLOOR), np.maximum(reference, PSI_FLOOR)
    return {
        "psi": ((floored - floored_reference) * np.log(floored / floored_reference)).sum(axis=1),
        # Rounding error under the root would turn equal shares into a distance of 1e-8.
        "js_distance": np.sqrt(np.where(divergence < 1e-15, 0, divergence)),
        "total_variation": np.abs(live - reference).sum(axis=1) / 2,
        "p_value": _homogeneity(live, live_rows[:, None], reference, reference_rows),
    }


def _homogeneity(live: Floats, live_rows: Floats, reference: Floats, reference_rows: float) -> Floats:
    if reference_rows < 1.5:  # a table of shares, taken as exact
        reference_rows = 1e12
    pooled = (live * live_rows + reference * reference_rows) / (live_rows + reference_rows)
    needed = MIN_EXPECTED / np.minimum(live_rows, reference_rows)
    sparse = pooled < needed
    # If the sparse classes are too few even together, the smallest other class joins them.
    rest = (pooled * sparse).sum(axis=1, keepdims=True)
    smallest = np.where(sparse, np.inf, pooled).argmin(axis=1)[:, None] == np.arange(live.shape[1])
    sparse |= smallest & (rest > 0) & (rest < needed)
    gaps, shares = (
        np.column_stack([values * ~sparse, (values * sparse).sum(axis=1)]) for values in (live - reference, pooled)
    )
    terms = np.divide(gaps**2, shares, out=np.zeros_like(gaps), where=shares > 0)
    statistic = terms.sum(axis=1) / (1 / live_rows[:, 0] + 1 / reference_rows)
    freedom = (shares > 0).sum(axis=1) - 1
    return np.asarray(np.where(freedom > 0, chdtrc(np.maximum(freedom, 1), statistic), 1.0))
