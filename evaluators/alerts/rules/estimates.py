"""The rules about a fall in F1, on the days whose labels cannot show one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from evaluators.alerts.rules.moves import Averages, Reported, score_drops
from evaluators.alerts.rules.signals import Signal
from evaluators.alerts.rules.timeline import Timeline
from evaluators.config.alerts import AlertSettings, RuleSettings
from evaluators.stats.class_days import ClassDays
from evaluators.stats.significance import Flags


@dataclass(frozen=True)
class Estimated:
    """A model's history with its unlabelled rows as they are expected to be. `is_watched` are the days to judge."""

    history: ClassDays
    averages: Averages
    is_watched: Flags


def estimated_drops(
    timeline: Timeline, estimated: Estimated, open_signals: Iterable[Signal], settings: AlertSettings, day: int
) -> Iterator[Signal]:
    """What the labels have shown already is not estimated too."""
    if not estimated.is_watched[day]:
        return
    if (own := settings.rules.get("estimated_drop", RuleSettings())).threshold is not None:
        settings = replace(settings, rules=settings.rules | {"average_drop": own, "class_drop": own})
    reported = Reported(timeline.history)
    for signal in open_signals:
        reported.slices[signal.rule, signal.gauge.label, ""].append(signal.slice)
    yield from score_drops(timeline, reported, estimated.averages, settings, day)
