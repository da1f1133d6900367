"""The result of scoring one file or frame."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from evaluators.labels.ids import ALL
from evaluators.metrics.kernel import Kernel
from evaluators.sql.schemas import Row

if TYPE_CHECKING:
    import pandas as pd

AVERAGE_ORDER = (
    *("macro", "micro", "weighted", "samples", "business"),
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
    advice: str | None
    is_multilabel: bool
    # The page and the workbook are made from it. It holds a connection, so a pickled result has none.
    kernel: Kernel = field(compare=False)
    group: str = ALL
    by: str | None = None
    findings: list[str] = field(default_factory=list)
    groups: dict[str, "Evaluation"] = field(default_factory=dict)

    @property
    def averages(self) -> "pd.DataFrame":
        """One row per average, indexed by its name."""
        return _frame(self.average_rows, "average")

    @property
    def classes(self) -> "pd.DataFrame":
        """One row per class, weakest first, indexed by label."""
        return _frame(self.class_rows, "label")

    @property
    def levels(self) -> "pd.DataFrame":
        """One row per taxonomy level."""
        return _frame(self.level_rows, "level")

    @property
    def nodes(self) -> "pd.DataFrame":
        """One row per taxonomy level and node."""
        return _frame(self.node_rows, None)

    def to_dict(self) -> dict[str, Any]:
        """What `classwatch score --format json` prints."""
        result: dict[str, Any] = {
            "rows": self.rows,
            "accuracy": self.accuracy,
            "balanced_accuracy": self.balanced_accuracy,
            "mcc": self.mcc,
            "cohen_kappa": self.cohen_kappa,
            "averages": {
                row["average"]: {name: value for name, value in row.items() if name != "average"}
                for row in self.average_rows
            },
            "classes": self.class_rows,
            "findings": self.findings,
            "advice": self.advice,
        }
        if self.level_rows:
            result["taxonomy"] = {"levels": self.level_rows, "nodes": self.node_rows}
        if self.groups:
            result |= {"by": self.by, "groups": {name: g.to_dict() for name, g in self.groups.items()}}
        return result

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"kernel": None}

    def __repr__(self) -> str:
        from evaluators.scoring.display import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from evaluators.scoring.display import as_html

        return as_html(self)


def _frame(rows: list[Row], index: str | None) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(rows)
    if index and rows:
        # The key stays a column too; an unnamed index keeps groupby and merge unambiguous.
        frame.index = pd.Index([row[index] for row in rows])
    return frame
