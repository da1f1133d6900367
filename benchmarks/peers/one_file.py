"""The usual script for one CSV."""

import sys

import pandas as pd
from sklearn.metrics import classification_report

log = pd.read_csv(sys.argv[1])
print(classification_report(log["true_label"], log["predicted_label"], zero_division=0))
