"""NannyML's estimate of each day's macro F1, from the labelled rows of a log. Prints them as JSON."""

import json
import sys

import nannyml
import pandas as pd

rows = pd.read_parquet(sys.argv[1])
rows["predicted_at"] = rows["predicted_at"].dt.tz_localize(None)
is_labeled = rows["true_label"].notna()
settings = {"timestamp_column_name": "predicted_at", "chunk_period": "D", "y_pred": "predicted_label"}
settings["y_true"] = "true_label"
if sys.argv[2:]:
    # Its binary F1 is of one class, so the macro comes from its estimate of the confusion matrix.
    for side in ("true_label", "predicted_label"):
        rows[side] = (rows[side] == sys.argv[2]).astype(int)
    settings |= {"y_pred_proba": "score", "problem_type": "classification_binary", "metrics": ["confusion_matrix"]}
else:
    columns = {name.removeprefix("prob_"): name for name in rows if name.startswith("prob_")}
    settings |= {"y_pred_proba": columns, "problem_type": "classification_multiclass", "metrics": ["f1"]}
estimator = nannyml.CBPE(**settings).fit(rows[is_labeled].reset_index(drop=True))
found = estimator.estimate(rows[~is_labeled].drop(columns="true_label").reset_index(drop=True))
found = found.filter(period="analysis").to_df()
if sys.argv[2:]:
    errors = found["false_positive", "value"] + found["false_negative", "value"]
    f1 = sum(found[hits, "value"] / (2 * found[hits, "value"] + errors) for hits in ("true_positive", "true_negative"))
else:
    f1 = found["f1", "value"]
print(json.dumps(dict(zip(found["chunk", "start_date"].dt.strftime("%Y-%m-%d"), f1, strict=True))))
