"""The kernel's ranking figures for any score cells, which need not be those of a window in the marts."""

from collections.abc import Sequence
from typing import Any

import duckdb

from evaluators.metrics.kernel import Models
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import Row
from evaluators.sql.workbench import fetch

# The curve under which the kernel has the model as a whole.
MODEL = -1


class Rankings(Models):
    """Each of `tables` has class_id, is_true, bin and a score cell's sums. Its place among them is its `side`."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, tables: Sequence[Any], positive: int | None, is_multilabel: bool
    ) -> None:
        super().__init__(connection, {}, set(), [])
        for side, table in enumerate(tables):
            connection.register(f"side_{side}", table)
        sides = " union all by name ".join(
            f"select *, {side} as day_number from side_{side}" for side in range(len(tables))
        )
        self.stand_in(
            "score_cells",
            f"select *, 0 as series_id, 'score' as kind, 0 as tenth, 1 as row_count from ({sides})",
        )
        self.stand_in(
            "kernel_matrices",
            f"select {DUCKDB.macros.matrix_id(0, 'side', 1)} as matrix_id, side, {is_multilabel} as is_multilabel, "
            f"{DUCKDB.literal(positive)}::integer as positive_class from range({len(tables)}) as sides (side)",
        )

    def figures(self) -> dict[tuple[int, int], Row]:
        """By side and curve: roc_auc and its variance, and the best_f1 that any threshold gives."""
        self.build("kernel_probabilities")
        self.build("kernel_thresholds")
        found = fetch(
            self.connection,
            "select side, curve, roc_auc, variance, best_f1, threshold from kernel_probabilities "
            "inner join kernel_matrices using (matrix_id) left join (select matrix_id, curve, max(f1) as best_f1, "
            "arg_max(threshold, (round(f1, 9), threshold)) as threshold from kernel_thresholds group by all) "
            "using (matrix_id, curve) where roc_auc is not null",
        )
        return {(row["side"], row["curve"]): row for row in found}
