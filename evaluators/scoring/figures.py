"""A result's figures by name, for trackers, model selection and CI."""

import re
from typing import TYPE_CHECKING

from evaluators.errors import InputError, listing, suggestion
from evaluators.sql.schemas import Row

if TYPE_CHECKING:
    from evaluators.scoring.evaluation import Evaluation

LOSSES = ("log_loss", "brier", "ece")
FROM_SCORES = ("roc_auc", "average_precision", "top_k_accuracy", *LOSSES)
_FROM_LABELS = ("precision", "recall", "f1")
Figures = dict[str, float | None]


def model_figures(result: Evaluation) -> Figures:
    found = {name: getattr(result, name) for name in ("accuracy", "balanced_accuracy", "mcc", "cohen_kappa")}
    found |= {f"{row['average']}_{name}": row[name] for row in result.average_rows for name in _FROM_LABELS}
    return found | _among(result.probability, FROM_SCORES)


def class_figures(result: Evaluation) -> dict[str, Figures]:
    return {
        row["label"]: _among(row, (*_FROM_LABELS, "specificity"))
        | _among(result.probability_rows.get(row["label"], {}), FROM_SCORES)
        for row in result.class_rows
    }


def figure(result: Evaluation, name: str) -> float | None:
    """`macro` is `macro_f1`, and `recall:fraud` is of one class."""
    kind, is_of_class, written = name.partition(":")
    figures = model_figures(result)
    if is_of_class:
        classes = class_figures(result)
        label = result.kernel.scheme.class_of(written, classes) if result.kernel else written
        if label not in classes:
            known = suggestion(written, classes) or f" The classes are {listing(sorted(classes))}."
            raise InputError(f"'{name}' names no class.{known}")
        figures = classes[label]
    key = kind if kind in figures else f"{kind}_f1"
    if key not in figures:
        raise InputError(f"There is no figure '{kind}' here. There are {listing(figures, len(figures))}.")
    return figures[key]


def flat_metrics(result: Evaluation, with_classes: bool) -> dict[str, float]:
    """Trackers take only defined numbers, and few signs in a name."""
    found, names = model_figures(result), set[str]()
    for label, figures in sorted(class_figures(result).items()) if with_classes else ():
        name = re.sub(r"[^\w\- ]", "_", label)[:200]
        while name in names:
            name += "_"
        names.add(name)
        found |= {f"{kind}/{name}": value for kind, value in figures.items()}
    return {name: float(value) for name, value in found.items() if value is not None}


def shortfalls(result: Evaluation, floors: dict[str, float]) -> list[str]:
    """An undefined figure does not pass."""
    if losses := [name for name in floors if name.partition(":")[0] in LOSSES]:
        raise InputError(f"A lower {losses[0]} is better, so it takes no floor.")
    if not all(-1 <= floor <= 1 for floor in floors.values()):
        raise InputError("A floor is a fraction: write 0.8 for 80%.")
    return [
        f"{name} is undefined, and has to be {floor:g}."
        if value is None
        else f"{name} is {value:.6g}, under {floor:g}."
        for name, floor in floors.items()
        if (value := figure(result, name)) is None or value < floor - 1e-12
    ]


def _among(row: Row, names: tuple[str, ...]) -> Figures:
    return {name: row[name] for name in names if name in row}
