"""`compare`: two models' predictions for the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from evaluators.metrics.comparison import Cell, VersionComparison, differences
from evaluators.scoring.comparison_display import comparison_sections
from evaluators.scoring.counting import count_cells
from evaluators.scoring.display import as_text
from evaluators.scoring.evaluate import evaluate
from evaluators.scoring.frames import register
from evaluators.scoring.matrices import unpack
from evaluators.sql.workbench import fetch


@dataclass(frozen=True, repr=False)
class Comparison(VersionComparison):
    def __repr__(self) -> str:
        return as_text(comparison_sections(self))


def compare(
    y_true: Any, a: Any, b: Any, *, sample_weight: Any = None, labels: Sequence[object] | None = None, **settings: Any
) -> Comparison:
    """Whether `b` is better than `a` by more than noise, for each average and each class.

    Args:
        y_true, a, b: The true labels, and each model's predicted ones, in any form that `evaluate` takes.
        settings: Any other argument of `evaluate` that is not one value per row.
    """
    # Each side is first judged as it would be alone, so that a misread one is not found merely worse.
    first, _ = (
        evaluate(y_true=y_true, y_pred=own, sample_weight=sample_weight, labels=labels, **settings) for own in (a, b)
    )
    scheme, connection = first.kernel.scheme, first.kernel.connection
    columns, _ = unpack({"y_true": y_true, "y_pred": a, "b": b}, labels, scheme.options.is_multilabel)
    weights = {} if sample_weight is None else {"sample_weight": sample_weight}
    count_cells(connection, [register(connection, columns | weights, scheme.options, "b")], scheme.options, "b")
    found = fetch(
        connection,
        "select true_label, predicted_label as a, segment_value as b, row_count, weight, weight_squared, loss "
        "from counted where rejection is null",
    )
    averages, classes = differences([Cell(**row) for row in found], scheme, None)
    rows, decided_by = first.rows["evaluated"], "binary" if averages[0].name == "binary" else "macro"
    return Comparison(("a", "b"), None, None, True, (rows, rows), decided_by, averages, classes)
