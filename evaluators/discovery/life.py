"""The life of a discovered class: from its first sighting to the day it gets a name, or leaves."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from math import hypot, inf

from evaluators.config.discovery import DiscoverySettings
from evaluators.metrics.dynamic import Discovery

UNLABELLED_LIFE = timedelta(weeks=4)


@dataclass(frozen=True)
class Member:
    day: date
    prediction_id: str | None
    labels: frozenset[str] | None  # None until it is labelled
    labeled_on: date


@dataclass(frozen=True)
class Sighting:
    """One cluster in one search. Its members are listed nearest the centre first."""

    searched_on: date
    centre: list[float]
    reach: list[float]
    members: list[Member]
    sample_rows: int
    share: float
    nearest_class: str
    separation: float | None

    def distance(self, other: Sighting) -> float:
        """Between the two centres, in mean radii."""
        if len(self.centre) != len(other.centre):
            return inf
        axes = zip(self.centre, other.centre, self.reach, other.reach, strict=True)
        return hypot(*(2 * (here - there) / (own + theirs) for here, there, own, theirs in axes))


@dataclass
class Trail:
    """The sightings of one class, oldest first."""

    label: str
    sightings: list[Sighting] = field(default_factory=list)

    @property
    def latest(self) -> Sighting:
        """The largest part of it in the last search that found it."""
        return max(self.sightings, key=lambda sighting: (sighting.searched_on, sighting.sample_rows))

    def labels(self, last_day: date) -> list[tuple[date, frozenset[str]]]:
        """Each labelled member's labels, with the day from which both it and they were known.

        A label given after the model's last day takes effect on that day, and not when the log resumes.
        """
        found: dict[object, tuple[date, frozenset[str]]] = {}
        for sighting in self.sightings:
            for member in sighting.members:
                if member.labels is not None:
                    known_on = min(max(sighting.searched_on, member.labeled_on), last_day)
                    found.setdefault((member.day, member.prediction_id or len(found)), (known_on, member.labels))
        return list(found.values())


def follow(sightings: Iterable[Sighting]) -> list[Trail]:
    """A cluster within a radius of an earlier week's is the same class, even one that has left the pool."""
    trails: list[Trail] = []
    for sighting in sightings:
        day = sighting.searched_on
        earlier = [trail for trail in trails if trail.sightings[0].searched_on < day]
        trail = min(earlier, key=lambda own: own.latest.distance(sighting), default=None)
        if trail is None or trail.latest.distance(sighting) >= 1:
            trail = Trail(f"discovered-{day}-{len(trails) - len(earlier) + 1}")
            trails.append(trail)
        trail.sightings.append(sighting)
    return trails


def fate(
    trail: Trail, known: Callable[[date], Collection[str]], settings: DiscoverySettings, last_day: date
) -> Discovery:
    """What has become of it by the model's last day. `known` gives the reference's classes on a day."""
    found_on, labels = trail.sightings[0].searched_on, trail.labels(last_day)
    dismissed_on = max(found_on, settings.dismissals.get(trail.label, date.max))
    expires_on = found_on + UNLABELLED_LIFE
    for day in sorted({min(dismissed_on, last_day), expires_on, *(day for day, _ in labels)}):
        if day > last_day:
            break
        if day >= dismissed_on:
            return Discovery(trail.label, found_on, day, "dismissed")
        given = [own for known_on, own in labels if known_on <= day]
        if len(given) >= settings.min_labels:
            if verdict := _verdict(given, known(found_on)):
                return Discovery(trail.label, found_on, day, *verdict)
        elif day >= expires_on:
            return Discovery(trail.label, found_on, day, "expired")
    return Discovery(trail.label, found_on)


def _verdict(given: list[frozenset[str]], known: Collection[str]) -> tuple[str, str | None] | None:
    counts = Counter(label for labels in given for label in sorted(labels))
    commonest = [label for label, _ in counts.most_common()]
    if new := [label for label in commonest if label not in known and 2 * counts[label] > len(given)]:
        return "merged", new[0]
    if 2 * sum(all(label in known for label in labels) for labels in given) > len(given):
        return "known", next((label for label in commonest if label in known), None)
    return None
