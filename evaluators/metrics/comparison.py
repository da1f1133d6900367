"""Two versions' scores, and whether their difference is more than noise.

The kernel gives each version's scores and their slopes. A row's influence on the difference is its
influence on B less that on A, so rows that both versions scored cancel most of their noise.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtri

from evaluators.labels.rules import Vocabulary
from evaluators.metrics.kernel import Kernel
from evaluators.metrics.relabel import Slicing
from evaluators.metrics.scheme import Scheme
from evaluators.sql.schemas import raw_cells_schema
from evaluators.sql.workbench import connect, fetch, put
from evaluators.stats.significance import Floats, divide

Verdict = Literal["better", "worse", "cannot tell"]
AVERAGES = ("macro", "micro", "weighted", "business")
SIDES = ("a", "b")
ERROR_RATE = 0.05


class Cell(NamedTuple):
    """Labelled rows, as written. A prediction is None where that version did not score them."""

    true_label: str
    a: str | None
    b: str | None
    row_count: int
    weight: float
    weight_squared: float
    loss: float | None


@dataclass(frozen=True)
class Difference:
    name: str
    a: float | None
    b: float | None
    difference: float | None
    lower: float | None
    upper: float | None
    verdict: Verdict


@dataclass(frozen=True)
class VersionComparison:
    versions: tuple[str, str]
    first_day: date | None
    last_day: date | None
    is_paired: bool
    rows: tuple[int, int]
    decided_by: str
    averages: list[Difference]
    classes: list[Difference]
    # Where the model has a score for its classes.
    roc_auc: Difference | None = None

    @property
    def verdict(self) -> Verdict:
        return next(average.verdict for average in self.averages if average.name == self.decided_by)

    @property
    def is_regression(self) -> bool:
        return "worse" in (self.verdict, *(own.verdict for own in [*self.classes, self.roc_auc] if own))

    def to_dict(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "is_regression": self.is_regression} | asdict(self)


def differences(
    cells: Sequence[Cell], scheme: Scheme, known: Vocabulary | None
) -> tuple[list[Difference], list[Difference]]:
    """B less A, for the averages and for each class. The classes' intervals hold all at once."""
    today, cells = date.today(), sorted(cells, key=str)  # an engine's order would reach the last digit
    raw = [
        {
            **cell._asdict(),
            "day": today,
            "model_version": side,
            "segment_name": "*",
            "segment_value": "*",
            "predicted_label": said,
        }
        for cell in cells
        for side, said in zip(SIDES, (cell.a, cell.b), strict=True)
        if said is not None
    ]
    with closing(connect()) as connection:
        put(connection, raw_cells_schema(), raw)
        kernel = Kernel(connection, "written_cells", scheme, Slicing("compared", True, SIDES), today, known)
        scheme = kernel.scheme
        averages = {(row["average"], row["model_version"]): row["f1"] for row in kernel.rows("fct_metric_averages")}
        classes = fetch(
            connection,
            "select model_version, label, f1, 2 * tp + fp + fn as size, slopes.* from kernel_class_metrics "
            "inner join kernel_matrices using (matrix_id) inner join classes using (class_id) "
            "inner join kernel_slopes as slopes using (matrix_id, class_id) where level = 0 and is_observed",
        )
        is_multilabel = scheme.options.is_multilabel
        sets = dict(connection.execute("select text, labels from label_sets").fetchall()) if is_multilabel else None
    labels = sorted({row["label"] for row in classes})
    outcomes = _outcomes(cells, labels, scheme, sets)
    squares = np.array([cell.weight_squared for cell in cells])
    one_row = squares.sum() / sum(cell.row_count for cell in cells)

    def column(side: str, name: str) -> Floats:
        values = {row["label"]: row[name] for row in classes if row["model_version"] == side}
        return np.array([values.get(label) for label in labels], dtype=float)

    def influence(slopes: dict[str, list[Floats]]) -> csr_array:
        a, b = (sum(o * np.nan_to_num(s) for o, s in zip(outcomes[side], slopes[side], strict=True)) for side in SIDES)
        return csr_array(b - a)

    by_average = []
    for name in (name for name in AVERAGES if (name, "a") in averages and (name, "b") in averages):
        slopes = {side: [column(side, f"{name}_per_{count}") for count in ("tp", "fp", "fn")] for side in SIDES}
        variance = squares @ influence(slopes).sum(axis=1) ** 2 + one_row * _unseen(slopes).sum() / 2
        by_average.append(difference(name, averages[name, "a"], averages[name, "b"], variance, 1))

    scores, sizes = ({side: column(side, name) for side in SIDES} for name in ("f1", "size"))
    slopes = {s: [divide(2 * (1 - scores[s]), sizes[s]), *[divide(-scores[s], sizes[s])] * 2] for s in SIDES}
    variances = squares @ influence(slopes).power(2) + one_row * _unseen(slopes)
    by_class = [
        difference(label, scores["a"][place], scores["b"][place], variances[place], len(labels))
        for place, label in enumerate(labels)
    ]
    if scheme.options.positive and (positive := scheme.class_of(scheme.options.positive, labels)) in labels:
        place = labels.index(positive)
        by_average.insert(0, difference("binary", scores["a"][place], scores["b"][place], variances[place], 1))
    return by_average, sorted(by_class, key=lambda found: (found.upper is None, found.upper, found.name))


def _unseen(slopes: dict[str, list[Floats]]) -> Floats:
    """The variance of one more disagreement each way, so that a handful of rows proves nothing."""
    return np.asarray(sum(np.nan_to_num(per_tp - per_fn) ** 2 for per_tp, _, per_fn in slopes.values()))


def _outcomes(
    cells: Sequence[Cell], labels: list[str], scheme: Scheme, sets: dict[str, list[str]] | None
) -> dict[str, list[csr_array]]:
    """For each version, which classes a cell is a hit, a false positive and a miss for."""
    places = {label: place for place, label in enumerate(labels)}

    def members(texts: list[str | None]) -> csr_array:
        def pairs() -> Iterator[tuple[int, int]]:
            for row, text in enumerate(texts):
                written = [text] if sets is None else sets.get(text or "", [])
                for label in {scheme.rules.resolve(one or "") for one in written} & places.keys():
                    yield row, places[str(label)]

        rows, columns = np.array(list(pairs()), dtype=np.int64).reshape(-1, 2).T
        return csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(texts), len(labels)))

    truth = members([cell.true_label for cell in cells])
    is_labeled = truth.sum(axis=1) > 0 if sets is None else np.array([cell.true_label in sets for cell in cells])
    outcomes = {}
    for side in SIDES:
        said = [getattr(cell, side) for cell in cells]
        counts = (is_labeled & np.array([text is not None for text in said]))[:, None]
        own_truth, predicted = truth * counts, members(said) * counts
        hits = own_truth * predicted
        outcomes[side] = [hits, predicted - hits, own_truth - hits]
    return outcomes


def difference(name: str, a: float | None, b: float | None, variance: float, tests: int) -> Difference:
    a, b = (None if score is None or np.isnan(score) else float(score) for score in (a, b))
    if a is None or b is None:
        return Difference(name, a, b, None, None, None, "cannot tell")
    margin = float(ndtri(1 - ERROR_RATE / 2 / tests) * np.sqrt(variance))
    lower, upper = max(b - a - margin, -1), min(b - a + margin, 1)
    return Difference(
        name, a, b, b - a, lower, upper, "better" if lower > 0 else "worse" if upper < 0 else "cannot tell"
    )
