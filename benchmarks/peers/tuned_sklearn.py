"""Daily reports as a careful engineer would write them: file by file, with labels as integers."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import classification_report

for path in sorted(Path(sys.argv[1]).glob("*.parquet")):
    log = pd.read_parquet(path, columns=["model_version", "true_label", "predicted_label"])
    codes, _ = pd.factorize(pd.concat([log["true_label"], log["predicted_label"]]))
    truth, said = np.split(codes, 2)
    for rows in log.groupby("model_version").indices.values():
        print(classification_report(truth[rows], said[rows], output_dict=True, zero_division=0)["macro avg"])
