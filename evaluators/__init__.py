"""classwatch: which class got worse, whether that is more than noise, and why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evaluators.errors import InputError

if TYPE_CHECKING:
    from evaluators.scoring.compare import compare
    from evaluators.scoring.evaluate import evaluate
    from evaluators.scoring.evaluation import Evaluation
    from evaluators.scoring.scorer import scorer

__all__ = ["Evaluation", "InputError", "compare", "evaluate", "scorer"]

# Loaded on first use, so that commands and DAG files start quickly.
_MODULES = {name: f"scoring.{name.lower()}" for name in ("Evaluation", "compare", "evaluate", "scorer")}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
