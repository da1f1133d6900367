"""Any figure as a scorer for scikit-learn's model selection."""

from dataclasses import dataclass
from math import nan
from typing import Any

from evaluators.scoring.evaluate import evaluate
from evaluators.scoring.figures import FROM_SCORES, LOSSES


@dataclass(frozen=True)
class Scorer:
    figure: str
    settings: dict[str, Any]

    def __call__(self, estimator: Any, features: Any, y_true: Any, sample_weight: Any = None) -> float:
        kind = self.figure.partition(":")[0]
        given = _scores(estimator, features, self.settings) if kind in FROM_SCORES else {}
        arguments = {"y_pred": estimator.predict(features), "sample_weight": sample_weight} | given | self.settings
        value = evaluate(y_true=y_true, **arguments).figure(self.figure)
        return nan if value is None else -value if kind in LOSSES else value


def scorer(figure: str = "macro", **settings: Any) -> Scorer:
    """For `scoring=` in `cross_validate`, `GridSearchCV` and the like. Losses are negated, so that more is better.

    Args:
        figure: As for `Evaluation.figure`, such as `business`, `roc_auc` or `recall:fraud`.
        settings: Any other argument of `evaluate`.
    """
    return Scorer(figure, settings)


def _scores(estimator: Any, features: Any, settings: dict[str, Any]) -> dict[str, Any]:
    """As in scikit-learn, the later of two classes is the positive one."""
    classes = list(estimator.classes_)
    has_probabilities = hasattr(estimator, "predict_proba")
    scores = estimator.predict_proba(features) if has_probabilities else estimator.decision_function(features)
    positive = settings.get("pos_label", classes[-1]) if len(classes) == 2 else None
    if scores.ndim == 1:
        return {"y_score": scores if positive == classes[-1] else -scores, "pos_label": positive}
    return {"y_score": scores, "labels": classes, "pos_label": positive}
