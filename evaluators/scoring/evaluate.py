"""`evaluate`: every average from a data frame or two sequences."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

from evaluators.config.load import validate
from evaluators.config.options import Options
from evaluators.errors import InputError
from evaluators.labels.reference import Reference
from evaluators.labels.rules import LabelRules, normalise
from evaluators.metrics.scheme import Scheme
from evaluators.scoring.arrays import as_frame, first_row, frame_columns
from evaluators.scoring.counting import count_cells
from evaluators.scoring.evaluation import Evaluation
from evaluators.scoring.frames import named_table, register
from evaluators.scoring.matrices import unpack
from evaluators.scoring.score import score_cells
from evaluators.scoring.score_arrays import PREFIX, score_matrix
from evaluators.sources.fields import true_column
from evaluators.sources.side_files import load_scheme, taxonomy_from_edges
from evaluators.sources.table import Column, reading
from evaluators.sql.workbench import connect, quieten

FilePath = str | os.PathLike[str]


def evaluate(
    frame: Any = None,
    y_pred: Any = None,
    *,
    y_true: Any = None,
    y_score: Any = None,
    pos_label: object = None,
    confidence: Any = None,
    ranked_labels: Any = None,
    sample_weight: Any = None,
    business_loss: Any = None,
    by: Any = None,
    multilabel: bool = False,
    labels: Sequence[object] | None = None,
    reference: FilePath | Mapping[Any, float] | Sequence[object] | None = None,
    taxonomy: FilePath | Mapping[Any, Any] | None = None,
    **settings: Any,
) -> Evaluation:
    """Score a classifier's predictions.

    Args:
        frame: A pandas, Polars or Arrow table. Columns with usual names are found by themselves.
            Or, as in scikit-learn's `metric(y_true, y_pred)`, the true labels.
        y_true, y_pred, sample_weight, business_loss, by: Each a column's name, or one value per row.
            Multi-label `y_true` and `y_pred` may also be indicator matrices.
        y_score: The score of `pos_label` (1 unless it is given), or a matrix of each class's probability. Its
            columns are named by a frame or by `labels`, or else are the sorted labels. A string is a column, or
            what the columns start with. With no `y_pred`, the scores decide, by the setting `threshold`.
        confidence, ranked_labels: The probability of each prediction, and each row's top few labels.
        multilabel: Each row has a set of labels.
        labels: The classes to average over, as in scikit-learn; for indicator matrices, the names
            of their columns.
        reference: The training set's classes: a file, `{label: count}` or a list of labels. A file that has
            predictions also serves to estimate the rows with no true label.
        taxonomy: A file, `{label: parent}`, or `{"separator": "/"}` where labels are paths.
        settings: Any scoring setting of classwatch.yml, such as `class_set`, `zero_division`,
            `class_weights`, `level_weights`, `label_map` or `null_values`.

    Raises:
        InputError: The input cannot be scored. The message names the cause.
    """
    multilabel = multilabel or settings.get("task") == "multilabel"
    is_pair = y_true is None and y_pred is not None and not isinstance(y_pred, str) and not isinstance(frame, Mapping)
    is_scored = y_true is None and y_pred is None and y_score is not None and not isinstance(y_score, str)
    if (is_pair or (is_scored and not isinstance(frame, Mapping))) and not _has_true_labels(frame, y_pred):
        frame, y_true = None, frame
    given = {"true_label": y_true, "predicted_label": y_pred, "sample_weight": sample_weight}
    given |= {"business_loss": business_loss, "group": by, "confidence": confidence, "ranked_labels": ranked_labels}
    if frame is None and (y_true is None or all(own is None for own in (y_pred, y_score, ranked_labels))):
        raise InputError("Give evaluate() a frame, or both y_true and y_pred, or y_true and y_score.")
    columns = {} if frame is None else frame_columns(frame)
    names = dict(settings.get("columns", {}))
    for role, values in given.items():
        if isinstance(values, str) and frame is not None:
            names[role] = values
        elif values is not None:
            names[role] = name = {"true_label": "y_true", "predicted_label": "y_pred"}.get(role, role)
            columns[name] = values
    table = named_table(columns)
    is_decided = y_score is not None or names.keys() & {"score", "probabilities", "ranked_labels"}
    found: list[Column | None] = [true_column(table, names.get("true_label"))]
    found += [(table.role if is_decided else table.require_role)("predicted_label", names.get("predicted_label"))]
    sides = [column.name for column in found if column and not (isinstance(y_score, str) and column.name == y_score)]
    labels = None if labels is None else list(labels)
    unpacked, headings = unpack({name: columns[name] for name in sides}, labels, multilabel)
    columns |= unpacked
    labels, multilabel = (headings, True) if headings else (labels, multilabel)
    if isinstance(y_score, str):
        is_single = (column := table.named(y_score)) and not _is_nested(first_row(columns)[column.name])
        names["score" if is_single else "probabilities"] = y_score
    elif y_score is not None:
        matrix = score_matrix(y_score, labels, list(unpacked.values()))
        columns |= matrix or {"y_score": y_score}
        names |= {"probabilities": PREFIX} if matrix else {"score": "y_score"}
    if pos_label is not None:
        settings["positive_label"] = pos_label
    if labels is not None and reference is None:
        reference, settings = labels, {"class_set": "reference"} | settings
    group = names.pop("group", None)
    settings |= {"columns": names, "task": "multilabel" if multilabel else "multiclass"}

    try:
        connection = quieten(_database(os.getpid()).cursor())
        scheme = _scheme(connection, settings, reference, taxonomy)
        with reading("The frame"):
            table = register(connection, columns, scheme.options, group)
            score_names = count_cells(connection, [table], scheme.options, group)
        result = score_cells(connection, "predictions", scheme, group, score_names)
        connection.unregister("frame")
        return result
    except duckdb.Error:
        _database.cache_clear()  # some errors leave a database unusable
        raise


@cache
def _database(_process: int) -> duckdb.DuckDBPyConnection:
    """Opening a database takes longer than scoring. Calls share one, but not across a fork."""
    return connect()


def _has_true_labels(first: Any, y_pred: Any) -> bool:
    """Whether the first argument is a frame with a column of true labels, and not itself those labels."""
    frame = as_frame(first)
    if frame is None or (len(getattr(y_pred, "shape", ())) == 2 and y_pred.shape == frame.shape):
        return False
    return named_table(dict.fromkeys(map(str, frame.columns))).usual("true_label") is not None


def _is_nested(text: str | None) -> bool:
    return (text or "").lstrip().startswith(("[", "{"))


def _scheme(connection: duckdb.DuckDBPyConnection, settings: dict[str, Any], reference: Any, taxonomy: Any) -> Scheme:
    is_tree = isinstance(taxonomy, Mapping) and set(taxonomy) != {"separator"}
    is_listed = reference is not None and not isinstance(reference, str | os.PathLike)
    written = _with_text_labels(settings) | {
        "reference": None if is_listed else reference,
        "taxonomy": {"separator": "/"} if is_tree else taxonomy,
    }
    options = validate(Options, written)
    scheme = load_scheme(connection, replace(options, class_set="observed"), Path())
    references, tree = scheme.references, scheme.taxonomy
    if is_listed:
        references = [_listed_reference(reference, options)]
    if is_tree:
        edges = [
            (_text(label), None if parent is None else _text(parent) or None) for label, parent in taxonomy.items()
        ]
        tree = taxonomy_from_edges(edges, options)
    return replace(scheme, options=options, references=references, taxonomy=tree)


def _listed_reference(reference: Any, options: Options) -> Reference:
    rules, counts = LabelRules(options), dict[str, float]()
    for written, count in reference.items() if isinstance(reference, Mapping) else ((r, 1) for r in reference):
        if (label := rules.resolve(_text(written))) is not None:
            counts[label] = counts.get(label, 0) + float(count)
    if not sum(counts.values()) > 0 or min(counts.values()) < 0:
        raise InputError("The reference needs at least one label, and counts of zero or more.")
    return Reference(counts)


def _with_text_labels(settings: dict[str, Any]) -> dict[str, Any]:
    """Settings as a YAML file would give them: Python callers write labels as numbers too."""
    written = dict(settings)
    if "label_map" in written:
        written["label_map"] = {_text(old): _text(new) for old, new in (settings["label_map"] or {}).items()}
    for name in ("class_weights", "explainability"):
        if hasattr(settings.get(name), "items"):
            written[name] = {_text(label): value for label, value in settings[name].items()}
    if isinstance(written.get("null_values"), list | tuple | set):
        written["null_values"] = [_text(value) for value in written["null_values"]]
    if written.get("unlabeled") is not None:
        given = written["unlabeled"] if isinstance(written["unlabeled"], Mapping) else {"means": written["unlabeled"]}
        written["unlabeled"] = {name: _text(value) for name, value in given.items()}
    if written.get("positive_label") is not None:
        written["positive_label"] = _text(written["positive_label"])
    if written.get("probability_labels") is not None:
        written["probability_labels"] = [_text(label) for label in written["probability_labels"]]
    if "zero_division" in written:
        written["zero_division"] = _text(written["zero_division"]).replace("nan", "exclude")
    return written


def _text(label: object) -> str:
    text = str(label)
    return text.lower() if type(label).__name__ == "bool" else normalise(text)
