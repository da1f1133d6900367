"""The floor: one DuckDB group-by into cells, with no checks and no metrics."""

import sys

import duckdb

duckdb.execute(
    "create table cells as select epoch_us(predicted_at) // 86400000000, model_version, region, "
    f"true_label, predicted_label, count(*) from '{sys.argv[1]}/*.parquet' group by all"
)
