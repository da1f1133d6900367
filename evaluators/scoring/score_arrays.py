"""Scores as Python holds them: one for each row, or a matrix with a column for each class."""

import re
from collections.abc import Sequence
from os.path import commonprefix
from typing import Any

import numpy as np

from evaluators.errors import InputError
from evaluators.labels.rules import normalise
from evaluators.labels.spellings import same_class
from evaluators.scoring.arrays import Array, as_frame, is_list
from evaluators.sources.scores import in_order

PREFIX = "probability of "


def score_matrix(values: Any, labels: Sequence[object] | None, sides: Sequence[Array]) -> dict[str, Any] | None:
    """Its columns, named PREFIX and then their class. None if it is no matrix. `sides` are the rows' labels."""
    frame = as_frame(values)
    is_nested = isinstance(values, list | tuple) and values and isinstance(values[0], list | tuple | np.ndarray)
    if frame is None and not is_nested and len(getattr(values, "shape", ())) != 2:
        return None
    try:
        matrix = np.asarray(values if frame is None else frame.to_numpy(), dtype=float)
    except ValueError, TypeError:
        raise InputError("y_score must be numbers, with the same count in every row.") from None
    if matrix.ndim != 2 or matrix.shape[1] == 1:
        return None
    width, present = matrix.shape[1], _present(sides)
    headings = [] if frame is None else [str(name) for name in frame.columns]
    if headings and headings != [str(place) for place in range(width)]:
        shared = re.sub(r"[^\W_]*$", "", commonprefix(headings))  # noqa: RUF071
        is_plain = any(same_class(name, present) for name in headings)
        names = headings if is_plain else [name.removeprefix(shared) for name in headings]
    elif labels is not None:
        names = [str(label) for label in labels]
    elif len(present) == width:  # the order of predict_proba
        names = in_order(present)
    else:
        names = [str(place) for place in range(width)]
    if len(names) != width:
        raise InputError(f"There are {len(names)} labels for the {width} columns of y_score.")
    return {PREFIX + name: np.ascontiguousarray(matrix[:, place]) for place, name in enumerate(names)}


def _present(sides: Sequence[Array]) -> set[str]:
    import pyarrow.compute as pc

    members = (pc.list_flatten(side) if is_list(side.type) else side for side in sides)
    found = (value for own in members for value in pc.unique(own).to_pylist() if value is not None and value == value)
    return {normalise(str(value).lower() if isinstance(value, bool) else str(value)) for value in found} - {""}
