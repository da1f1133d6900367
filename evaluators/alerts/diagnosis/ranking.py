"""Whether a model orders its rows worse than it did, or only cuts them in the wrong place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evaluators.alerts.diagnosis.suspects import BEYOND_CHANCE
from evaluators.sql.schemas import Row

# For two sets of days: by label, with None for the model, the kernel's figures on each.
Ranker = Callable[[Sequence[int], Sequence[int]], dict[str | None, tuple[Row, Row]]]
_LEAST_FALL = 0.005
# The best of many thresholds gains a little by chance alone.
_LEAST_GAIN = 0.05


@dataclass(frozen=True)
class Ranking:
    """Of one class, or with no label of the model, before and after. `f1` is at the threshold in use."""

    label: str | None
    before: Row
    after: Row
    f1: tuple[float, float] | None

    @property
    def has_fallen(self) -> bool:
        noise = (self.before["variance"] + self.after["variance"]) ** 0.5
        return bool(self.before["roc_auc"] - self.after["roc_auc"] > max(BEYOND_CHANCE * noise, _LEAST_FALL))

    @property
    def threshold_misfits(self) -> bool:
        """Another threshold would win back most of what F1 has lost."""
        if self.f1 is None or not self.f1[1] < self.f1[0]:
            return False
        gain = (self.after["best_f1"] - self.f1[1]) - (self.before["best_f1"] - self.f1[0])
        return bool(gain > max(_LEAST_GAIN, (self.f1[0] - self.f1[1]) / 2))
