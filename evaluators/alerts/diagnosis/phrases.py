"""The words for days, labels and figures, and for what one rule saw."""

import calendar
from collections.abc import Sequence

from evaluators.alerts.rules.floors import Breach
from evaluators.alerts.rules.new_labels import Newcomer
from evaluators.alerts.rules.signals import Signal
from evaluators.stats.class_days import ClassDays

NAMED = 3


def joined(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def names(labels: Sequence[str]) -> str:
    rest = [f"{len(labels) - NAMED} more"] if labels[NAMED:] else []
    return joined([f"`{label}`" for label in labels[:NAMED]] + rest)


def span(history: ClassDays, days: Sequence[int]) -> str:
    """Which days a figure is of, so that a reader could work it out again."""
    first, last = history.days[days[0]], history.days[days[-1]]
    logged = {day for day in range(days[0], days[-1] + 1) if history.labeled_rows[day] or day in days}
    weekdays = sorted({history.days[day].weekday() for day in days})
    if logged == set(days):
        return str(first) if first == last else f"{first} to {last}"
    if {day for day in logged if history.days[day].weekday() in weekdays} == set(days):
        others = sorted({history.days[day].weekday() for day in logged} - set(weekdays))
        named = joined([f"{calendar.day_name[weekday]}s" for weekday in min(weekdays, others, key=len)])
        return f"{first} to {last}, {'without' if len(others) < len(weekdays) else 'only'} {named}"
    return f"{len(days)} of the days from {first} to {last}"


def shown(level: float, figure: str) -> str:
    """A rare class's share keeps two digits."""
    if not figure.endswith("_share"):
        return f"{level:.2f}"
    return f"{level:.1%}" if level >= 0.00995 or not level else f"{level * 100:.2g}%"


def subject(signal: Signal) -> str:
    """Such as "the F1 of `cable` in region apac"."""
    gauge, where = signal.gauge, f" in {signal.slice}" if signal.gauge.series else ""
    if gauge.words:
        return f"{gauge.words.removesuffix(',')}{where}{',' if gauge.words.endswith(',') else ''}"
    if gauge.figure == "micro_macro_gap":
        return f"the lead of micro F1 over macro F1{where}"
    if gauge.label is None:
        is_mean = not isinstance(signal, Breach)
        return f"{'daily ' if is_mean else ''}{gauge.figure.removesuffix('_f1')} F1{where}"
    if gauge.figure.endswith("_share"):
        among = "rows" if gauge.figure == "row_share" else f"{gauge.kind} labels"
        return f"the share of `{gauge.label}` among {among}{where}"
    return f"the {gauge.figure.replace('f1', 'F1')} of `{gauge.label}`{where}"


def reading(signal: Signal, days: Sequence[int]) -> str | None:
    """The signal's figure on some days, with those days. None where it is undefined."""
    level = signal.gauge.level(days, 1) if days else float("nan")
    return f"{shown(level, signal.gauge.figure)} ({span(signal.timeline.history, days)})" if level == level else None


def evidence(signal: Signal, latest: Sequence[int] = ()) -> str:
    history, now = signal.timeline.history, signal.comparison.now
    what, observed = subject(signal), reading(signal, now)
    what = f"By estimate, {what}" if signal.is_estimate else what[0].upper() + what[1:]
    if isinstance(signal, Newcomer):
        rows = int(history.seen[now, history.places[str(signal.gauge.label)]].sum())
        known = "is not in the reference" if signal.has_reference else "is new"
        text = f"`{signal.gauge.label}` {known}: {rows:,} row{'' if rows == 1 else 's'}, a share of {observed}."
    elif signal.rule == "micro_macro_gap":
        text = f"{what} was {observed}: small classes do much worse than large ones."
    elif not signal.before:
        text = f"{what} was {observed}, under its floor of {signal.baseline:g}."
    else:
        verb = "fell" if signal.observed < signal.baseline else "rose"
        text = f"{what} {verb} from {reading(signal, signal.before)} to {observed}."
    return f"{text} It is now {today}." if (today := reading(signal, latest)) else text
