"""Format 1 stored a day's cells before it judged their labels, so a bad day could block its model for good."""

import json
from datetime import date

from evaluators.ingest.history import History
from evaluators.ingest.label_faults import stored_faults
from evaluators.state.format_2 import UNJUDGED
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run


def judge_inherited_days(run: Run, name: str) -> None:
    """Hold back the bad ones. An expired day that a setting could still mend waits for it, with its cells."""
    memos = Memos(run.engine, name)
    if not (listed := memos.get(UNJUDGED)):
        return
    history = History(run.engine, name)
    days = [history.days[day] for day in history.days.keys() & map(date.fromisoformat, json.loads(listed))]
    faults, waiting = stored_faults(run, name, [day.day for day in days]), []
    Marks(run.engine, name, "count").reopen(faults)
    for day in days:
        if day.day not in faults:
            if not day.stamp:
                day.stamp = run.id
                day.release()
        elif day.state == "frozen" and faults[day.day].blame != "truth":
            del history.days[day.day]
        else:
            day.stamp = None
            day.hold(faults[day.day], day.rows_read)
            waiting += [str(day.day)] if day.state == "frozen" else []
    history.save()
    memos.set(UNJUDGED, json.dumps(waiting) if waiting else "")
