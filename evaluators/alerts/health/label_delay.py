"""Learning how long a model's labels take, from what each run finds that the one before did not."""

import json
from collections import Counter
from datetime import date, timedelta

import numpy as np

from evaluators.alerts.health.rhythm import seen_twice
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run
from evaluators.stats.class_days import ClassDays
from evaluators.warehouse.engines.base import ledger_table

_MEMO = "label arrivals"
# Long enough for two quarterly deliveries, and for a label that takes half a year.
_REMEMBERED = timedelta(200)
_DELIVERIES_KEPT = 100
# Fewer new labels than this share of a day's are corrections, and no delivery.
_DELIVERY = 0.1


def label_delay(run: Run, name: str) -> int | None:
    """In days, or None until something has shown it."""
    model = run.project.models[name]
    if model.checks.label_delay_days is not None:
        return model.checks.label_delay_days
    if model.unlabeled:
        return model.unlabeled.after_days
    waits = [wait for _, wait in json.loads(Memos(run.engine, name).get(_MEMO) or "{}").get("waits", [])]
    return seen_twice(waits) if waits else None


def note_arrivals(run: Run, name: str, history: ClassDays) -> None:
    memos, last = Memos(run.engine, name), history.days[-1]
    known = json.loads(memos.get(_MEMO) or "{}")
    rows = {
        str(day): sizes
        for day, *sizes in zip(
            history.days, history.labeled_rows.tolist(), history.unlabeled_rows.tolist(), strict=True
        )
        if day > last - _REMEMBERED
    }
    if known:
        arrived = _new_labels(rows, known["rows"], date.fromisoformat(known["last"]))
    else:
        arrived = _stated_waits(run, name, last) if run.project.models[name].labels else Counter()
    waits = [[day, wait] for day, wait in known.get("waits", []) if date.fromisoformat(day) > last - _REMEMBERED]
    if (daily := [labeled for labeled, _ in rows.values() if labeled]) and arrived.total() >= _DELIVERY * np.median(
        daily
    ):
        waits.append([str(last), _longest_wait(arrived)])
    memos.set(_MEMO, json.dumps({"last": str(last), "rows": rows, "waits": waits[-_DELIVERIES_KEPT:]}))


def _longest_wait(arrived: Counter[int]) -> int:
    """The days within which 95% of these labels came."""
    return int(np.quantile(list(arrived), 0.95, weights=list(arrived.values()), method="inverted_cdf"))


def _new_labels(rows: dict[str, list[float]], earlier: dict[str, list[float]], then: date) -> Counter[int]:
    """By the days that they are known to have taken: those of a day up to `then` had not come by the run before."""
    arrived = Counter[int]()
    for day, (labeled, _) in rows.items():
        was_labeled, was_waiting = earlier.get(day, (0, 0))
        wait = max((then - date.fromisoformat(day)).days + 1, 0)
        # Old rows that come with their labels, as in a backfill, were never waited for.
        arrived[wait] += round(max(min(labeled - was_labeled, was_waiting) if wait else labeled, 0))
    return arrived


def _stated_waits(run: Run, name: str, last: date) -> Counter[int]:
    """On a first run, a labels source's `labeled_at` is all that there is to go by."""
    engine, waits = run.engine, Counter[int]()
    if Marks(engine, name, "ledger").days:
        for row in engine.rows(
            "select day, labeled_on, count(*) as size from (select prediction_id, predicted_on, "
            f"cast(labeled_at as date) as labeled_on from late_labels where {engine.of_model(name)} and labeled_at >= "
            f"{engine.literal(last - _REMEMBERED)}) as labels inner join {ledger_table(name)} as logged "
            "on labels.prediction_id = logged.prediction_id where coalesce(predicted_on, day) = day "
            "and labeled_on >= day group by day, labeled_on"
        ):
            waits[(row["labeled_on"] - row["day"]).days] += row["size"]
    return waits
