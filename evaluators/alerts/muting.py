"""Muting a class or a segment also mutes its side effects, but nothing that has a cause of its own."""

from collections.abc import Sequence
from itertools import groupby

from evaluators.alerts.diagnosis.suspects import Suspects
from evaluators.alerts.incident import STANDING_RULES
from evaluators.alerts.rules.signals import Signal
from evaluators.config.alerts import Mute
from evaluators.stats.class_days import Slice


def muted_topics(mutes: Sequence[Mute]) -> set[tuple[str, str | None]]:
    rules = ("class_drop", "share_shift", "new_label")
    return {(rule, m.label) for m in mutes for rule in rules if not m.segment and m.matches(rule, m.label)}


def unmuted(signals: list[Signal], mutes: Sequence[Mute], known: set[tuple[str, str | None]]) -> list[Signal]:
    """`known` are the rules and labels of the open incidents."""
    causes = [mute for mute in mutes if mute.rule is None and (mute.label or mute.segment)]
    kept, has_muted_cause = [], False
    # Each window is judged apart. Over a long one, an old and muted change would hide a new one.
    for _, alike in groupby(sorted(signals, key=_window), key=_window):
        group = list(alike)
        wanted = [s for s in group if not any(_is_muted(r, s.gauge.label, s.slice, mutes) for r in (s.rule, s.name))]
        side_effects = [s for s in wanted if s.rule not in (*STANDING_RULES, "new_label")]
        if side_effects and causes and _has_muted_cause(group, causes, known):
            wanted = [signal for signal in wanted if all(signal is not other for other in side_effects)]
            has_muted_cause = True
        kept += wanted
    # The gap between the averages opens with a failing class, and has no windows of its own to judge that by.
    return [signal for signal in kept if not (has_muted_cause and signal.rule == "micro_macro_gap")]


def _window(signal: Signal) -> tuple[bool, str, list[int], list[int]]:
    return signal.is_estimate, signal.gauge.kind, signal.comparison.baseline[:1], signal.comparison.now[:1]


def _is_muted(rule: str, label: str | None, where: Slice, mutes: Sequence[Mute]) -> bool:
    return any(mute.matches(rule, label) and mute.covers(where.segment_name, where.segment_value) for mute in mutes)


def _has_muted_cause(signals: list[Signal], mutes: Sequence[Mute], known: set[tuple[str, str | None]]) -> bool:
    lead = max(signals, key=lambda signal: (bool(signal.before), signal.strength))
    suspects = Suspects(lead, signals, known)
    is_about_scores = lead.gauge.kind == "f1"
    if is_about_scores and (suspects.degraded or suspects.is_broad):
        labels: list[str | None] = [*suspects.absent_before, *suspects.degraded, *([None] if suspects.is_broad else [])]
        place = suspects.place_of_misses
    else:
        labels = [*(shifted := suspects.absent_before + suspects.shifted)]
        place = suspects.place_of_share(shifted[0]) if shifted else None
    where = lead.timeline.history.slices[place.series if place and place.is_confined else 0]
    return bool(labels) and all(_is_muted("class_drop", label, where, mutes) for label in labels)
