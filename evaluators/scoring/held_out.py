"""A reference that has predictions, as a labelled day before all others."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from evaluators.errors import InputError
from evaluators.estimates.evidence import NONE, REFERENCE_DAY, Columns, read_cells
from evaluators.labels.ids import ALL, Dictionary, Series
from evaluators.metrics.scheme import Scheme
from evaluators.scoring.counting import count_cells, kernel_of
from evaluators.scoring.probabilities import score_probabilities
from evaluators.sources.side_files import held_out, open_reference
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.workbench import columns_of, connect


def with_reference(
    cells: list[Columns], series: Mapping[int, Series], dictionary: Dictionary, scheme: Scheme, root: Path
) -> list[Columns] | None:
    """It speaks for each version. None if the first reference lacks the predictions or the scores that the log has."""
    options, connection = scheme.options, connect()
    if not (options.dated_references and scheme.references[0].predicted):
        return None
    try:
        with open_reference(connection, options.dated_references[0].file, options, root) as tables:
            tables, options = held_out(tables, options)
            names = count_cells(connection, tables, options, None)
        plain = replace(options, class_set="observed", class_weights={})
        kernel = kernel_of(connection, "reference", Scheme(plain, merges=scheme.merges), None)[0]
        kernel.build("kernel_matrices")
        if options.score_role:
            score_probabilities(kernel, "reference", names, None)
    except InputError:
        return None
    labels = [scheme.class_of(label, dictionary.classes) for label in kernel.dictionary.classes]
    ids = np.array([*map(dictionary.class_id, labels), NONE])
    found = read_cells(lambda sql: columns_of(connection, sql), DUCKDB, "true", bool(options.score_role))
    # Its weights are counts, or else say what the rows are worth.
    found[0]["labeled_squared"], found[1]["row_count"] = found[0]["labeled"], found[1]["weight"]
    whole = [number for number, own in series.items() if own.segment_name == ALL]
    joined = []
    for live, own in zip(cells, found, strict=True):
        own |= {side: ids[own[side]] for side in ("truth", "predicted") if side in own}
        own["day_number"] = np.full_like(own["day_number"], REFERENCE_DAY)
        copies = [own | {"series_id": np.full_like(own["series_id"], number)} for number in whole]
        joined.append({name: np.concatenate([part[name] for part in (live, *copies)]) for name in live})
    return joined
