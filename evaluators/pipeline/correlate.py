"""Optional step. Correlate each offline metric with each business figure."""

from evaluators.explain.kpis import correlate_kpis
from evaluators.state.run import Run


def correlate(run: Run) -> None:
    run.each(correlate_kpis)
