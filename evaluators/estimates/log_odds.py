"""Fitting the log-odds of a hit, group by group. A group's `firmness` is the variance of its number of hits."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from evaluators.estimates.evidence import Columns
from evaluators.stats.significance import Flags, Floats, Ints

# Until the days have shown how far a group's log-odds move from one to the next, their variance is taken to be this.
_ASSUMED_WOBBLE = 0.1
# A level's usual variance counts as that of so many well-labelled groups.
_ASSUMED_GROUPS = 3
# The inverse variances of the level and the slope of Platt's line, before any label is seen.
LINE_FIRMNESS = np.diag([1 / 9, 12.0])


class Votes(NamedTuple):
    """By stratum, as so many rows of equal weight."""

    rows: Floats
    hits: Floats


class Level(NamedTuple):
    groups: Ints
    # The strata whose labels count. A row is in one stratum of all segments together, and in one of each segment.
    voters: Flags
    # The usual one among its groups' log-odds.
    variance: float
    # Whether it is followed from day to day.
    moves: bool = True


def wobble_of(log_odds: Floats, part: Columns, level: Level, days: int) -> float:
    """By how much more than chance the groups' hits scatter over these days' rows."""
    is_used = level.voters[part["place"]] & (part["vote_squared"] > 0)
    part = {name: part[name][is_used] for name in ("day_number", "place", "vote", "hit_vote", "vote_squared")}
    chance, worth = expit(log_odds[part["place"]]), part["vote"] / part["vote_squared"]
    day = part["day_number"] - part["day_number"].min(initial=10**6)
    cells = day * (level.groups.max() + 1) + level.groups[part["place"]]
    pull = np.bincount(cells, worth * (part["hit_vote"] - part["vote"] * chance))
    firmness = np.bincount(cells, worth * part["vote"] * chance * (1 - chance))
    found, shown = max(float((pull**2 - firmness).sum() / max((firmness**2).sum(), 1)), 0), max(days - 1, 0)
    return min((shown * found + _ASSUMED_WOBBLE / max(shown, 1)) / (shown + 1), 4.0)


def platt_line(log_odds: Floats, terms: Floats, votes: Votes, voters: Flags) -> Floats:
    """Platt's correction, which carries an overconfidence that is seen in some bands over to the others."""
    line = np.zeros(2)
    for _ in range(30):
        chance, rows = expit(log_odds + line @ terms), votes.rows * voters
        pull = terms @ (votes.hits * voters - rows * chance) - LINE_FIRMNESS @ line
        step = np.linalg.solve((terms * rows * chance * (1 - chance)) @ terms.T + LINE_FIRMNESS, pull)
        line += step / max(1, abs(step[0]), 5 * abs(step[1]))
        if np.abs(step).max() < 1e-9:
            break
    return np.asarray(line @ terms)


def variance_of(log_odds: Floats, votes: Votes, level: Level) -> float:
    """How much the level's groups differ, beyond chance."""
    pull, firmness = pull_of(log_odds, votes, level)
    say = (level.variance / (1 + level.variance * firmness)) ** 2
    found = (say @ (pull**2 - firmness) + _ASSUMED_GROUPS * level.variance) / (say @ firmness**2 + _ASSUMED_GROUPS)
    return float(np.clip(found, level.variance / 10, 4))


def pull_of(log_odds: Floats, votes: Votes, level: Level) -> tuple[Floats, Floats]:
    """By group, its hits beyond those expected, and their variance."""
    chance, rows = expit(log_odds), votes.rows * level.voters
    pull = np.bincount(level.groups, votes.hits * level.voters - rows * chance).astype(np.float64)
    return pull, np.bincount(level.groups, rows * chance * (1 - chance)).astype(np.float64)


def tilted(log_odds: Floats, votes: Votes, level: Level, variance: Floats) -> Floats:
    """Each group's likeliest shift under a normal prior, by Newton's method."""
    shift = np.zeros(level.groups.max() + 1)
    for longest in (2.0, 2.0, 1.5, 1.0, 1.0, 0.5, 0.5, 0.5):
        pull, firmness = pull_of(log_odds + shift[level.groups], votes, level)
        step = ((variance * pull - shift) / (variance * firmness + 1)).clip(-longest, longest)
        shift += step
        if np.abs(step).max() < 1e-9:
            break
    return np.asarray(log_odds + shift[level.groups])
