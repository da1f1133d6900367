"""Step 5. Find and explain each changed model's incidents, and fill its review queue."""

import logging

from evaluators.digest import digest
from evaluators.pipeline.run import Run
from evaluators.warehouse.marks import Marks, Memos

logger = logging.getLogger("classwatch")


def alert(run: Run) -> None:
    for name in run.models:
        model, memos = run.project.models[name], Memos(run.engine, name)
        days = list(Marks(run.engine, name, "score").done)
        # The date matters only while the last day is incomplete, or an acceptance is still ahead.
        dates = [run.today > day for day in [*days[-1:], *(accepted.on for accepted in model.alerts.accept)]]
        dates += [run.today == accepted.on for accepted in model.alerts.accept]
        inputs = digest(memos.get("scored from"), model.alerts, model.review_columns, dates)
        if days and (memos.get("alerted from") != inputs or run.full_refresh):
            from evaluators.pipeline.incidents import assess

            logger.info("Looking for incidents in %s", name)
            memos.set("alerted from", "")
            for table, rows in assess(run, name, days).items():
                run.engine.write(table, run.engine.of_model(name), rows)
            memos.set("alerted from", inputs)
