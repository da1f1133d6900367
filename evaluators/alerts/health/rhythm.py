"""How often a model's logs come, and how long its labels take: what tells a pause from a stop.

Every run asks this, also one with nothing new, so it does without NumPy.
"""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise
from statistics import fmean

from evaluators.sql.schemas import days_between

# The rhythm is that of this many days with rows.
RHYTHM_DAYS = 60
_WEEK, _WEEKEND = 7, {5, 6}
# With nothing to show how long labels take, this many days of them may be missing.
_UNKNOWN_BACKLOG = 10


def seen_twice(lengths: Sequence[int]) -> int:
    """The longest that has been reached twice, since one outage is no habit. A lone length is all there is to go by."""
    return sorted(lengths)[-2:][0] if lengths else 0


def overdue_from(logged: Sequence[date], max_age: int) -> date:
    """The first day on which no rows after the last of these days are more than their rhythm explains."""
    logged, last = logged[-RHYTHM_DAYS:], logged[-1]
    gaps = [days_between(earlier, later)[1:-1] for earlier, later in pairwise(logged)]
    pause = seen_twice([len(gap) for gap in gaps])
    calendar = [*logged, *(day for gap in gaps if len(gap) <= pause for day in gap)]
    weekdays = [[day in logged for day in calendar if day.weekday() == weekday] for weekday in range(_WEEK)]
    # A weekend that has not come yet is taken to be closed, and a workday to be open.
    is_open = [fmean(own) >= 0.75 if own else weekday not in _WEEKEND for weekday, own in enumerate(weekdays)]
    pause = max(pause, sum(not is_open[weekday] for weekday in _WEEKEND))
    later = days_between(last + timedelta(1), last + timedelta(pause + max_age + 1))
    # Between its usual pauses, a model with fixed days is missed sooner.
    missed = [day for day in later if is_open[day.weekday()]] if len(calendar) >= 2 * _WEEK else []
    return [*missed[max_age:], later[-1]][0]


def allowed_backlog(delay: int | None) -> float:
    return _UNKNOWN_BACKLOG if delay is None else 1.5 * delay + 4
