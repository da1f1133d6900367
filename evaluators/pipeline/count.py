"""Find the days that changed, have dbt count their cells, and keep those that are sound."""

import logging
from collections.abc import Sequence
from functools import partial

from evaluators.errors import InputError, QueryError
from evaluators.ingest.counts import keep_counts
from evaluators.ingest.delivery import Delivery, close_ledger, plan_delivery
from evaluators.ingest.inherited import judge_inherited_days
from evaluators.ingest.renaming import take_over
from evaluators.ingest.rows import exposed
from evaluators.state.building import together_or_alone
from evaluators.state.run import Run
from evaluators.warehouse import dbt

logger = logging.getLogger("classwatch")


def count(run: Run) -> None:
    for name, record in run.records.items():
        if record.status == "blocked":  # a retry starts afresh
            run.record(name, status="running", message=None)
    run.each(take_over)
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
    for delivery in deliveries:
        with run.guard(delivery.selection.name):
            keep_counts(run, delivery)
            close_ledger(run, delivery)
