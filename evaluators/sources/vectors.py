"""Feature vectors, from one column that holds a list or from several that hold numbers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
from numpy.typing import NDArray

from evaluators.config.project import Model
from evaluators.errors import InputError, listing
from evaluators.sources.side_files import open_reference, reference_label
from evaluators.sources.table import Table

_PUNCTUATION = str.maketrans(dict.fromkeys('[](){},;|"', " "))
_DECIMAL_COMMA = re.compile(r"\s*[-+]?\d+,\d+([eE][-+]?\d+)?\s*")


@dataclass(frozen=True)
class Parsed:
    vectors: NDArray[np.float64]
    places: list[int]  # of the rows that gave one
    problem: str | None


def parse_vectors(rows: Sequence[Sequence[str | None]], columns: list[str], width: int | None = None) -> Parsed:
    """The vectors of `width` numbers, or else of the commonest length, and what is wrong with the other rows."""
    parsed = [_vector(cells) for cells in rows]
    lengths = Counter(len(vector) for vector in parsed if vector is not None and len(vector))
    width = width or max(lengths, key=lambda length: (lengths[length], length), default=0)
    places = [place for place, vector in enumerate(parsed) if vector is not None and len(vector) == width > 0]
    blank = [name for place, name in enumerate(columns) if not any((cells[place] or "").strip() for cells in rows)]
    faults = {
        f"lack {listing(blank) or 'a feature'}": sum(vector is not None and not len(vector) for vector in parsed),
        "hold something other than finite numbers": sum(vector is None for vector in parsed),
        **{f"have {length} numbers, not {width}": n for length, n in sorted(lengths.items()) if length != width},
    }
    told = [f"{count:,} {fault}" for fault, count in faults.items() if count][:4]
    problem = f"of {len(rows):,} sampled rows, {' and '.join(told)}" if told else None
    return Parsed(np.array([parsed[place] for place in places]), places, problem)


def _vector(cells: Sequence[str | None]) -> NDArray[np.float64] | None:
    """Empty where a cell is, and None where one cannot be read."""
    numbers: list[str] = []
    for cell in cells:
        text = cell or ""
        if len(cells) > 1 and _DECIMAL_COMMA.fullmatch(text):
            text = text.replace(",", ".")
        own = {"true": ["1"], "false": ["0"]}.get(text.lower()) or text.translate(_PUNCTUATION).split()
        if not own:
            return np.empty(0)
        numbers += own
    try:
        vector = np.array(numbers, dtype=float)
    except ValueError:
        return None
    return vector if (np.abs(vector) < 1e150).all() else None


def reference_sample(
    connection: duckdb.DuckDBPyConnection, path: Path, model: Model, root: Path
) -> tuple[list[str], Parsed]:
    """Seeded rows of a reference, with their labels as written.

    Classes get about equal room, so that a rare one is not later taken for a new one.
    """
    found = []
    with open_reference(connection, path, model, root) as tables:
        for table in tables:
            found += connection.execute(_sample(table, model)).fetchall()
    found = sorted(found, key=lambda row: row[0])[: model.discovery.sample_rows]
    parsed = parse_vectors([row[2:] for row in found], model.features)
    if not parsed.places:
        raise InputError(f"{path} has no usable features: {parsed.problem}.")
    return [found[place][1] for place in parsed.places], parsed


def _sample(table: Table, model: Model) -> str:
    """Rows are chosen by their number first, so that only the chosen ones' vectors are turned into text."""
    truth = table.text(reference_label(table, model))
    cells = ", ".join(table.text(table.require(name)) for name in model.features)
    numbered = f"(select *, row_number() over () as _place from {table.sql})"
    draw = f"cast(md5_number_lower(cast(_place as varchar)) as double) * count(*) over (partition by {truth})"
    return (
        f"select _draw, {truth}, {cells} from {numbered} inner join (select _place, {draw} as _draw from {numbered} "
        f"where trim({truth}) <> '' order by _draw limit {model.discovery.sample_rows}) using (_place)"
    )
