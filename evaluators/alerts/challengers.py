"""Each night, the newest versions against the oldest that is still in wide use."""

import logging
from collections.abc import Iterator
from datetime import timedelta

from evaluators.alerts.versions import DEFAULT_DAYS, compare_labels, labeled_days, shared_days, stored_cells
from evaluators.errors import InputError
from evaluators.metrics.comparison import VersionComparison
from evaluators.sql.schemas import Row
from evaluators.state.run import Run

logger = logging.getLogger("classwatch")
MOST_CHALLENGERS = 3
# Pairing reads the log again, so a night does it only for a shadow version, and up to so many rows.
MOST_PAIRED_ROWS = 2_000_000
# More would add seconds to every night.
MOST_CELLS = 50_000


def record_comparisons(run: Run, name: str) -> None:
    shadows, versions = run.project.models[name].shadow_versions, labeled_days(run, name)
    since = max((day for days in versions.values() for day in days), default=run.today) - timedelta(DEFAULT_DAYS)
    sizes = {version: sum(n for day, n in days.items() if day > since) for version, days in sorted(versions.items())}
    oldest_first = sorted(filter(sizes.get, sizes), key=lambda version: min(versions[version]))
    champion, rows = _champion(oldest_first, sizes, shadows), list[Row]()
    for version in [own for own in reversed(oldest_first) if own != champion][:MOST_CHALLENGERS]:
        days = shared_days(set(versions[champion]), set(versions[version]))
        stored = run.engine.rows(f"{stored_cells(run, name, (champion, version), days)} limit {MOST_CELLS + 1}")
        if len(stored) > MOST_CELLS:
            continue
        may_pair = version in shadows and sizes[champion] + sizes[version] <= MOST_PAIRED_ROWS
        try:
            found = compare_labels(run, name, (champion, version), days, stored, may_pair)
        except InputError as error:
            logger.warning("%s: '%s' cannot be compared with '%s'. %s", name, version, champion, error)
            continue
        about: Row = {"model_name": name, "model_version": version, "champion": champion, "is_paired": found.is_paired}
        about |= {"first_day": days[0], "last_day": days[-1], "average": found.decided_by}
        about["shares_days"] = bool(versions[champion].keys() & versions[version].keys())
        rows += [about | own for own in _verdicts(found)]
    run.engine.write("fct_version_comparisons", run.engine.of_model(name), rows)


def _champion(oldest_first: list[str], sizes: dict[str, int], shadows: list[str]) -> str:
    """The oldest live version that has at least half the busiest one's rows."""
    live = [version for version in oldest_first if version not in shadows] or oldest_first
    busiest = max((sizes[version] for version in live), default=0)
    return next((version for version in live if 2 * sizes[version] >= busiest), "")


def _verdicts(found: VersionComparison) -> Iterator[Row]:
    """On the average that decides, and on each class that differs."""
    (lead,) = (own for own in found.averages if own.name == found.decided_by)
    for label, own in [("*", lead), *((own.name, own) for own in found.classes if own.verdict != "cannot tell")]:
        yield {
            "label": label,
            "champion_f1": own.a,
            "f1": own.b,
            "difference": own.difference,
            "difference_lower": own.lower,
            "difference_upper": own.upper,
            "verdict": own.verdict,
        }
