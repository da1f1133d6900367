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
from evaluators.sql.templates import Vars
from evaluators.state.building import together_or_alone
from evaluators.state.run import Run
from evaluators.warehouse import dbt

logger = logging.getLogger("classwatch")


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
        except (InputError, QueryError):
            if reads_whole or len(names) != 1:
                raise
            # A file can be damaged behind a sound footer. Reading each one whole sets it aside.
            _count(run, names, reads_whole=True)
            return
        _store(run, [delivery for delivery in deliveries if delivery.stale], variables)
    for delivery in (delivery for delivery in deliveries if delivery.selection.name in run.models):
        with run.guard(delivery.selection.name):
            close_ledger(run, delivery)


def _store(run: Run, deliveries: list[Delivery], variables: Vars) -> None:
    verdicts: list[Verdict] = []
    for delivery in deliveries:
        with run.guard(delivery.selection.name):
            verdicts.append(judge_counts(run, delivery))
            delivery.marks.begin(delivery.stale)
    run.engine.write("changed_days", "true", [row for verdict in verdicts for row in verdict.changed_days()])
    is_measured = any(delivery.selection.log.model.measures for delivery in deliveries)
    idle = [] if is_measured else dbt.empty(run.engine, ["measure_sums"])
    dbt.build(run.engine, run.project.work_folder, ["raw_cells", "measure_sums"], variables, idle)
    for verdict in verdicts:
        with run.guard(verdict.delivery.selection.name):
            record_counts(run, verdict)
