"""The rules about a fall in F1, on the days whose labels cannot show one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from evaluators.alerts.rules.moves import Averages, Reported, score_drops
from evaluators.alerts.rules.signals import Signal
from evaluators.alerts.rules.timeline import Timeline
from evaluators.config.alerts import AlertSettings, RuleSettings
from evaluators.stats.class_days import ClassDays
from evaluators.stats.significance import Flags, Floats


@dataclass(frozen=True)
class Estimated:
    """A model's history with its unlabelled rows as they are expected to be. `is_watched` are the days to judge."""

    history: ClassDays
    averages: Averages
    is_watched: Flags
    # How far off a sampled day's estimate may be, and 0 on other days: by series, and by the history's column.
    margins: Floats
    class_margins: Floats

    def is_clear(self, drop: Signal) -> bool:
        """The estimates of an audit share their errors for weeks, so more days do not show a drop more clearly."""
        history, gauge = self.history, drop.gauge
        margins = self.margins[:, gauge.series]
        if gauge.label is not None:
            is_own = (history.column_series == gauge.series) & (history.column_label == history.places[gauge.label])
            margins = self.class_margins[:, is_own.argmax()]
        return bool(
            drop.baseline - drop.observed > np.hypot(margins[drop.before].mean(), margins[drop.comparison.now].mean())
        )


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
    yield from filter(estimated.is_clear, score_drops(timeline, reported, estimated.averages, settings, day))
