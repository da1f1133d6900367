"""A model's alert settings as they hold today."""

import json
from dataclasses import replace
from datetime import date

from evaluators.config.alerts import HEALTH_RULES, Acceptance, AlertSettings, Floor, Selector
from evaluators.errors import listing, suggestion
from evaluators.metrics.scheme import Scheme
from evaluators.state.marks import Memos
from evaluators.state.run import Run


def in_force(run: Run, name: str) -> AlertSettings:
    """Mutes that have run out are gone. A muted incident counts as accepted for as long as it is muted.

    An acceptance with no day covers what had been found when a run first saw it, and nothing that came later.
    """
    settings, memos = run.project.models[name].alerts, Memos(run.engine, name)
    mutes = [mute for mute in settings.mute if run.through <= (mute.until or date.max)]
    accepted = settings.accept + [Acceptance(incident=mute.incident) for mute in mutes if mute.incident]
    known = json.loads(memos.get("accepted on") or "{}")
    days = {_key(own): known.get(_key(own)) or str(_seen_through(run, name, own)) for own in accepted if not own.on}
    if days != known:
        memos.set("accepted on", json.dumps(days, sort_keys=True))
    accepted = [replace(own, on=own.on or date.fromisoformat(days[_key(own)])) for own in accepted]
    return replace(settings, mute=mutes, accept=accepted)


def _key(acceptance: Acceptance) -> str:
    return json.dumps([acceptance.incident, acceptance.rule, acceptance.label])


def _seen_through(run: Run, name: str, acceptance: Acceptance) -> date:
    """Health is judged on the day of the run, and all else on the days of the logs."""
    if (acceptance.rule or acceptance.incident or "").endswith(HEALTH_RULES):
        return run.through
    judged = run.engine.rows(f"select max(day) as day from marks where {run.engine.of_model(name)} and step = 'alert'")
    return judged[0]["day"] or run.through


def with_class_names(settings: AlertSettings, scheme: Scheme) -> AlertSettings:
    """A label may be given as the logs write it."""

    def named[Labeled: Selector | Floor](items: list[Labeled]) -> list[Labeled]:
        return [replace(item, label=item.label and (scheme.rules.resolve(item.label) or item.label)) for item in items]

    return replace(settings, floors=named(settings.floors), mute=named(settings.mute), accept=named(settings.accept))


def unknown_names(
    settings: AlertSettings, scheme: Scheme, labels: set[str], segments: dict[str, list[str]]
) -> str | None:
    """What the settings name that the model does not have. `segments` holds each segment's values."""
    settings, labels, found = with_class_names(settings, scheme), labels | scheme.rules.declared, []
    for key in ("floors", "mute", "accept"):
        if unknown := sorted({item.label for item in getattr(settings, key)} - {None} - labels):
            found.append(
                f"`{key}` names {listing(unknown)}, but there is no such class.{suggestion(unknown[0], labels)}"
            )
    pairs = [(name, value) for name, values in segments.items() for value in values]
    for mute in settings.mute:
        if mute.segment and not any(mute.covers(*pair) for pair in pairs):
            known = listing(sorted(f"{name}={value}" for name, value in pairs)) or "no segments"
            found.append(f"`mute` names the segment {mute.segment}, but the model has {known}.")
    return " ".join(found) or None
