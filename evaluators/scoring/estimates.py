"""Estimates for a file's unlabelled rows, from its labelled ones or from a reference that has predictions."""

from collections import defaultdict
from contextlib import closing
from copy import deepcopy
from functools import partial
from pathlib import Path

from evaluators.estimates.evidence import REFERENCE_DAY, gather, read_cells
from evaluators.estimates.likeness import unlike_the_rest
from evaluators.estimates.outlook import Calendar, estimate_rows, estimate_windows
from evaluators.estimates.windows import Subject
from evaluators.metrics.kernel import Kernel
from evaluators.metrics.windows import ClassLists, Window
from evaluators.scoring.held_out import with_reference
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import Row, day_number
from evaluators.sql.workbench import columns_of, connect, fetch

_UNTESTED = "It has no interval, since no label shows whether the reference is like these rows."


def estimate_file(kernel: Kernel, name: str) -> tuple[dict[str, list[Row]], str | None]:
    """By group, the rows of averages and of classes. And a finding, if the labelled rows are unlike the rest."""
    scheme, dictionary, day = kernel.scheme, deepcopy(kernel.dictionary), day_number(kernel.day)
    series = {number: own for own, number in dictionary.series.items() if not own.level}
    is_scored, settled = bool(scheme.options.score_role), [day] if kernel.vocabulary.true else []
    cells = read_cells(partial(columns_of, kernel.connection), DUCKDB, DUCKDB.among("series_id", series), is_scored)
    if joined := with_reference(cells, series, dictionary, scheme, Path()):
        cells, settled = joined, [REFERENCE_DAY, *settled]
    evidence, groups = gather(series, *cells, has_bands=is_scored), defaultdict(list)
    subject = Subject(name, scheme, dictionary, kernel.vocabulary.labels | scheme.rules.declared)
    window = Window("day", kernel.day, ClassLists(scheme, kernel.pool).on(kernel.day))
    with closing(connect()) as connection:
        estimate_windows(connection, subject, evidence, Calendar([day], settled), [("day", day)], lambda _: [[window]])
        for row in fetch(connection, f"from ({estimate_rows()}) where f1 is not null"):
            groups[row["segment_value"]].append(row | {"doubt": _UNTESTED if row["f1_lower"] is None else None})
    return groups, unlike_the_rest(evidence, [day], {number: label for label, number in dictionary.classes.items()})
