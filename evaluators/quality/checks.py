"""What each check measures on each day, and what it says when that is out of bounds."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np

from evaluators.config.alerts import CheckSettings, Severity
from evaluators.errors import listing
from evaluators.labels.reference import reference_on
from evaluators.metrics.scheme import Scheme
from evaluators.sql.schemas import Row
from evaluators.stats.class_days import ClassDays, Kind
from evaluators.stats.significance import Floats, chance_of_absence, divide

HISTORY_DAYS = 28
MAX_P_VALUE = 0.001
MAX_NULL_PREDICTIONS = 0.01
LABELS_NAMED = 20
# Fewer labelled rows say nothing of which classes are live.
MIN_ROWS = 20


@dataclass(frozen=True)
class Check:
    """It passes on the days when its value is at most `limit`. Days with no value are not checked."""

    name: str
    measure: str
    values: Mapping[date, float]
    limit: float
    complaint: Callable[[date], str]
    severity: Severity = "warning"


def finding(name: str, measure: str, day: date, text: str | None, severity: Severity = "warning") -> Check:
    """A standing fact about the model, filed under one day."""
    return Check(name, measure, {day: float(bool(text))}, 0, lambda _: str(text), severity)


def volume_checks(
    volumes: list[Row], days: list[date], today: date, settings: CheckSettings, is_audited: bool
) -> Iterator[Check]:
    """`volumes` are the model's rows of fct_volume. An audit's coverage is watched by `labels_stopped` alone."""
    by_day = {row["day"]: row for row in volumes}
    dated = {day: row for day, row in by_day.items() if day}
    held = {day: float(row["status"] == "quarantined") for day, row in dated.items()}
    yield Check("quarantine", "days held back", held, 0, lambda day: dated[day]["note"], "critical")
    rejected = {day: row["rows_rejected"] for day, row in dated.items() if not held[day]}
    yield Check(
        "rejected_rows",
        "rejected rows",
        rejected,
        0,
        lambda day: f"{rejected[day]:,} rows were rejected; the warehouse's rejected_rows says why.",
    )
    repeated = {day: row["rows_duplicate"] for day, row in dated.items() if not held[day]}
    yield Check(
        "repeated_rows",
        "rows that repeat an id",
        repeated,
        0,
        lambda day: f"{repeated[day]:,} of {dated[day]['rows_read']:,} rows repeat an id, and only the latest counts.",
    )
    yield finding("unusable_times", "rows with no usable time", days[-1], by_day.get(None, {}).get("note"))

    sizes = np.array([dated[day]["rows_read"] if day in dated else 0 for day in days], dtype=float)
    usual = {day: _usual_volume(sizes, place) for place, day in enumerate(days) if place >= 3 and day < today}
    # The added rows keep the ups and downs of a very small log from counting as odd.
    ratios = {day: (sizes[(day - days[0]).days] + 10) / (size + 10) for day, size in usual.items()}
    yield Check(
        "volume",
        "times more or fewer rows than usual",
        {day: max(r, 1 / r) for day, r in ratios.items()},
        settings.max_volume_ratio,
        lambda day: f"{sizes[(day - days[0]).days]:,.0f} rows, where about {usual[day]:,.0f} are usual.",
    )
    # An immature day is meant to lack labels.
    judged = {day: row for day, row in dated.items() if row["label_coverage"] is not None and not row["is_provisional"]}
    gaps = {day: 1 - row["label_coverage"] for day, row in judged.items() if not is_audited}
    yield Check(
        "label_coverage",
        "share of rows without a label",
        gaps,
        1 - settings.min_label_coverage + 1e-12,
        lambda day: f"{1 - gaps[day]:.0%} of the day's rows have a true label, so its scores are provisional.",
    )


def _usual_volume(sizes: Floats, place: int) -> float:
    """The same weekday where there are three to go by, and otherwise the recent days."""
    recent = sizes[max(0, place - HISTORY_DAYS) : place]
    weekdays = recent[::-1][6::7]
    return float(np.median(weekdays if len(weekdays) >= 3 else recent))


def freshness(last: date, overdue: date, through: date) -> Check:
    age = max((through - last).days, 0)
    return Check(
        "freshness",
        "days since the last row",
        {last: age},
        (overdue - last).days - 1,
        lambda day: f"The last rows are from {day}, {age} days before {through}.",
    )


def label_checks(history: ClassDays, scheme: Scheme, vanished: Mapping[int, list[str]]) -> Iterator[Check]:
    """`vanished` are the classes that the alert rule finds absent, by the place of the day."""
    days, counts, labels = history.days, history.counts, np.array(history.labels, dtype=object)
    filled = [place for place in range(len(days)) if history.labeled_rows[place] + history.unlabeled_rows[place]]
    if not scheme.options.is_multilabel:
        predicted = (counts["predicted_rows"] + counts["unlabeled_rows"]).sum(axis=1, dtype=np.float64)
        share = 1 - divide(predicted, history.labeled_rows + history.unlabeled_rows)
        nulls = {days[place]: float(share[place]) for place in filled}
        yield Check(
            "null_predictions",
            "share of rows without a prediction",
            nulls,
            MAX_NULL_PREDICTIONS,
            lambda day: f"{nulls[day]:.1%} of the day's rows have no prediction. Labelled ones count as misses.",
        )
    if scheme.references:
        unknown = {}
        for place in filled:
            known = _reference_counts(scheme, days[place], "true")
            present = np.flatnonzero(history.seen[place])
            by_size = present[np.argsort(-history.seen[place][present], kind="stable")]
            unknown[days[place]] = [label for label in labels[by_size] if label not in known]
        yield _label_check("unknown_labels", "labels outside the reference", unknown, "Not in the reference")
    absent = {
        days[place]: sorted({*vanished.get(place, ()), *_never_live(history, scheme, place)})
        for place in filled
        if history.labeled_rows[place]
    }
    yield _label_check(
        "vanished_labels", "expected labels that are absent", absent, "Expected, but absent from the true labels"
    )


def _label_check(name: str, measure: str, found: dict[date, list[str]], words: str) -> Check:
    sizes = {day: len(labels) for day, labels in found.items()}
    return Check(name, measure, sizes, 0, lambda day: f"{words} ({sizes[day]}): {listing(found[day], LABELS_NAMED)}.")


def _reference_counts(scheme: Scheme, day: date, side: str) -> dict[str, float]:
    reference = reference_on(day, scheme.references)
    return reference.shares[side] if reference else {}


def _never_live(history: ClassDays, scheme: Scheme, place: int) -> list[str]:
    """The reference's classes that four weeks of true labels lack, where that is beyond chance."""
    if not scheme.references:
        return []
    rows = history.counts["true_rows"][max(0, place - HISTORY_DAYS + 1) : place + 1].sum(axis=0, dtype=np.float64)
    present = {history.labels[column] for column in np.flatnonzero(rows)}
    absent = {k: v for k, v in _reference_counts(scheme, history.days[place], "true").items() if k not in present}
    chance = chance_of_absence(np.array(max(absent.values(), default=0)), rows.sum())
    return list(absent) if rows.sum() >= MIN_ROWS and chance * len(absent) < MAX_P_VALUE else []


