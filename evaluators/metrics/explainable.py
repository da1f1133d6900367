"""E, each class's weight in the explainable macro."""

from collections.abc import Collection, Mapping
from statistics import fmean

from evaluators.errors import listing

TOP_FEATURES = 3
# A class's mean absolute attribution, by feature.
Attributions = Mapping[str, float]


def ranked(attributions: Attributions) -> list[str]:
    return sorted(attributions, key=lambda feature: (-attributions[feature], feature))


def explainability(attributions: Attributions) -> float | None:
    """The share that the top features carry."""
    sizes = sorted(attributions.values(), reverse=True)
    return sum(sizes[:TOP_FEATURES]) / sum(sizes) if any(sizes) else None


def completed(scores: Mapping[str, float], labels: Collection[str]) -> dict[str, float]:
    """A class with no E takes the mean of the others, so that its F1 cannot drop out of the average."""
    return dict.fromkeys(labels, fmean(scores.values())) | dict(scores) if scores else {}


def coverage_finding(scores: Collection[str], labels: Collection[str]) -> str | None:
    missing = sorted(set(labels) - set(scores))
    if not missing:
        return None
    return f"There is no explainability score for {listing(missing)}, so the mean of the other classes' is assumed."


def trust_finding(scores: Mapping[str, float], least: float) -> str | None:
    low = sorted((label for label, score in scores.items() if score < least), key=lambda label: (scores[label], label))
    if not low:
        return None
    return f"Do not trust the F1 of {listing(low)}: explainability is under {least:g} (min_explainability)."
