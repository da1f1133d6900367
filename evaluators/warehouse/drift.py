"""Filling fct_distribution_drift for the windows that were just scored."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np
import pyarrow as pa

from evaluators.labels.reference import Reference, reference_on
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import SLICE_KEY
from evaluators.stats.drift import drift
from evaluators.warehouse.engines.base import Engine

# Slices are compared in blocks of at most this many shares.
BLOCK = 2_000_000


def measure_drift(engine: Engine, name: str, references: Sequence[Reference], days: list[date]) -> None:
    served = defaultdict(list)
    for day in days:
        served[references.index(reference_on(day, references))].append(day)
    blocks = [
        block
        for position, own_days in served.items()
        for side in ("true", "predicted")
        for block in _drift(engine, engine.model_days(name, own_days, "period_end"), side, references[position])
    ]
    if blocks:
        engine.workbench.register("new_drift", pa.concat_tables(blocks))
        rows = engine.from_workbench("select * from new_drift")
        engine.replace("fct_distribution_drift", "false", f"select * from {rows} as measured")
        engine.workbench.unregister("new_drift")


def _drift(engine: Engine, where: str, side: str, reference: Reference) -> Iterator[pa.Table]:
    shares = reference.shares[side]
    key = ", ".join([*SLICE_KEY, "side"])
    rows = engine.to_workbench(
        f"select {key}, label, live_share, effective_rows from fct_class_distribution where {where} and side = '{side}'"
    )
    known = ", ".join(f"({DUCKDB.quote(label)}, {place})" for place, label in enumerate(shares))
    # A class outside the reference takes a further column, numbered within its own slice.
    slices = engine.workbench.sql(
        f"select {key}, max(effective_rows) as size, "
        "list(place) filter (place is not null) as places, list(live_share) filter (place is not null) as known, "
        "coalesce(list(live_share order by label) filter (place is null), []) as unknown "
        f"from {rows} left join (values {known}) as listed (label, place) using (label) group by all"
    ).to_arrow_table()
    width = len(shares) + max(map(len, slices["unknown"]), default=0)
    expected = np.pad(np.array(list(shares.values())), (0, width - len(shares)))
    for block in slices.to_batches(max(1, BLOCK // width)):
        live = np.zeros((len(block), width))
        owners = block["places"].value_parent_indices().to_numpy()
        live[owners, block["places"].flatten().to_numpy()] = block["known"].flatten().to_numpy()
        owners = block["unknown"].value_parent_indices().to_numpy()
        places = np.arange(len(owners)) - np.searchsorted(owners, owners)
        live[owners, len(shares) + places] = block["unknown"].flatten().to_numpy()
        measured = drift(live, block["size"].to_numpy(), expected, sum(reference.counts(side).values()))
        yield pa.table({column: block[column] for column in [*SLICE_KEY, "side"]} | measured)
