"""From each day's signals to episodes, and from episodes to incidents."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from evaluators.alerts.average_rules import average_drops, standing_levels
from evaluators.alerts.class_rules import NewLabels, class_changes
from evaluators.alerts.timeline import Signal, Timeline
from evaluators.config.alerts import SEVERITIES, Severity
from evaluators.config.project import Model
from evaluators.metrics.reference import Reference

# A spell this short is left out of every baseline once it is over, so that its side effects and
# its ending raise nothing. A longer one is left out only for its own class.
SHORT_SPELL_DAYS = 14
_STANDING = ("micro_macro_gap", "average_floor", "class_floor")


@dataclass
class Episode:
    signal: Signal
    severity: Severity
    closed: int | None = None
    closed_by: Literal["recovery", "acceptance"] | None = None


@dataclass
class Incident:
    opened: int
    episodes: list[Episode] = field(default_factory=list)

    @property
    def closed(self) -> int | None:
        ends = [episode.closed for episode in self.episodes]
        return None if None in ends else max(filter(None, ends), default=None)

    @property
    def severity(self) -> Severity:
        return max((episode.severity for episode in self.episodes), key=SEVERITIES.index)

    @property
    def open_episodes(self) -> list[Episode]:
        return [episode for episode in self.episodes if episode.closed is None]


def find_incidents(
    timeline: Timeline, model: Model, references: list[Reference], today: date, quiet: Collection[date] = ()
) -> list[Incident]:
    """Replay the days in order, each knowing only those before it. Today is incomplete, and is skipped.

    `quiet` are days known to open nothing. Not testing them again keeps a long history cheap.
    """
    incidents: list[Incident] = []
    new_labels, accepted_levels = NewLabels(timeline, references), set[tuple[str, str | None]]()
    for day, when in enumerate(timeline.history.days):
        if when >= today:
            break
        for incident in incidents:
            _close(timeline, model, incident, day, accepted_levels)
        signals = list(new_labels.on(day))
        if when not in quiet:
            of_classes = list(class_changes(timeline, model.alerts, day))
            signals += [*average_drops(timeline, model, day, of_classes), *of_classes]
            signals += standing_levels(timeline, model, day)
        wanted = [
            signal
            for signal in signals
            if not model.alerts.is_muted(signal.rule, signal.label) and _topic(signal) not in accepted_levels
        ]
        if wanted:
            _open(timeline, model, incidents, wanted, day)
    # An acceptance dated after the last complete day takes effect now, not when that day's rows arrive.
    last = max((day for day, when in enumerate(timeline.history.days) if when < today), default=0)
    for episode in (episode for incident in incidents for episode in incident.open_episodes):
        if _is_accepted(timeline, model, episode, today):
            episode.closed, episode.closed_by = last, "acceptance"
    return incidents


def _topic(signal: Signal) -> tuple[str, str | None]:
    return "share_shift" if signal.rule == "vanished_label" else signal.rule, signal.label


def _is_accepted(timeline: Timeline, model: Model, episode: Episode, by: date) -> bool:
    signal = episode.signal
    return any(
        timeline.history.days[signal.day] <= accepted.on <= by and accepted.matches(signal.rule, signal.label)
        for accepted in model.alerts.accept
    )


def _close(
    timeline: Timeline, model: Model, incident: Incident, day: int, accepted_levels: set[tuple[str, str | None]]
) -> None:
    episodes = incident.open_episodes
    for episode in episodes:
        signal = episode.signal
        start = signal.comparison.now[0]
        if _is_accepted(timeline, model, episode, timeline.history.days[day]):
            episode.closed, episode.closed_by = day, "acceptance"
            if signal.rule in _STANDING:
                accepted_levels.add(_topic(signal))
            else:
                timeline.set_aside(range(start), signal.label)
        elif (recovered := signal.recovery(day)) is not None:
            episode.closed, episode.closed_by = day, "recovery"
            if signal.rule not in _STANDING and (recovered - start <= SHORT_SPELL_DAYS or signal.label):
                timeline.set_aside(
                    range(start, recovered), None if recovered - start <= SHORT_SPELL_DAYS else signal.label
                )
    accepted = [e.signal for e in episodes if e.closed_by == "acceptance" and e.signal.rule not in _STANDING]
    if accepted and not incident.open_episodes:
        # The side effects of what was accepted are part of the new level too.
        timeline.set_aside(range(min(signal.comparison.now[0] for signal in accepted)))


def _open(timeline: Timeline, model: Model, incidents: list[Incident], signals: Iterable[Signal], day: int) -> None:
    slices = timeline.history.slices
    taken = defaultdict(list)
    for episode in (episode for incident in incidents for episode in incident.open_episodes):
        taken[_topic(episode.signal)].append(slices[episode.signal.series])
    hosts = [incident for incident in incidents if incident.open_episodes]
    fresh, reported = Incident(day), set()
    # The slice with the most evidence explains a change best. Of equals, the broadest is first.
    for signal in sorted(signals, key=lambda s: (-round(s.strength, 3), s.series, s.rule, s.label or "")):
        topic = _topic(signal)
        if topic in reported or any(slices[signal.series].overlaps(other) for other in taken[topic]):
            continue
        reported.add(topic)
        host = next((incident for incident in reversed(hosts) if _belongs(signal, incident)), fresh)
        if host is fresh or not taken[topic]:
            host.episodes.append(Episode(signal, model.alerts.severity(signal.rule)))
    if fresh.episodes:
        incidents.append(fresh)


def _belongs(signal: Signal, incident: Incident) -> bool:
    """It began with the incident, though it may have taken longer to become significant."""
    if signal.rule in _STANDING:
        return incident.opened >= signal.comparison.now[0]
    changes = [e.signal for e in incident.episodes if e.signal.rule not in _STANDING]
    if not changes:
        return False
    start = min(change.comparison.now[0] for change in changes)
    return signal.day - incident.opened <= 1 or signal.was_there_from(start) or signal.was_there_from(incident.opened)
