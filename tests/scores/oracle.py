"""Seeded scores, and scikit-learn's figures for them."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn import metrics

from tests.support import day


def binary_log(days, rows, share=0.3, separation=1.5, seed=0, shift=0.0):
    """`score` is the true probability of `fraud`, with its log-odds moved by `shift`."""
    frames = []
    for number in range(days) if isinstance(days, int) else days:
        random = np.random.default_rng([seed, number])
        is_fraud = random.random(rows) < share
        odds = separation * random.normal(separation * (is_fraud - 0.5)) + np.log(share / (1 - share))
        own = {"true_label": np.where(is_fraud, "fraud", "fine"), "score": expit(odds + shift)}
        frames.append(_frame(number, own))
    return pd.concat(frames, ignore_index=True)


def class_log(days, rows, labels="abcd", separation=2.0, seed=0):
    """With a calibrated column p_LABEL for each class."""
    frames = []
    for number in range(days) if isinstance(days, int) else days:
        random = np.random.default_rng([seed, number])
        truth = random.integers(len(labels), size=rows)
        chances = softmax(separation * random.normal(separation * np.eye(len(labels))[truth]), axis=1)
        own = {
            "true_label": np.array(list(labels))[truth],
            "predicted_label": np.array(list(labels))[chances.argmax(1)],
        }
        frames.append(_frame(number, own | {f"p_{label}": chances[:, place] for place, label in enumerate(labels)}))
    return pd.concat(frames, ignore_index=True)


def _frame(number, columns):
    ids = number * 1_000_000 + np.arange(len(columns["true_label"]))
    return pd.DataFrame({"prediction_id": ids, "predicted_at": pd.Timestamp(day(number)), **columns})


def ece(outcomes, scores, weights=None):
    weights = np.ones(len(scores)) if weights is None else np.asarray(weights)
    bins = np.searchsorted(np.arange(1, 10) / 10, scores, side="left")
    return np.abs(np.bincount(bins, weights * (np.asarray(outcomes) - np.asarray(scores)))).sum() / weights.sum()


def one_curve(outcomes, scores, weights=None):
    outcomes, own = np.asarray(outcomes, dtype=int), {"sample_weight": weights}
    return {
        "roc_auc": metrics.roc_auc_score(outcomes, scores, **own) if len(set(outcomes)) > 1 else None,
        "average_precision": metrics.average_precision_score(outcomes, scores, **own) if outcomes.any() else None,
        "log_loss": metrics.log_loss(outcomes, scores, labels=[0, 1], **own),
        "brier": metrics.brier_score_loss(outcomes, scores, pos_label=1, **own),
        "ece": ece(outcomes, scores, weights),
    }


def all_classes(truth, chances, labels, weights=None):
    truth, own = np.asarray(truth), {"sample_weight": weights}
    indicators = truth[:, None] == np.array(labels)
    both = indicators.any(axis=0) & ~indicators.all(axis=0)
    found = {
        "log_loss": metrics.log_loss(truth, chances, labels=labels, **own),
        "brier": metrics.brier_score_loss(truth, chances, labels=labels, **own),
        "ece": ece(np.array(labels)[chances.argmax(1)] == truth, chances.max(1), weights),
        "top_k_accuracy": metrics.top_k_accuracy_score(truth, chances, k=min(3, len(labels) - 1), labels=labels, **own),
    }
    for prefix, average in [("", "macro"), ("weighted_", "weighted")]:
        for name, figure in [
            ("roc_auc", metrics.roc_auc_score),
            ("average_precision", metrics.average_precision_score),
        ]:
            chosen = indicators[:, both], chances[:, both]
            found[prefix + name] = figure(*chosen, average=average, **own) if both.any() else None
    return found


def assert_figures(found, expected, **looser):
    for name, value in expected.items():
        if value is None:
            assert pd.isna(found[name]), name
        else:
            assert abs(found[name] - value) <= looser.get(name.removeprefix("weighted_"), 1e-12), (
                name,
                found[name],
                value,
            )
