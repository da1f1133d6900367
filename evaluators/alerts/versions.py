"""Gathering two versions' labelled rows, paired by id where both scored the same ones."""

import logging
from datetime import date

from evaluators.errors import InputError
from evaluators.ingest.label_faults import known_labels
from evaluators.ingest.rows import predictions
from evaluators.metrics.comparison import Cell, VersionComparison, differences
from evaluators.metrics.meanings import meanings
from evaluators.sql.schemas import Row
from evaluators.state.run import Run

logger = logging.getLogger("classwatch")
DEFAULT_DAYS = 28
MOST_RELABELLED_SHARE = 0.01


def stored_cells(run: Run, name: str, versions: tuple[str, str], days: list[date]) -> str:
    """A query for each version's own cells."""
    engine = run.engine
    a, b = (f"case when model_version = {engine.quote(version)} then predicted_label end" for version in versions)
    return (
        f"select true_label, {a} as a, {b} as b, {engine.macros.pooled_cell_sums()} from raw_cells "
        f"where {engine.model_days(name, days)} and segment_name = '*' and {engine.among('model_version', versions)} "
        "and trim(true_label) <> '' group by true_label, model_version, predicted_label"
    )


def compare_labels(
    run: Run, name: str, versions: tuple[str, str], days: list[date], stored: list[Row], may_pair: bool
) -> VersionComparison:
    engine, model, (a, b) = run.engine, run.project.models[name], versions
    cells = [Cell(**row) for row in stored]
    paired = _paired_cells(run, name, a, b, days) if may_pair else []
    # Where most rows can be paired, the rest would only bring back differences in who saw what.
    is_paired = 2 * sum(cell.row_count for cell in paired) >= min(_rows(cells))
    cells = paired if is_paired else cells
    averages, classes = differences(cells, run.scheme(name), known_labels(engine, name))
    decided_by = model.primary if model.primary in {found.name for found in averages} else "macro"
    return VersionComparison(versions, days[0], days[-1], is_paired, _rows(cells), decided_by, averages, classes)


def _rows(cells: list[Cell]) -> tuple[int, int]:
    return sum(c.row_count for c in cells if c.a is not None), sum(c.row_count for c in cells if c.b is not None)


def labeled_days(run: Run, name: str) -> dict[str, dict[date, int]]:
    """Each version's labelled rows, on the days that have any."""
    versions: dict[str, dict[date, int]] = {}
    for row in run.engine.rows(
        "select model_version, day, row_count from row_totals inner join series using (model_name, series_id) "
        f"where {run.engine.of_model(name)} and segment_name = '*' and model_version <> '*'"
    ):
        versions.setdefault(row["model_version"], {}).update({row["day"]: row["row_count"]} if row["row_count"] else {})
    return versions


def shared_days(a: set[date], b: set[date], is_whole: bool = False) -> list[date]:
    """The last days on which both have labels. Versions that never overlapped get their own last days."""
    return sorted(
        day for days in ([a & b] if a & b else [a, b]) for day in sorted(days)[0 if is_whole else -DEFAULT_DAYS :]
    )


def _paired_cells(run: Run, name: str, a: str, b: str, days: list[date]) -> list[Cell]:
    engine = run.engine
    logger.info("Pairing the rows of %s days", len(days))

    def of(version: str, value: str) -> str:
        return f"max(case when model_version = {engine.quote(version)} then {value} end)"

    said, truth = "coalesce(predicted_label, '')", "nullif(trim(true_label), '')"
    try:
        with predictions(run, name, days) as logged:
            rows = f"{logged} as logged where prediction_id is not null and {engine.among('model_version', [a, b])}"
            # Grouping hashes first spares the ids that only one version scored a row of strings each.
            key = engine.macros.row_hash(["day", "prediction_id"])
            shared = f"select {key} from {rows} group by 1 having count(*) > 1"
            found = engine.rows(
                f"select true_label, other_truth, a, b, {engine.macros.cell_sums()} from ("
                f"select coalesce({of(a, truth)}, {of(b, truth)}) as true_label, {of(a, said)} as a, "
                f"coalesce({of(b, truth)}, {of(a, truth)}) as other_truth, {of(b, said)} as b, "
                f"{of(a, 'weight')} as weight, {of(a, 'loss')} as loss from {rows} and {key} in ({shared}) "
                "group by day, prediction_id having count(*) = 2"
                ") as pairs where true_label is not null group by true_label, other_truth, a, b"
            )
    except InputError as error:
        logger.warning("The rows cannot be paired, as the log could not be read. %s", error)
        return []
    return _with_one_truth(run, name, found)


def _with_one_truth(run: Run, name: str, pairs: list[Row]) -> list[Cell]:
    """Against its own truth each version looks the better. A few rows that were labelled twice are left out."""
    truths = [(row["true_label"], row.pop("other_truth")) for row in pairs]
    classes = meanings(run.engine.workbench, {text for both in truths for text in both}, run.scheme(name))
    cells = [Cell(**row) for row in pairs]
    apart = {place for place, (a, b) in enumerate(truths) if classes.get(a) != classes.get(b)}
    rows, all_rows = sum(cells[place].row_count for place in apart), sum(cell.row_count for cell in cells)
    if apart:
        one, other = truths[max(sorted(apart), key=lambda place: cells[place].row_count)]
        told = f"The versions' truths differ on {rows:,} of {all_rows:,} shared rows: '{one}' against '{other}'."
        if rows > MOST_RELABELLED_SHARE * all_rows:
            raise InputError(
                f"{told} If one version merges or renames classes, give both those classes with label_map."
            )
        logger.warning("%s Those rows are left out.", told)
    return [cell for place, cell in enumerate(cells) if place not in apart]
