"""Telling the user what a run made of the source, where that is not just the usual."""

import shlex
from collections.abc import Mapping, Sequence

from evaluators.errors import listing
from evaluators.ingest.expiry import gaps
from evaluators.ingest.history import History
from evaluators.sources.parts import PartDay
from evaluators.state.marks import Memos
from evaluators.state.run import Run

SET_ASIDE = ("unreadable_files", "unreadable_labels")


def report_source(run: Run, history: History, memos: Memos, parts: Sequence[PartDay]) -> None:
    name = history.model_name
    report_set_aside(run, name, memos, SET_ASIDE[0], {part.part: part.problem for part in parts if part.problem})
    if copies := sorted({part.part for part in parts if part.is_copy}):
        memos.report("copied_files", f"Rows of {listing(copies, 3)} are in other files too, and count once.")
    else:
        memos.withdraw("copied_files")
    if missing := gaps(history):
        memos.report(
            "missing_days",
            f"Rows of {listing(missing, 5)} have left the source while older days remain. Such days keep their counts. "
            f"To follow the source, run: classwatch forget {shlex.quote(name)} --from {missing[0]} "
            f"--through {missing[0]} --yes",
        )
    else:
        memos.withdraw("missing_days")


def report_quarantine(run: Run, name: str, faults: Sequence[str]) -> None:
    """Only the run that finds a fault fails for it."""
    if faults:
        more = f" {len(faults) - 1} more days are quarantined too; see fct_volume." if faults[1:] else ""
        run.hold_back(name, faults[0] + more)


def report_set_aside(run: Run, name: str, memos: Memos, check: str, problems: Mapping[str, str]) -> None:
    """The run that sets a file aside fails. After it, the data check does until the file is mended or removed."""
    if not problems:
        memos.withdraw(check)
        return
    text = f"Set aside: {listing(sorted(problems), 3)}. {problems[max(problems)]}"
    if memos.findings.get(check) != text:
        run.hold_back(name, text)
    memos.report(check, text)
