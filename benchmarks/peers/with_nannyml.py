"""NannyML's realised performance, per day and version."""

import sys

import nannyml
import pandas as pd

for _, rows in pd.read_parquet(sys.argv[1]).groupby("model_version"):
    rows = rows.assign(predicted_at=rows["predicted_at"].dt.tz_localize(None), unused=0.0).reset_index(drop=True)
    calculator = nannyml.PerformanceCalculator(
        metrics=["f1", "precision", "recall"],
        y_true="true_label",
        y_pred="predicted_label",
        # It insists on probabilities, which these metrics never read. One column for all is its cheapest case.
        y_pred_proba=dict.fromkeys(rows["true_label"].unique(), "unused"),
        problem_type="classification_multiclass",
        timestamp_column_name="predicted_at",
        chunk_period="D",
    )
    first_day = rows[rows["predicted_at"].dt.date == rows["predicted_at"].min().date()]
    print(calculator.fit(first_day).calculate(rows).to_df().shape)
