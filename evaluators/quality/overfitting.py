"""The standing finding that a model has learnt its rare classes by heart."""

from contextlib import closing
from dataclasses import replace
from datetime import date
from itertools import pairwise

from evaluators.labels.reference import Reference
from evaluators.metrics.kernel import Kernel
from evaluators.metrics.relabel import Slicing
from evaluators.metrics.scheme import Scheme
from evaluators.sql.schemas import Row, raw_cells_schema
from evaluators.sql.workbench import connect, put

MIN_FALL = 0.05


def overfitting(scheme: Scheme, reference: Reference, live: Row | None) -> str | None:
    """Macro F1 falls from train to validation to live, while micro F1 falls under half as far."""
    scores = _split_scores(scheme, reference)
    stages = [
        (split, scores[split])
        for prefixes in (("train",), ("val", "dev", "test", "hold"))
        for split in [name for prefix in prefixes for name in sorted(scores) if name.startswith(prefix)][:1]
    ]
    if not stages or not stages[0][0].startswith("train"):
        return None
    stages += [("live", live)] if live and live["macro_f1"] is not None else []
    macro, micro = ([row[name] for _, row in stages] for name in ("macro_f1", "micro_f1"))
    fall = macro[0] - macro[-1]
    if fall < MIN_FALL or micro[0] - micro[-1] > fall / 2 or any(b > a + MIN_FALL / 2 for a, b in pairwise(macro)):
        return None
    trail = " to ".join(f"{row['macro_f1']:.2f} ({split})" for split, row in stages)
    return (
        f"Macro F1 falls from {trail}, while micro F1 goes from {micro[0]:.2f} to {micro[-1]:.2f}. "
        "The model has probably overfitted its rare classes."
    )


def _split_scores(scheme: Scheme, reference: Reference) -> dict[str, Row]:
    today = date.today()
    cells = [
        {"day": today, "model_version": "", "segment_name": name, "segment_value": value}
        | {"true_label": truth, "predicted_label": prediction}
        | {"row_count": max(round(rows), 1), "weight": rows, "weight_squared": rows}
        for split, truth, prediction, rows in reference.split_cells
        for name, value in (("*", "*"), ("split", split))
    ]
    options = replace(
        scheme.options, class_weights={}, null_values=scheme.options.null_values or [], primary_average="macro"
    )  # type: ignore[call-arg]
    with closing(connect()) as connection:
        put(connection, raw_cells_schema(), cells)
        kernel = Kernel(
            connection, "written_cells", Scheme(options, [reference]), Slicing("reference", segments=["split"]), today
        )
        return {row["segment_value"]: row for row in kernel.rows("int_slice_summaries") if row["macro_f1"] is not None}
