"""How to read and score predictions. `evaluate`, `score` and the nightly run share these.

They are plain dataclasses because importing pydantic would take a quarter of `score`'s time.
pydantic still validates them when they come from a settings file or from `evaluate`.
"""

import codecs
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise
from math import isfinite
from pathlib import Path
from statistics import median
from typing import Literal

from evaluators.config.redoing import Settings, setting
from evaluators.errors import InputError

Average = Literal[
    "macro", "micro", "weighted", "samples", "business", "hierarchical", "dynamic", "explainable", "binary"
]
ClassSet = Literal["observed", "true", "reference"]
ZeroDivision = Literal["0", "1", "exclude"]
Role = Literal[
    "predicted_at",
    "predicted_label",
    "true_label",
    "prediction_id",
    "model_version",
    "sample_weight",
    "business_loss",
    "labeled_at",
    "score",
    "confidence",
    "probabilities",
    "ranked_labels",
]
SCORE_ROLES = ("score", "confidence", "probabilities")
MOST_TOP_K = 10


@dataclass(frozen=True, kw_only=True)
class PathLabels:
    """A taxonomy spelled out by the labels themselves, as in `clothing/men/tee`."""

    separator: str

    def __post_init__(self) -> None:
        if not self.separator:
            raise InputError("the taxonomy's separator is empty")


@dataclass(frozen=True, kw_only=True)
class DatedReference:
    file: Path
    start: date = field(default=date.min, metadata={"alias": "from"})


@dataclass(frozen=True, kw_only=True)
class LossTier:
    """A row whose loss is `below` or `up_to` an amount counts `weight`. The last tier is open."""

    weight: float
    below: float | None = None
    up_to: float | None = None

    @property
    def bound(self) -> float | None:
        return self.up_to if self.below is None else self.below


@dataclass(frozen=True, kw_only=True)
class Unlabeled:
    """A row that has no label once its day has been over for `after_days` has this one."""

    means: str
    after_days: int = 0

    def __post_init__(self) -> None:
        if self.after_days < 0 or not self.means.strip():
            raise InputError("unlabeled takes a label for `means`, and zero or more `after_days`")

    def last_day(self, today: date) -> date:
        return today - timedelta(self.after_days + 1)