def distribution_checks(
    history: ClassDays, scheme: Scheme, drift: list[Row], settings: CheckSettings
) -> Iterator[Check]:
    """`drift` are the pooled day rows of fct_distribution_drift."""
    sides: dict[str, Kind] = {"class_distribution": "true", "predicted_distribution": "predicted"}
    for name, side in sides.items():
        rows = {row["period_end"]: row for row in drift if row["side"] == side}
        distances = {day: row["js_distance"] * (row["p_value"] < MAX_P_VALUE) for day, row in rows.items()}

        def complaint(day: date, side: Kind = side, rows: dict[date, Row] = rows) -> str:
            weights = history.tally(side, [(day - history.days[0]).days], history.pooled)[0, 0]
            live = dict(zip(history.labels, weights / weights.sum(), strict=True))
            expected = _reference_counts(scheme, day, side)
            label = max(sorted(live | expected), key=lambda k: round(abs(live.get(k, 0) - expected.get(k, 0)), 6))
            return (
                f"The {side} labels differ from the reference (Jensen-Shannon distance "
                f"{rows[day]['js_distance']:.2f}), "
                f"most in '{label}': {live.get(label, 0):.1%} live against {expected.get(label, 0):.1%}."
            )

        yield Check(name, "significant Jensen-Shannon distance", distances, settings.max_js_distance, complaint)
