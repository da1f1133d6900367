"""Words and number formats that the page and the digest share."""

import re
from collections.abc import Iterator

from evaluators.sql.schemas import Row

STATES = {
    "blocked": "Blocked",
    "critical": "Critical",
    "warning": "Warning",
    "info": "For information",
    "no_labels": "Waiting for labels",
    "ok": "No open alerts",
}
_CAUSES = {
    "label_set_change": "The set of labels changed",
    "class_degradation": "A class got worse",
    "class_mix_shift": "The class mix shifted",
    "ranking_degradation": "The ranking got worse",
    "threshold_mismatch": "The threshold no longer fits",
    "miscalibration": "The probabilities are off",
    "score_shift": "The scores shifted",
    "low_support": "Too few rows in a class",
    "unexplained": "No known cause fits",
    "model_blocked": "The model is blocked",
    "data_held_back": "Some data is held back",
    "logs_stopped": "The logs have stopped",
    "labels_stopped": "The labels have stopped",
}
# The section of the page that shows a cause, where no class does.
EVIDENCE = {
    "ranking_degradation": "ranking-trend",
    "threshold_mismatch": "thresholds",
    "miscalibration": "calibration",
    "model_blocked": "checks",
    "data_held_back": "checks",
    "logs_stopped": "volume",
    "labels_stopped": "volume",
}


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def signed(change: float | None) -> str:
    return "-" if change is None else f"{round(change, 3) + 0:+.3f}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def metric_title(metric: str) -> str:
    """`macro_f1` is "Macro F1"."""
    return metric.replace("_", " ").capitalize().replace(" f1", " F1")


def cause(incident: Row) -> str:
    """A notice, such as a standing gap between averages, has no cause to look for."""
    is_notice = (incident["severity"], incident["likely_cause"]) == ("info", "unexplained")
    return "Worth knowing" if is_notice else _CAUSES[incident["likely_cause"]]


def where(row: Row) -> str:
    """A slice in words, or nothing for the whole model."""
    version = [f"version {row['model_version']}"] if row["model_version"] != "*" else []
    segment = [f"{row['segment_name']} {row['segment_value']}"] if row["segment_name"] != "*" else []
    return ", ".join(version + segment)


def message_parts(message: str) -> Iterator[tuple[str, bool]]:
    """The pieces of a message, each with whether it stood in backticks, as labels do."""
    for place, text in enumerate(re.split(r"`([^`]+)`", message)):
        yield text, place % 2 == 1
