"""Find the days that changed, have dbt count their cells, and keep those that are sound."""

import logging
from collections.abc import Sequence
from functools import partial

from evaluators.errors import InputError, QueryError
from evaluators.ingest.counts import Verdict, adopt_stored_cells, judge_counts, record_counts
from evaluators.ingest.delivery import Delivery, close_ledger, plan_delivery
from evaluators.ingest.inherited import judge_inherited_days
from evaluators.ingest.renaming import take_over
from evaluators.ingest.rows import exposed
from evaluators.ingest.scores import hand_over_scores
from evaluators.sql.templates import Vars
from evaluators.state.building import together_or_alone
from evaluators.state.run import Run
from evaluators.warehouse import dbt

logger = logging.getLogger("classwatch")
_SCORED_ROWS = ["int_classed_rows", "int_scored_rows", "int_ranked_rows"]


def count(run: Run) -> None:
    for name, record in run.records.items():
        if record.status == "blocked":  # a retry starts afresh
            run.record(name, status="running", message=None)
    run.each(take_over)
    run.each(adopt_stored_cells)
    run.each(judge_inherited_days)
    together_or_alone(run, run.models, partial(_count, run))


def _count(run: Run, names: Sequence[str], reads_whole: bool = False) -> None:
    deliveries: list[Delivery] = []
    for name in names:
        with run.guard(name):
            deliveries.append(plan_delivery(run, name, reads_whole))
    selections = [delivery.selection for delivery in deliveries if delivery.stale]
    if selections or not names:
        rows = sum(sum(selection.days.values()) for selection in selections)
        logger.info("Counting %s rows on %s days", f"{rows:,}", sum(len(selection.days) for selection in selections))
        run.on_work()
        try:
            with exposed(run, selections) as variables:
                dbt.build(run.engine, run.project.work_folder, ["+int_counted_cells"], variables)
                verdicts = _store(run, [delivery for delivery in deliveries if delivery.stale], variables)
        except InputError, QueryError:
            if reads_whole or len(names) != 1:
                raise
            # A file can be damaged behind a sound footer. Reading each one whole sets it aside.
            _count(run, names, reads_whole=True)
            return
        for verdict in verdicts:
            with run.guard(verdict.delivery.selection.name):
                record_counts(run, verdict)
    for delivery in (delivery for delivery in deliveries if delivery.selection.name in run.models):
        with run.guard(delivery.selection.name):
            close_ledger(run, delivery)


def _store(run: Run, deliveries: list[Delivery], variables: Vars) -> list[Verdict]:
    """Scores take a second pass over the rows, once it is known which labels are the same class."""
    engine, verdicts, holds = run.engine, list[Verdict](), set(variables["classwatch_holds"])
    names, logs = [own.selection.name for own in deliveries], [own.selection.log for own in deliveries]
    is_scored = any(log.model.has_scores for log in logs)
    idle = [] if is_scored else dbt.empty(engine, ["raw_score_cells"], names)
    idle += [] if any(log.model.measures for log in logs) else dbt.empty(engine, ["measure_sums"], names)
    if "raw_score_cells" not in idle:
        engine.replace("scored_models", "true")
    for name, log, delivery in zip(names, logs, deliveries, strict=True):
        with run.guard(name):
            verdict = judge_counts(run, delivery)
            if log.model.has_scores:
                sound = engine.model_days(name, delivery.stale.keys() - verdict.faults.keys())
                holds |= hand_over_scores(run, name, log, f"select * from int_counted_cells where {sound}")
            delivery.marks.begin(delivery.stale)
            verdicts.append(verdict)
    engine.write("changed_days", "true", [row for verdict in verdicts for row in verdict.changed_days()])
    idle += _SCORED_ROWS if "raw_score_cells" in idle else []
    selectors = ["raw_cells", "measure_sums", "raw_score_cells", *_SCORED_ROWS]
    dbt.build(engine, run.project.work_folder, selectors, {**variables, "classwatch_holds": sorted(holds)}, idle)
    return verdicts