@dataclass(frozen=True, kw_only=True)
class Options(Settings):
    columns: dict[Role, str] = setting({}, "placing", "scores")
    encoding: str = setting("utf-8", "placing", "kpis")
    decimal: Literal[".", ","] | None = setting(None, "numbers", "kpis")
    date_order: Literal["day_first", "month_first"] | None = setting(None, "placing", "kpis")
    time_format: str | None = setting(None, "placing")
    sheet: str | None = setting(None, "placing")

    task: Literal["multiclass", "multilabel"] = setting("multiclass", "spelling", "scores")
    label_separator: str | None = setting(None, "spelling")
    label_map: dict[str, str] = setting({}, "spelling")
    null_values: list[str] | None = setting(None, "spelling")
    unlabeled: Unlabeled | None = setting(None, "alerts", "checks")
    positive_label: str | None = setting(None, "rows", "spelling", "scores")
    threshold: float | None = setting(None, "rows")
    top_k: int | None = setting(None, "rows")
    probability_labels: list[str] | None = setting(None, "rows")

    class_set: ClassSet = setting("observed", "scores")
    zero_division: ZeroDivision = setting("0", "scores")
    reference: Path | list[DatedReference] | None = setting(None, "direct")
    taxonomy: Path | PathLabels | None = setting(None, "direct")
    level_weights: list[float] | None = setting(None, "scores")
    class_weights: dict[str, float | list[float]] = setting({}, "scores")
    loss_tiers: list[LossTier] = setting([], "rows")
    min_support: int = setting(20, "weights", "discovery")
    ramp: list[float] = setting([0.3, 0.5], "weights")
    explainability: Path | dict[str, float] | None = setting(None, "scores")
    min_explainability: float = setting(0.5, "weights")

    def __post_init__(self) -> None:
        try:
            codecs.lookup(self.encoding)
        except LookupError:
            raise InputError(f"'{self.encoding}' is not an encoding; try cp1252 or utf-16") from None
        for label, votes in self.class_weights.items():
            _require_weights(f"class_weights of '{label}'", votes)
        if self.class_weights and self.uses_loss:
            raise InputError("give class_weights or a business_loss column, not both")
        if self.loss_tiers:
            self._check_tiers()
        if self.level_weights is not None:
            _require_weights("level_weights", self.level_weights)
            if self.taxonomy is None:
                raise InputError("level_weights need a taxonomy")
            if not sum(self.level_weights):
                raise InputError("level_weights are all zero")
        if self.label_separator is not None and not (self.is_multilabel and self.label_separator):
            raise InputError("label_separator takes some text, and needs multi-label data")
        if self.min_support < 1 or not all(0 <= step <= 1 for step in self.ramp):
            raise InputError("min_support must be 1 or more, and each ramp step from 0 to 1")
        if not 0 <= self.min_explainability <= 1:
            raise InputError("min_explainability must be from 0 to 1")
        self._check_scores()

    def _check_scores(self) -> None:
        role, is_ranked = self.score_role, "ranked_labels" in self.columns
        if len(self.columns.keys() & SCORE_ROLES) > 1:
            raise InputError("give one of score, confidence and probabilities")
        if self.is_multilabel and (is_ranked or role in ("score", "confidence")):
            raise InputError("multi-label data takes probabilities, one for each class, and no other scores")
        if self.top_k is not None and not (1 <= self.top_k <= MOST_TOP_K and (is_ranked or role == "probabilities")):
            raise InputError(f"top_k is from 1 to {MOST_TOP_K}, and needs probabilities or ranked_labels")
        if self.probability_labels and role != "probabilities":
            raise InputError("probability_labels name the places in a list of probabilities, and there is none")
        if self.threshold is None:
            return
        if not isfinite(self.threshold) or role not in ("score", "probabilities"):
            raise InputError("threshold is a number, and needs a score or probabilities")
        if self.columns.get("predicted_label", "none") != "none":
            raise InputError("threshold makes the predicted labels, so leave out either it or them")
        if not (self.positive or self.is_multilabel):
            raise InputError("threshold needs the positive_label whose probability it is held against")

    def _check_tiers(self) -> None:
        _require_weights("loss_tiers", [tier.weight for tier in self.loss_tiers])
        if not self.uses_loss:
            raise InputError("loss_tiers need a business_loss column")
        bounds = [tier.bound for tier in self.loss_tiers[:-1] if tier.bound is not None]
        closed = len(bounds) == len(self.loss_tiers) - 1 and self.loss_tiers[-1].bound is None
        if not closed or any(low >= high for low, high in pairwise(bounds)):
            raise InputError("loss_tiers need rising `below` or `up_to` bounds, and none on the last")

    def column(self, role: str) -> str | None:
        """The name that the user gave for a role's column."""
        return next((name for own, name in self.columns.items() if own == role), None)

    @property
    def dated_references(self) -> list[DatedReference]:
        listed = [DatedReference(file=self.reference)] if isinstance(self.reference, Path) else self.reference
        return sorted(listed or [], key=lambda reference: reference.start)

    @property
    def is_multilabel(self) -> bool:
        return self.task == "multilabel"

    @property
    def score_role(self) -> str | None:
        return next((role for role in SCORE_ROLES if role in self.columns), None)

    @property
    def has_scores(self) -> bool:
        return bool(self.score_role or "ranked_labels" in self.columns)

    @property
    def positive(self) -> str | None:
        """As in scikit-learn, a score is of the class 1 unless another is named."""
        return self.positive_label or ("1" if self.score_role == "score" else None)

    @property
    def negative(self) -> str:
        """What a score under the threshold predicts, until the true labels show that class's own name."""
        return f"not {self.positive}"

    @property
    def uses_loss(self) -> bool:
        return "business_loss" in self.columns

    @property
    def business_weights(self) -> dict[str, float]:
        """Class weights, with a list of votes standing for its median."""
        return {
            label: float(median(votes) if isinstance(votes, list) else votes)
            for label, votes in self.class_weights.items()
        }


def _require_weights(setting: str, weights: float | list[float]) -> None:
    values = weights if isinstance(weights, list) else [weights]
    if not values or not all(isfinite(value) and value >= 0 for value in values):
        raise InputError(f"{setting} must be numbers, zero or more")
