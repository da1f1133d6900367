"""Estimates for windows, with intervals from the record of what the same method would have said before."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import duckdb

from evaluators.estimates.evidence import REFERENCE_DAY, Evidence
from evaluators.estimates.expected import Ask, Estimator, Expected
from evaluators.estimates.hit_rates import HISTORY_DAYS
from evaluators.estimates.windows import Pooling, Subject, put_numbers, score_poolings
from evaluators.metrics.windows import PERIODS, Window
from evaluators.sql.schemas import day_of
from evaluators.sql.templates import render

RECORD_DAYS = 56
# A day is tested only with this many labelled days to learn from.
_FEWEST_LESSONS = 3
# An estimate is held to the record of the next of these distances from the last labels.
_DAYS_AHEAD = (2, 7, 10, 14, 21, 28, 42, 56, 84, 112, 182, 365)
_LIMITS = {
    "fewest_tests": 10,
    # With more than this share of its rows from versions that have no labels, a slice has no estimate.
    "most_unbacked": 0.2,
    # Past errors may narrow an interval to this share of the variance that chance gives.
    "least_share": 0.4,
    # Past errors that call for more than this margin leave nothing to say.
    "poor_margin": 0.15,
}


class _Need(NamedTuple):
    """The part of the record that a window's interval comes from."""

    days_ahead: int
    blind_days: int
    first_known: int
    last_known: int
    is_shown: bool = True


@dataclass(frozen=True)
class Calendar:
    """Day numbers, in order: those that have rows, and those that have the labels that they are going to get."""

    logged: list[int]
    settled: list[int]

    def days_of(self, period: str, end: int) -> list[int]:
        return self.logged[bisect_right(self.logged, end - PERIODS[period]) : bisect_right(self.logged, end)]

    def settled_by(self, day: int, most: int) -> list[int]:
        known = bisect_right(self.settled, day)
        return self.settled[max(known - most, 0) : known]

    def days_ahead(self, day: int) -> int:
        gap = day - max(self.settled_by(day - 1, 1), default=day - _DAYS_AHEAD[-1])
        return _DAYS_AHEAD[min(bisect_left(_DAYS_AHEAD, gap), len(_DAYS_AHEAD) - 1)]

    def tested_by(self, day: int, days_ahead: int) -> list[int]:
        """The days that make up the record then."""
        taught = [own for own in self.settled[: _FEWEST_LESSONS + 1] if own != REFERENCE_DAY][_FEWEST_LESSONS - 1 :]
        return [own for own in self.settled_by(day, RECORD_DAYS) if taught and own - days_ahead >= taught[0]]

    def first_used(self, end: int) -> int:
        """The earliest day that bears on the windows that end on this one, or on the record that is shown for it."""
        days = self.days_of("28d", end)
        ahead = max((self.days_ahead(day) for day in days if self.settled_by(day, 1) != [day]), default=0)
        start = min(days, default=end)
        for _ in range(2 if ahead else 0):  # each day of the record has a record of its own
            start = min([start, *self.settled_by(start, RECORD_DAYS)]) - ahead
        return max(min([start, *self.settled_by(start, HISTORY_DAYS + 1)]), self.logged[0])


class _Questions:
    """What the kernel is to score, and which parts of the record that needs. Each is listed once."""

    def __init__(self, calendar: Calendar) -> None:
        self._calendar = calendar
        # With whether it is for a test, which needs no segments.
        self.asks: dict[tuple[Ask, bool], int] = {}
        self.poolings: dict[tuple[tuple[int, ...], str, int], int] = {}
        self.needs: dict[_Need, int] = {}

    def pool(self, asks: Iterable[Ask], period: str, end: int, is_test: bool = False) -> int:
        slots = tuple(self.asks.setdefault((ask, is_test), len(self.asks)) for ask in asks)
        return self.poolings.setdefault((slots, period, end), len(self.poolings))

    def test(self, day: int, days_ahead: int | None) -> int:
        return self.pool([Ask((day,), None if days_ahead is None else day - days_ahead)], "day", day, is_test=True)

    def need(self, days_ahead: int, blind_days: int, by: int, is_shown: bool = True) -> int:
        known = self._calendar.tested_by(by, days_ahead) or [0]
        return self.needs.setdefault(_Need(days_ahead, blind_days, known[0], known[-1], is_shown), len(self.needs))


def estimate_windows(
    connection: duckdb.DuckDBPyConnection,
    subject: Subject,
    evidence: Evidence,
    calendar: Calendar,
    wanted: Sequence[tuple[str, int]],
    windows_of: Callable[[list[tuple[str, date]]], list[list[Window]]],
    recorded: int | None = None,
) -> None:
    """`wanted` are periods and last days, for `estimate_rows` to read. `recorded` is the day whose record is kept."""
    keeps_pairs, questions, asked = bool(subject.scheme.depth), _Questions(calendar), []
    estimator = Estimator(evidence, calendar.settled, keeps_pairs)
    for period, end in wanted:
        days = calendar.days_of(period, end)
        blind = [day for day in days if not estimator.is_sample(day)]
        ahead = max(map(calendar.days_ahead, blind), default=0)
        need = questions.need(ahead, len(blind), end) if blind else -1
        asked.append((questions.pool(estimator.asks_for(days), period, end), PERIODS[period], need, end, ahead))
    if recorded is not None:
        ahead = calendar.days_ahead(recorded)
        questions.need(ahead, 1, recorded, is_shown=False)
        for day in calendar.tested_by(recorded, ahead):
            asked.append((questions.test(day, ahead), 0, questions.need(ahead, 1, day - ahead, False), day, ahead))
    tested = {(day, n.days_ahead) for n in questions.needs for day in calendar.tested_by(n.last_known, n.days_ahead)}
    tests = [(day, ahead, questions.test(day, ahead), questions.test(day, None)) for day, ahead in sorted(tested)]
    if not questions.poolings:  # the kernel needs a window, even where nothing is asked of it
        questions.test(calendar.logged[-1], None)

    expected: dict[tuple[Ask, bool], Expected] = {}
    for is_test in {flag for _, flag in questions.asks}:
        own = [ask for ask, flag in questions.asks if flag == is_test]
        days_found = (Estimator(evidence.whole(), calendar.settled, keeps_pairs) if is_test else estimator).expect(own)
        expected |= {(ask, is_test): day for ask, day in zip(own, days_found, strict=True)}
    windows = windows_of([(period, day_of(end)) for _, period, end in questions.poolings])
    poolings = [Pooling(slots, own) for (slots, _, _), own in zip(questions.poolings, windows, strict=True)]
    models = score_poolings(connection, subject, evidence.series, [expected[key] for key in questions.asks], poolings)
    models.build("kernel_slice_averages")
    connection.execute(render("estimate_figures"))
    put_numbers(connection, "windows_asked", asked, "window_id", "period_days", "need_id", "end_day", "days_ahead")
    put_numbers(connection, "tests", tests, "day_number", "days_ahead", "guess_id", "truth_id")
    needs = [(number, *need) for need, number in questions.needs.items()]
    put_numbers(connection, "needs", needs, "need_id", *_Need._fields)
    connection.execute(render("estimate_bounds", **_LIMITS))


def estimate_rows() -> str:
    """A query, for the connection that `estimate_windows` has filled."""
    return render("estimate_rows", periods=PERIODS, **_LIMITS)
