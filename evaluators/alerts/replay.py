"""Replaying a model's days: each day's signals open episodes, and later days worsen or close them."""

from collections.abc import Callable, Collection, Iterable
from datetime import date

from evaluators.alerts.incident import STANDING_RULES, Episode, Incident
from evaluators.alerts.muting import muted_topics, unmuted
from evaluators.alerts.rules.estimates import Estimated, estimated_drops
from evaluators.alerts.rules.floors import average_bounds, class_floors
from evaluators.alerts.rules.moves import Averages, Reported, score_drops, share_shifts
from evaluators.alerts.rules.new_labels import NewLabels
from evaluators.alerts.rules.scores import score_moves
from evaluators.alerts.rules.signals import Signal, Topic
from evaluators.alerts.rules.timeline import BASELINE_DAYS, WEEK, Timeline
from evaluators.config.alerts import HEALTH_RULES, RESTATEMENT, Acceptance, AlertSettings, incident_key
from evaluators.labels.reference import Reference
from evaluators.stats.class_days import ClassDays

# A spell this short, or one of the whole model, is left out of every baseline once it is over, so that its side
# effects and its ending raise nothing. A longer one is left out only for its own class.
SHORT_SPELL_DAYS = 14


class Replay:
    """`settings` are those in force, with a day for each acceptance. `central_class` is what a diagnosis names."""

    def __init__(
        self,
        history: ClassDays,
        averages: Averages,
        settings: AlertSettings,
        references: list[Reference],
        central_class: Callable[[Incident], str | None],
        estimated: Estimated | None = None,
    ) -> None:
        self.incidents: list[Incident] = []
        # The days on which something opened, worsened or closed.
        self.eventful: set[int] = set()
        self._averages, self._settings, self._central_class = averages, settings, central_class
        self._days, self._timeline = history.days, Timeline(history)
        self._estimated = estimated
        self._timelines = [self._timeline, *([Timeline(estimated.history)] if estimated else [])]
        self._new_labels = NewLabels(self._timeline, references)
        self._settled_levels: set[Topic] = set()

    def run(self, today: date, quiet: Collection[date] = ()) -> None:
        """Each day knows only those before it. Today is incomplete, and is skipped.

        `quiet` are days known to be uneventful. Not testing them again keeps a long history cheap.
        """
        complete = [day for day, when in enumerate(self._days) if when < today]
        for day in complete:
            signals = list(self._new_labels.on(day))
            if self._days[day] not in quiet:
                for incident in self._open_incidents:
                    self._follow(incident, day)
                episodes = [episode for incident in self.incidents for episode in incident.open_episodes]
                reported = Reported(self._timeline.history, (episode.signal for episode in episodes))
                if self._estimated:
                    known = [episode.signal for episode in episodes]
                    signals += estimated_drops(self._timelines[1], self._estimated, known, self._settings, day)
                self._open([*signals, *self._signals(day, reported)], reported, day)
                self._accept(day, self._days[day])
        # An acceptance dated after the last complete day takes effect now, not when that day's rows arrive.
        self._accept(max(complete, default=0), today)

    @property
    def _open_incidents(self) -> list[Incident]:
        return [incident for incident in self.incidents if incident.open_episodes]

    def _signals(self, day: int, reported: Reported) -> Iterable[Signal]:
        timeline, settings = self._timeline, self._settings
        yield from score_drops(timeline, reported, self._averages, settings, day)
        yield from share_shifts(timeline, reported, settings.threshold("share_shift"), day)
        yield from score_moves(timeline, reported, settings, day)
        yield from class_floors(timeline, settings, day)
        yield from average_bounds(timeline, self._averages, settings, day)

    def _accept(self, day: int, by: date) -> None:
        for accepted in (accepted for accepted in self._settings.accept if accepted.on and accepted.on <= by):
            for incident in self._open_incidents:
                episodes = self._accepted(incident, accepted)
                for episode in episodes:
                    episode.closed, episode.closed_by = day, "acceptance"
                    self.eventful.add(day)
                # The level that was accepted is that of its last days, and includes the side effects.
                start = max(incident.lead.start, day - WEEK + 1)
                for signal in (episode.signal for episode in episodes):
                    if signal.rule in STANDING_RULES:
                        self._settled_levels.add(signal.topic)
                        continue
                    for timeline in self._timelines:
                        timeline.restart(start, signal.gauge.label if incident.open_episodes else None)

    def _accepted(self, incident: Incident, accepted: Acceptance) -> list[Episode]:
        if accepted.incident:
            return incident.open_episodes if incident is self._named(accepted.incident) else []
        if self._days[incident.opened] > (on := accepted.on or date.max):
            return []
        if accepted.label and not accepted.rule and self._central_class(incident) == accepted.label:
            return incident.open_episodes
        return [
            episode
            for episode in incident.open_episodes
            if self._days[episode.signal.day] <= on
            and any(accepted.matches(r, episode.signal.gauge.label) for r in (episode.signal.rule, episode.signal.name))
        ]

    def _named(self, incident_id: str) -> Incident | None:
        """Late labels may have moved its start since its id was copied."""
        if (key := incident_key(incident_id)).endswith(HEALTH_RULES):
            return None
        gaps = {abs(self._days[incident.opened] - date.fromisoformat(key)): incident for incident in self.incidents}
        return gaps[min(gaps)] if gaps and min(gaps) <= RESTATEMENT else None

    def _follow(self, incident: Incident, day: int) -> None:
        worse = []
        for episode in incident.open_episodes:
            signal = episode.signal
            recovered, gone = signal.recovery(day), self._gone_from(signal, day)
            if (end := gone if recovered is None else recovered) is not None:
                episode.closed, episode.closed_by = day, "retirement" if recovered is None else "recovery"
                spell = range(signal.start, end)
                is_short = episode is incident.first and len(spell) <= SHORT_SPELL_DAYS
                for timeline in self._timelines:
                    if signal.rule not in STANDING_RULES and (is_short or signal.gauge.label is None):
                        timeline.set_aside(spell)
                    elif signal.gauge.label:
                        timeline.set_aside(spell, signal.gauge.label)
            elif found := signal.worsening(day, self._told(incident, signal)):
                worse.append((episode, found))
            if episode.closed is not None or worse:
                self.eventful.add(day)
        if worse:
            incident.worsening = min(worse, key=lambda pair: (pair[1].rule != "average_drop", pair[1].gauge.series))

    def _told(self, incident: Incident, signal: Signal) -> list[int]:
        """The last days that people heard of, among those that this signal can be judged on."""
        if not incident.worsening or incident.lead.day <= signal.day:
            return signal.comparison.now
        return signal.timeline.days(signal.gauge.kind, incident.lead.start, incident.lead.day) or signal.comparison.now

    def _gone_from(self, signal: Signal, day: int) -> int | None:
        """Its version or segment has had no rows for a week. What is still wrong shows in the other slices."""
        days = self._timeline.days("true", signal.day + 1, day)[-WEEK:]
        return days[0] if len(days) == WEEK and not self._has_rows(signal, days) else None

    def _has_rows(self, signal: Signal, days: list[int]) -> bool:
        totals = self._timeline.history.totals
        return any(totals[name][days, signal.gauge.series].any() for name in ("weight", "unlabeled"))

    def _open(self, signals: list[Signal], reported: Reported, day: int) -> None:
        hosts, mutes, topics = self._open_incidents, self._settings.mute, set(self._settled_levels)
        # A long window may still hold the last days of a slice that has gone.
        signals = [signal for signal in signals if self._has_rows(signal, [day])]
        fresh = Incident(day, {topic[:2] for topic in reported.slices} | muted_topics(mutes))
        # The slice with the most evidence explains a change best. Of equals, the broadest is first.
        for signal in sorted(
            unmuted(signals, mutes, {topic[:2] for topic in reported.slices}),
            key=lambda s: (-round(s.strength, 3), s.gauge.series, s.rule, s.gauge.label or ""),
        ):
            if signal.topic in topics or reported.covers(signal.topic, signal.gauge.series):
                continue
            topics.add(signal.topic)
            host = next((incident for incident in reversed(hosts) if self._belongs(signal, incident, fresh)), fresh)
            if host is fresh or signal.topic not in reported.slices:
                host.episodes.append(Episode(signal.from_its_onset(), self._settings.severity(signal.name)))
                self.eventful.add(day)
        if fresh.episodes:
            self.incidents.append(fresh)

    def _belongs(self, signal: Signal, incident: Incident, fresh: Incident) -> bool:
        """It began with the incident or with its worsening, though it may have taken longer to become significant."""
        last_turn = incident.lead.day if incident.worsening else incident.opened
        if signal.rule in STANDING_RULES:
            return last_turn >= signal.start
        starts = [change.start for change in incident.signals if change.rule not in STANDING_RULES]
        # A change that began late in a day shows its side effects on the next. Something stronger is news of its own.
        is_lesser = signal.strength <= incident.lead.strength or signal.gauge.label == incident.lead.gauge.label
        return bool(starts) and (
            signal.day - last_turn <= (1 if is_lesser and not fresh.episodes else 0)
            or any(
                signal.was_there(signal.timeline.days(signal.gauge.kind, 0, start - 1)[-BASELINE_DAYS:], start)
                for start in {min(starts), incident.opened, last_turn}
            )
        )
