"""Telling how many late labels found no prediction, without reading the whole ledger each night."""

import json
from collections.abc import Collection
from datetime import date

from evaluators.fingerprint import fingerprint
from evaluators.ingest.ledger import Ledger
from evaluators.state.marks import Marks, Memos

_TALLIES = "label tallies"


def report_stray_labels(
    ledger: Ledger, counts: Marks, memos: Memos, recounted: Collection[date], has_files: bool
) -> None:
    """Whatever moves a label reopens the count of its days, so only those days need a new tally."""
    stamps = {day: fingerprint(counts.days.get(day)) for day in ledger.marks.done}
    tallies = {date.fromisoformat(day): tally for day, tally in json.loads(memos.get(_TALLIES) or "{}").items()}
    settled = counts.done.keys() - set(recounted)
    stale = [day for day in stamps if day not in settled or tallies.get(day, [None])[0] != stamps[day]]
    found = ledger.tally_labels(stale) if stale else {}
    tallies |= {day: [stamps[day], *found.get(day, (0, 0))] for day in stale}
    memos.set(_TALLIES, json.dumps({str(day): tallies[day] for day in stamps}))

    landed, withheld = (sum(tallies[day][place] for day in stamps) for place in (1, 2))
    unmatched = ledger.label_count() - landed - withheld
    notes = [
        None if has_files else "No file matches `labels`.",
        f"{withheld:,} labels are withheld: their id recurs across days, so they need a predicted_at column."
        if withheld
        else None,
        f"{unmatched:,} labels match no prediction." if unmatched else None,
    ]
    memos.report("late_labels", " ".join(filter(None, notes)))


def withdraw_stray_labels(memos: Memos) -> None:
    for check in ("late_labels", "unreadable_labels", "broken_labels"):
        memos.withdraw(check)
    memos.drop(_TALLIES)
