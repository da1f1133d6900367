"""The result of scoring one file or frame."""

# Tools that read a signature would otherwise evaluate the names below that are imported only for type checking.
from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from evaluators.errors import InputError
from evaluators.labels.ids import ALL, NO_PREDICTION
from evaluators.metrics.kernel import Kernel
from evaluators.metrics.thresholds import Goal, choose_threshold
from evaluators.scoring import figures
from evaluators.sources.scores import in_order
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import SLICE_KEY, Row

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

MOST_MATRIX_CLASSES = 5000
AVERAGE_ORDER = (
    *("binary", "macro", "micro", "weighted", "samples", "business"),
    *("hierarchical", "ancestor_set", "dynamic", "explainable"),
)


def weakest_first(row: Row) -> tuple[object, ...]:
    return row["f1"] is None, round(row["f1"] or 0, 12), -row["support"], row["label"]


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Scores for all rows. With `by`, `groups` holds an Evaluation for each value."""

    rows: dict[str, int]
    accuracy: float | None
    balanced_accuracy: float | None
    mcc: float | None
    cohen_kappa: float | None
    average_rows: list[Row]
    class_rows: list[Row]
    level_rows: list[Row]
    node_rows: list[Row]
    # By label, with '*' for the model. Empty without scores.
    probability_rows: dict[str, Row]
    positive_label: str | None
    advice: str | None
    is_multilabel: bool
    # The page and the workbook are made from it. It holds a connection, so a pickled result has none.
    kernel: Kernel = field(compare=False)
    group: str = ALL
    by: str | None = None
    findings: list[str] = field(default_factory=list)
    groups: dict[str, Evaluation] = field(default_factory=dict)
    # What the scores would be if every row had its label. Empty where every row has.
    estimate_rows: list[Row] = field(default_factory=list)
    class_estimate_rows: list[Row] = field(default_factory=list)

    @property
    def averages(self) -> pd.DataFrame:
        """One row per average, indexed by its name."""
        return _frame(self.average_rows, "average")

    @property
    def classes(self) -> pd.DataFrame:
        """One row per class, weakest first, indexed by label."""
        return _frame(self.class_rows, "label")

    @property
    def estimates(self) -> pd.DataFrame:
        """One row per average, as it is expected to be once the unlabelled rows have their labels."""
        return _frame(self.estimate_rows, "average")

    @property
    def class_estimates(self) -> pd.DataFrame:
        """The same for each class, weakest first."""
        return _frame(self.class_estimate_rows, "label")

    @property
    def levels(self) -> pd.DataFrame:
        """One row per taxonomy level."""
        return _frame(self.level_rows, "level")

    @property
    def nodes(self) -> pd.DataFrame:
        """One row per taxonomy level and node."""
        return _frame(self.node_rows, None)

    @property
    def confusion_pairs(self) -> pd.DataFrame:
        """One row per true and predicted label that occur together. The second is missing where none was given."""
        if self.is_multilabel or self.kernel is None:
            raise InputError("Sets of labels have no confusion matrix, and a pickled result does not keep its own.")
        self.kernel.build("fct_confusion")
        own = f"fct_confusion where segment_value = {DUCKDB.quote(self.group)}"
        return self._frame(f"select true_label, predicted_label, row_count, weight from {own} order by all")

    @property
    def confusion(self) -> pd.DataFrame:
        """True labels down and predicted ones across: rows, or the sums of their weights."""
        if len(self.class_rows) > MOST_MATRIX_CLASSES:
            raise InputError(f"A matrix takes up to {MOST_MATRIX_CLASSES:,} classes. Use .confusion_pairs.")
        pairs = self.confusion_pairs.fillna({"predicted_label": NO_PREDICTION})
        labels = in_order(row["label"] for row in self.class_rows)
        columns = labels + sorted(set(pairs["predicted_label"]).difference(labels))
        values = "row_count" if (pairs["row_count"] == pairs["weight"]).all() else "weight"
        cells = pairs.set_index(["true_label", "predicted_label"])[values].unstack(fill_value=0)
        return cells.reindex(index=labels, columns=columns, fill_value=0)

    def figure(self, name: str) -> float | None:
        """Such as `macro` (its F1), `macro_recall`, `accuracy` or `roc_auc`; or for one class, `recall:fraud`."""
        return figures.figure(self, name)

    def metrics(self, classes: bool = False) -> dict[str, float]:
        """Every figure that is defined, flat, as `mlflow.log_metrics` takes them. A class's are named like `f1/cat`."""
        return figures.flat_metrics(self, classes)

    def plot(self, kind: str = "classes", most: int = 25) -> Figure:
        """A Plotly figure of the worst classes: `classes`, `confusion`, `precision_recall`, `roc` or `calibration`."""
        from evaluators.scoring.plots import plot

        return plot(self, kind, most)

    @property
    def probability(self) -> Row:
        """The model's figures from its scores, such as `roc_auc`. Empty without scores."""
        return {name: value for name, value in self.probability_rows.get(ALL, {}).items() if name != "label"}

    @property
    def probability_classes(self) -> pd.DataFrame:
        """Each class against the rest, the worst ranked first, indexed by label."""
        return _frame(self.scored_class_rows, "label")

    @property
    def scored_class_rows(self) -> list[Row]:
        rows = [row for label, row in self.probability_rows.items() if label != ALL]
        return sorted(
            rows, key=lambda row: (row["roc_auc"] is None, row["roc_auc"], row["top_k_accuracy"] or 0, row["label"])
        )

    @property
    def thresholds(self) -> pd.DataFrame:
        """One row per label and threshold. The label '*' is the confidence: accuracy against coverage."""
        return self._frame(f"from {self._curves()} order by label, threshold")

    @property
    def calibration(self) -> pd.DataFrame:
        """One row per label and tenth of the probabilities, for all groups together."""
        self._build("fct_calibration")
        return self._frame(f"select * exclude ({', '.join(SLICE_KEY)}) from fct_calibration order by all")

    def threshold(self, label: object = None, **goal: float | None) -> Row:
        """The threshold with the best F1, or else for one goal.

        Args:
            label: The class to flag. The default is the positive one.
            goal: `precision` or `recall`; `miss_cost` and `false_alarm_cost`; or `accuracy`, which is to be
                reached by not answering where the confidence is low.
        """
        curves, kernel = self._curves(), self.kernel
        chosen = None if label is None else kernel.scheme.class_of(str(label), kernel.vocabulary.labels)
        return choose_threshold(kernel.connection, curves, Goal(**goal), chosen, self.positive_label)

    def _build(self, model: str) -> None:
        if not self.probability_rows or self.kernel is None:
            raise InputError("Curves need scores (y_score=), and are not kept in a pickled result.")
        self.kernel.build(model)

    def _curves(self) -> str:
        self._build("kernel_thresholds")
        return (
            "(select coalesce(label, '*') as label, curves.* exclude (matrix_id, curve) "
            "from kernel_thresholds as curves left join classes on curve = class_id where matrix_id in "
            f"(select matrix_id from kernel_matrices where segment_value = {DUCKDB.quote(self.group)}))"
        )

    def _frame(self, query: str) -> pd.DataFrame:
        frame: pd.DataFrame = self.kernel.connection.sql(query).df()
        return frame

    def to_dict(self) -> dict[str, Any]:
        """What `classwatch score --format json` prints."""
        result: dict[str, Any] = {
            "rows": self.rows,
            "accuracy": self.accuracy,
            "balanced_accuracy": self.balanced_accuracy,
            "mcc": self.mcc,
            "cohen_kappa": self.cohen_kappa,
            "averages": _by_average(self.average_rows),
            "classes": self.class_rows,
            "findings": self.findings,
            "advice": self.advice,
        }
        if self.probability_rows:
            result["probability"] = self.probability | {"classes": self.scored_class_rows}
        if self.estimate_rows:
            result["estimate"] = {"averages": _by_average(self.estimate_rows), "classes": self.class_estimate_rows}
        if self.positive_label:
            result["positive_label"] = self.positive_label
        if self.level_rows:
            result["taxonomy"] = {"levels": self.level_rows, "nodes": self.node_rows}
        if self.groups:
            result |= {"by": self.by, "groups": {name: g.to_dict() for name, g in self.groups.items()}}
        return result

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"kernel": None}

    def __repr__(self) -> str:
        from evaluators.scoring.display import as_text, sections

        return as_text(sections(self))

    def _repr_html_(self) -> str:
        from evaluators.scoring.display import as_html

        return as_html(self)


def _by_average(rows: list[Row]) -> dict[str, Row]:
    return {row["average"]: {name: value for name, value in row.items() if name != "average"} for row in rows}


def _frame(rows: list[Row], index: str | None) -> pd.DataFrame:
    import pandas as pd

    frame = pd.DataFrame(rows)
    if index and rows:
        # The key stays a column too; an unnamed index keeps groupby and merge unambiguous.
        frame.index = pd.Index([row[index] for row in rows])
    return frame
