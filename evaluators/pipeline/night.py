"""The steps in order. `classwatch run` takes them in one process, and Airflow as one task each."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # DAG files read STEPS, and must not load DuckDB to do so
    from evaluators.state.run import Run

STEPS = (
    "count",
    "relabel",
    "discover",
    "score",
    "estimate",
    "explain",
    "correlate",
    "alert",
    "check",
    "publish",
    "notify",
)


def run_step(run: Run, step: str) -> None:
    """Each step is the function `step` in the module of that name, imported when it is reached."""
    getattr(import_module(f"evaluators.pipeline.{step}"), step)(run)


def run_night(run: Run) -> None:
    for step in STEPS:
        run_step(run, step)
    run.finish()
