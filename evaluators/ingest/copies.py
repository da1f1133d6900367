"""Finding the files that only repeat other files' rows, as a conversion or a compaction under way leaves them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evaluators.ingest.history import extents
from evaluators.ingest.selection import log_rows
from evaluators.sources.log import Log, field_name
from evaluators.sources.parts import PartDay
from evaluators.sources.source import FileSource, modified_at

# A larger day is first tried on a sample of about this many rows, which settles most.
SAMPLE_ROWS = 10_000
# Independent files agree this well less than once in a million times.
BITS_BEYOND_CHANCE = 20
# Some rows of a copy also have twins by chance.
LEAST_ALIKE = 0.9
Rows = dict[str, NDArray[Any]]


def find_copies(log: Log, days: Mapping[date, Sequence[PartDay]]) -> set[tuple[str, date]]:
    """The shares of these days to leave out. Of equals, the file that was written last stays."""
    by_step: dict[int, list[PartDay]] = defaultdict(list)
    for pieces in days.values():
        by_step[1 << (sum(piece.row_count for piece in pieces) // (2 * SAMPLE_ROWS)).bit_length()] += pieces
    copies: set[tuple[str, date]] = set()
    for step, pieces in by_step.items():
        samples = dict(_fetch(log, pieces, step))
        for day in extents(pieces):
            found = _copies(samples.get(day, []))
            # Rows with neither ids nor clock times are sampled all or none.
            if step > 1 and (found or sum(len(set(rows["draw"])) for _, rows in samples.get(day, [])) < 100):
                found = _copies(dict(_fetch(log, days[day], 1))[day])
            copies |= {(part, day) for part in found}
    # A file's few rows on another day need no evidence of their own.
    suspects = {part for part, _ in copies}
    for day, own in days.items():
        if any(piece.part in suspects and (piece.part, day) not in copies for piece in own):
            files = [(part, rows) for part, rows in dict(_fetch(log, own, 1))[day] if (part, day) not in copies]
            copies |= {(part, day) for part in _copies(files, suspects)}
    return copies


def _fetch(log: Log, pieces: Sequence[PartDay], step: int) -> Iterator[tuple[date, list[tuple[str, Rows]]]]:
    """Each day's files, oldest first, with hashes of their rows in order. A conversion changes none of these."""
    assert isinstance(log.source, FileSource)
    reader = log.source.reader
    segments = [f"concat({field_name('segment', name)})" for name in log.model.segments]
    said, truth = (f"hash(lower(trim(concat({side}))))" for side in ("predicted_label", "true_label"))
    columns = (
        "part, day, epoch_ms(predicted_at) as time, hash(epoch_ms(predicted_at), prediction_id) as draw, "
        f"prediction_id is not null as has_id, hash({', '.join(['model_version', *segments])}) as slice, "
        f"{said} as said, {truth} as truth"
    )
    found: dict[str, Any] = reader.connection.execute(
        f"select (day - date '2000-01-01') * {len(reader.files)}::bigint + part as piece, "
        "time, draw, has_id, said, truth, "
        "hash(draw, slice, said) as prediction, hash(draw, slice, said, truth) as labeled "
        f"from ({log_rows(log, extents(pieces), columns)}) where draw % {step} = 0"
    ).fetchnumpy()
    order = np.argsort(found["piece"], kind="stable")
    numbers, starts = np.unique(found["piece"][order], return_index=True)
    places = dict(zip(numbers.tolist(), np.split(order, starts[1:]), strict=False))
    by_day = defaultdict(list)
    for piece in sorted(pieces, key=lambda piece: (modified_at(piece.signature), piece.part)):
        assert piece.day
        number = (piece.day - date(2000, 1, 1)).days * len(reader.files) + reader.numbers[piece.part]
        if number in places:
            by_day[piece.day].append((piece.part, {name: found[name][places[number]] for name in found}))
    yield from by_day.items()


def _copies(files: list[tuple[str, Rows]], suspects: Collection[str] = ()) -> set[str]:
    """True labels add to the evidence, but a later copy may have more of them."""
    kept = dict(files)
    for key in ("labeled", "prediction") if len(files) > 1 else ():
        values, totals = np.unique(np.concatenate([rows[key] for rows in kept.values()]), return_counts=True)
        for part, rows in list(kept.items()):
            own, firsts, counts = np.unique(rows[key], return_index=True, return_counts=True)
            places = np.searchsorted(values, own)
            elsewhere = totals[places] - counts
            if (elsewhere < counts).any():
                continue
            # In a dense log every row has twins elsewhere. Only in a copy does each have the same number.
            is_alike = elsewhere == counts * round(float(np.median(elsewhere / counts)))
            is_twin = any(np.array_equal(rows[key], other[key]) for other in kept.values() if other is not rows)
            labels = rows["said"] + 3 * rows["truth"] if key == "labeled" else rows["said"]
            bits = _bits(rows["time"], labels, firsts[is_alike], counts[is_alike], is_twin)
            is_beyond_chance = is_alike.mean() >= LEAST_ALIKE and bits >= BITS_BEYOND_CHANCE
            if is_beyond_chance or rows["has_id"].all() or part in suspects:
                totals[places] -= counts
                del kept[part]
    return {part for part, _ in files} - kept.keys()


def _bits(
    times: NDArray[Any], labels: NDArray[Any], firsts: NDArray[Any], counts: NDArray[Any], is_twin: bool
) -> float:
    """How unlikely the agreement is. A regular schedule and the usual label are no evidence: files share those."""
    uneven_gaps = len(np.unique(np.diff(np.unique(times[firsts]))))
    names, sizes = np.unique(labels, return_counts=True)
    is_unusual = labels[firsts] != names[sizes.argmax()]
    # No Poisson count hits a given c with a chance above 1 / sqrt(2 pi c).
    equal_counts = np.log2(2 * np.pi * counts[is_unusual]).sum() / 2
    equal_order = np.count_nonzero(labels[1:] != labels[:-1]) if is_twin else 0
    return float(5 * max(uneven_gaps - 1, 0) + equal_counts + equal_order)
