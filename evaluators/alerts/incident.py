"""Episodes of single rules, and the incidents that gather those with one cause."""

from dataclasses import dataclass, field
from typing import Literal

from evaluators.alerts.rules.signals import Signal
from evaluators.config.alerts import SEVERITIES, Severity

# These are about a level, and have no start or cause of their own.
STANDING_RULES = ("micro_macro_gap", "average_floor", "class_floor")


@dataclass
class Episode:
    signal: Signal
    severity: Severity
    closed: int | None = None
    closed_by: Literal["recovery", "acceptance", "retirement"] | None = None


@dataclass
class Incident:
    opened: int
    # The rules and labels that were muted, or open in other incidents, when it opened. They are not its cause.
    known: set[tuple[str, str | None]]
    episodes: list[Episode] = field(default_factory=list)
    # The last time that it got clearly worse: the episode that did, and its signal as of then.
    worsening: tuple[Episode, Signal] | None = None

    @property
    def closed(self) -> int | None:
        ends = [episode.closed for episode in self.episodes if episode.closed is not None]
        return max(ends) if len(ends) == len(self.episodes) else None

    @property
    def severity(self) -> Severity:
        return max((episode.severity for episode in self.episodes), key=SEVERITIES.index)

    @property
    def current_signals(self) -> list[Signal]:
        """Those that are open, or all of an incident that is over."""
        return [episode.signal for episode in self.open_episodes or self.episodes]

    @property
    def open_episodes(self) -> list[Episode]:
        return [episode for episode in self.episodes if episode.closed is None]

    @property
    def signals(self) -> list[Signal]:
        return [episode.signal for episode in self.episodes]

    @property
    def first(self) -> Episode:
        """The episode that best shows how it began."""
        return max(
            self.episodes,
            key=lambda e: (
                bool(e.signal.before),
                e.signal.gauge.kind != "predicted",
                e.signal.day - self.opened <= 2,
                round(e.signal.strength, 3),
                SEVERITIES.index(e.severity),
            ),
        )

    @property
    def lead(self) -> Signal:
        """The signal whose days the diagnosis compares."""
        return self.worsening[1] if self.worsening else self.first.signal
