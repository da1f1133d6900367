"""NannyML's realised performance, per day and version."""

import sys

import nannyml
import pandas as pd

for _, rows in pd.read_parquet(sys.argv[1]).groupby("model_version"):
    rows = rows.assign(predicted_at=rows["predicted_at"].dt.tz_localize(None)).reset_index(drop=True)
    calculator = nannyml.PerformanceCalculator(
        metrics=["f1", "precision", "recall"],
        y_true="true_label",
        y_pred="predicted_label",
        problem_type="classification_multiclass",
        timestamp_column_name="predicted_at",
        chunk_period="D",
    )
    first_day = rows[rows["predicted_at"].dt.date == rows["predicted_at"].min().date()]
    print(calculator.fit(first_day).calculate(rows).to_df().shape)
