"""Evidently's classification preset, per day and version."""

import sys
from pathlib import Path

import pandas as pd
from evidently import DataDefinition, Dataset, MulticlassClassification, Report
from evidently.presets import ClassificationPreset

definition = DataDefinition(
    classification=[MulticlassClassification(target="true_label", prediction_labels="predicted_label")]
)
for path in sorted(Path(sys.argv[1]).glob("*.parquet")):
    for _, rows in pd.read_parquet(path).groupby("model_version"):
        data = Dataset.from_pandas(rows[["true_label", "predicted_label"]], data_definition=definition)
        print(len(Report([ClassificationPreset()]).run(data).dict()["metrics"]))
