"""The training set's classes, which live data is held against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property


@dataclass(frozen=True)
class Reference:
    true: dict[str, float]
    predicted: dict[str, float] = field(default_factory=dict)
    start: date = date.min
    # (split, true label, predicted label, rows), where the file has all three columns.
    split_cells: list[tuple[str, str, str, float]] = field(default_factory=list)

    def counts(self, side: str) -> dict[str, float]:
        """Predictions are held against the true classes when the reference has none of its own."""
        return self.predicted if side == "predicted" and self.predicted else self.true

    @cached_property
    def shares(self) -> dict[str, dict[str, float]]:
        return {side: _shares(self.counts(side)) for side in ("true", "predicted")}


def reference_on(day: date, references: Sequence[Reference]) -> Reference | None:
    """The latest reference that had begun by the day. The first also serves the days before it."""
    begun = [reference for reference in references if reference.start <= day]
    return begun[-1] if begun else next(iter(references), None)


def _shares(counts: Mapping[str, float]) -> dict[str, float]:
    total = sum(counts.values())
    return {label: count / total for label, count in counts.items()}
