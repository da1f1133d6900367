"""Whether the labelled rows are like the rest."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import chdtrc

from evaluators.estimates.evidence import NONE, Evidence, groups_of
from evaluators.labels.ids import NO_PREDICTION

_MOST_P_VALUE = 1e-4
# The share of the labelled rows that would have to move for the two mixes to match.
_LEAST_DISTANCE = 0.1


def unlike_the_rest(evidence: Evidence, days: Sequence[int], labels: Mapping[int, str]) -> str | None:
    """By confidence, or else by predicted class. Labels that say how they were drawn need not be alike."""
    strata, days = evidence.strata, [day for day in days if day not in evidence.drawn_days]
    rows = [own * evidence.is_whole for own in strata.totals(days, "labeled_rows", "unlabeled_rows")]
    if not (rows[0].sum() and rows[1].sum()):
        return None
    for key in ("band", "predicted"):
        values, groups = np.unique(strata.keys[key]), groups_of(strata.keys[key])
        labeled, others = (np.bincount(groups, own) for own in rows)
        own, usual = labeled / labeled.sum(), (labeled + others) / (labeled + others).sum()
        if np.abs(own - usual).sum() / 2 < _LEAST_DISTANCE or _chance(labeled, others) > _MOST_P_VALUE:
            continue
        if key == "band":
            cut = int(np.abs((own - usual).cumsum()).argmax())
            own, usual, edge = own.cumsum(), usual.cumsum(), (values[cut] + values[cut + 1]) / 2
            what = f"have a confidence under {edge:.2f}" if 0 < edge < 1 else "are among the less confident"
        else:
            cut = int(np.abs(own - usual).argmax())
            what = f"are predicted as '{NO_PREDICTION if values[cut] == NONE else labels[values[cut]]}'"
        return (
            f"The labelled rows are unlike the rest: {own[cut]:.0%} of them {what}, against {usual[cut]:.0%} of all "
            "rows. Their exact scores do not stand for the traffic, so go by the estimate."
        )
    return None


def _chance(labeled: np.ndarray, others: np.ndarray) -> float:
    """Of so large a chi-squared, with the groups that expect under five rows on either side taken as one."""
    totals = labeled + others
    share = labeled.sum() / totals.sum()
    is_thin = totals * min(share, 1 - share) < 5
    labeled, totals = (np.append(own[~is_thin], own[is_thin].sum()) for own in (labeled, totals))
    labeled, expected = labeled[totals > 0], totals[totals > 0] * share
    return float(chdtrc(max(len(expected) - 1, 1), ((labeled - expected) ** 2 / (expected * (1 - share))).sum()))
