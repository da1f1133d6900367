"""Optional step. List each class's explainability and top features."""

from evaluators.explain.features import list_features
from evaluators.state.run import Run


def explain(run: Run) -> None:
    run.each(list_features)
