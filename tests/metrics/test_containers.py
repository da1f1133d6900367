"""The same rows, in every container and type, give scikit-learn's figures."""

from decimal import Decimal
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.metrics import accuracy_score, f1_score, matthews_corrcoef

from evaluators import evaluate

AVERAGES = ["macro", "micro", "weighted"]
ANY = {
    "list": list,
    "tuple": tuple,
    "array": np.array,
    "objects": lambda values: np.array(values, dtype=object),
    "column": lambda values: np.array(values)[:, None],
    "nested column": lambda values: [[value] for value in values],
    "0-d arrays": lambda values: [np.array(value) for value in values],
    "scalars": lambda values: list(np.array(values)),
    "masked": np.ma.array,
    "series": lambda values: pd.Series(values, index=range(len(values), 0, -1)),
    "extension": lambda values: pd.Series(values).convert_dtypes(),
    "arrow-backed": lambda values: pd.Series(values).convert_dtypes(dtype_backend="pyarrow"),
    "pandas array": pd.array,
    "index": pd.Index,
    "categorical": pd.Categorical,
    "category": lambda values: pd.Series(values, dtype="category"),
    "pandas frame": pd.DataFrame,
    "polars": pl.Series,
    "polars frame": lambda values: pl.DataFrame({"x": values}),
    "arrow": pa.array,
    "chunks": lambda values: pa.chunked_array([values[:5], values[5:]]),
    "dictionary": lambda values: pa.array(values).dictionary_encode(),
}
NUMBERS = {
    **{kind: lambda values, kind=kind: np.array(values, kind) for kind in ("i1", "u8", "f2", "f4", "g", ">i4")},
    **{kind: lambda values, kind=kind: pd.Series(values).astype(kind) for kind in ("UInt8", "Float32", "Sparse[int]")},
    "decimal": lambda values: [Decimal(int(value)) for value in values],
    "polars float": lambda values: pl.Series(values).cast(pl.Float32),
    "sparse column": lambda values: sparse.csr_array(np.array(values, int)[:, None]),
    "half": lambda values: pa.array(np.array(values, np.float16)),
}
TEXT = {
    "bytes": lambda values: [value.encode() for value in values],
    "numpy strings": lambda values: np.array(values, np.dtypes.StringDType()),
    "polars categorical": lambda values: pl.Series(values, dtype=pl.Categorical),
    "polars enum": lambda values: pl.Series(values, dtype=pl.Enum(sorted(set(values)))),
    "string view": lambda values: pa.array(values, pa.string_view()),
}
BOOLEANS = {f"{name} of booleans": lambda values, own=own: own([bool(v) for v in values]) for name, own in ANY.items()}
OTHER = {name: ANY[name] for name in ("list", "objects", "series", "index", "categorical", "category", "pandas array")}
KINDS = {
    "numbers": ([0, 1, 2, 7], ANY | NUMBERS),
    "binary": ([0, 1], ANY | NUMBERS | BOOLEANS),
    "text": (["né", "b c", "01", "1"], ANY | TEXT),
    "intervals": (list(pd.cut([0, 50, 100], [-1, 40, 80, 120])), OTHER),
    "periods": (list(pd.period_range("2026-01", periods=3, freq="M")), OTHER),
    "times": (list(pd.date_range("2026-01-01", periods=3)), OTHER | {"numpy": lambda v: np.array(v, "M8[s]")}),
}
MATRICES = {
    **{kind: lambda rows, kind=kind: rows.astype(kind) for kind in ("?", "i8", "f2", "O")},
    "lists": lambda rows: rows.tolist(),
    "tuples of booleans": lambda rows: tuple(map(tuple, rows.astype(bool).tolist())),
    "arrays": list,
    "fortran": np.asfortranarray,
    **{kind.__name__: kind for kind in (sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.lil_matrix)},
    "pandas": pd.DataFrame,
    "pandas extension": lambda rows: pd.DataFrame(rows).astype("Int64"),
    "series of lists": lambda rows: pd.Series(rows.tolist()),
    "polars": lambda rows: pl.DataFrame(rows, orient="row"),
    "polars lists": lambda rows: pl.Series(rows.tolist()),
    "polars arrays": pl.Series,
    "arrow": lambda rows: pa.table({f"column_{place}": own for place, own in enumerate(rows.T)}),
    "arrow lists": lambda rows: pa.array(rows.tolist()),
}


def draw(names, kind, name):
    """A seeded generator, and the container for the other side."""
    random = np.random.default_rng(list(f"{kind} {name}".encode()))
    return random, random.choice(sorted(names))


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in KINDS for name in KINDS[kind][1]])
def test_one_label_a_row(kind, name):
    classes, containers = KINDS[kind]
    random, other = draw(containers, kind, name)
    truth = random.integers(len(classes), size=24)
    said = np.where(random.random(24) < 0.6, truth, random.integers(len(classes), size=24))
    weights = random.integers(1, 4, 24).tolist()
    sides = [
        containers[own]([classes[i] for i in side])
        for own, side in zip(random.permutation([name, other]), (truth, said), strict=True)
    ]
    weigh = (ANY | NUMBERS)[random.choice(sorted((ANY | NUMBERS).keys()))]
    result = evaluate(*sides, sample_weight=weigh(weights))
    expected = [f1_score(truth, said, average=average, sample_weight=weights) for average in AVERAGES]
    expected += [metric(truth, said, sample_weight=weights) for metric in (accuracy_score, matthews_corrcoef)]
    assert [*result.averages.f1[AVERAGES], result.accuracy, result.mcc] == pytest.approx(expected, abs=1e-12), other


@pytest.mark.parametrize(("width", "name"), list(product([2, 4], MATRICES)))
def test_indicator_matrices(width, name):
    random, other = draw(MATRICES, width, name)
    truth, said = (random.random((2, 12, width)) < [0.5, 0.4, 0, 0.7][:width]).astype(int)
    sides = [MATRICES[own](side) for own, side in zip(random.permutation([name, other]), (truth, said), strict=True)]
    result = evaluate(*sides)
    expected = [f1_score(truth, said, average=average, zero_division=0) for average in [*AVERAGES, "samples"]]
    assert list(result.averages.f1[[*AVERAGES, "samples"]]) == pytest.approx(expected, abs=1e-12), other
