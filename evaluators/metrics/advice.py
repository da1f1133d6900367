"""One line on which average to watch, given only where the averages could mislead."""

from collections.abc import Sequence

from evaluators.errors import listing
from evaluators.sql.schemas import Row

IMBALANCE = 10
GAP = 0.15


def advise(macro_f1: float | None, micro_f1: float | None, classes: Sequence[Row]) -> str | None:
    """`classes` are one slice's rows of fct_class_metrics."""
    sizes = [row["support"] for row in classes if row["support"]]
    if macro_f1 is None or micro_f1 is None or not sizes:
        return None
    if _exceeds(micro_f1 - macro_f1, GAP):
        reason = f"micro F1 is {micro_f1 - macro_f1:.2f} above it"
    elif _exceeds(max(sizes) / min(sizes), IMBALANCE):
        reason = f"the largest class is {max(sizes) / min(sizes):,.0f} times the smallest"
    else:
        return None
    lagging = sorted(
        (row for row in classes if row["is_averaged"] and _exceeds(micro_f1, row["f1"] or 0)),
        key=lambda row: (round(row["f1"] or 0, 12), -row["support"], row["label"]),
    )
    advice = f"Watch macro F1: {reason}, and micro and weighted F1 mostly reflect the large classes."
    if lagging and _exceeds(micro_f1, macro_f1):
        advice += f" Pulling macro down most: {listing([row['label'] for row in lagging[:3]])}."
    return advice


def _exceeds(value: float, limit: float) -> bool:
    """A sum's last digits depend on its order, and must not decide a tie."""
    return value > limit + 1e-12
