"""Correlating each offline metric with each business figure."""

from dataclasses import asdict
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from evaluators.errors import InputError, listing
from evaluators.fingerprint import fingerprint
from evaluators.sources.kpis import read_kpis
from evaluators.sources.side_files import side_file_signature
from evaluators.state.marks import Marks, Memos
from evaluators.state.optional import Result, Upkeep
from evaluators.state.run import Run

DAYS = 180
_UPKEEP = Upkeep("correlated from", ["fct_kpi_correlations"], ["kpis"])


def correlate_kpis(run: Run, name: str) -> None:
    model = run.project.models[name]
    if model.kpis is None:
        _UPKEEP.clear(run, name)
    elif last_day := _last_complete_day(run, name):
        file = side_file_signature(model.kpis, run.project.root), model.settings_of("kpis"), run.project.timezone
        inputs = fingerprint(Memos(run.engine, name).get("scored from"), file, last_day)
        _UPKEEP.refresh(run, name, inputs, partial(_correlations, run, name, model.kpis, last_day))


def _last_complete_day(run: Run, name: str) -> date | None:
    days = Marks(run.engine, name, "score").done
    return min(max(days), run.today - timedelta(1)) if days else None


def _correlations(run: Run, name: str, path: Path, last_day: date) -> Result:
    from evaluators.stats.correlation import LEVEL, MIN_DAYS, corrected, link

    model, project = run.project.models[name], run.project
    try:
        figures = read_kpis(run.engine.workbench, path, model, project.root, project.timezone)
    except InputError as error:
        return Result(findings={"kpis": str(error)})
    metrics = _daily_metrics(run, name, last_day)
    links = {(kpi, metric): link(figures[kpi], metrics[metric]) for kpi in sorted(figures) for metric in metrics}
    rows = [
        asdict(own) | {"kpi": kpi, "metric": metric, "p_value": p, "is_linked": p is not None and p < LEVEL}
        for ((kpi, metric), own), p in zip(links.items(), corrected(list(links.values())), strict=True)
    ]
    days = {kpi: max((links[kpi, metric].days for metric in metrics), default=0) for kpi in sorted(figures)}
    problem = None
    if short := [f"{kpi} ({count})" for kpi, count in days.items() if count < MIN_DAYS]:
        problem = (
            f"{path} has too few days for {listing(short)}. A correlation needs {MIN_DAYS} days on which "
            "both the figure and the model's scores can be compared with the day before."
        )
    return Result({"fct_kpi_correlations": rows}, {"kpis": problem})


def _daily_metrics(run: Run, name: str, last_day: date) -> dict[str, dict[date, float]]:
    engine = run.engine
    days = engine.model_days(name, (last_day - timedelta(back) for back in range(DAYS)), "period_end")
    pooled = f"{days} and period = 'day' and model_version = '*' and segment_name = '*'"
    metrics: dict[str, dict[date, float]] = {}
    for row in engine.rows(
        f"select 'accuracy' as metric, period_end, accuracy as score from fct_scorecard where {pooled} "
        f"union all select concat(average, '_f1'), period_end, f1 from fct_metric_averages where {pooled}"
    ):
        if row["score"] is not None:
            metrics.setdefault(row["metric"], {})[row["period_end"]] = row["score"]
    if not run.project.models[name].is_multilabel:
        metrics.pop("micro_f1", None)  # it is the accuracy again
    return metrics
