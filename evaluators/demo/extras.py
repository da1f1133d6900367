"""The shop's optional inputs: embeddings, attributions and business figures."""

from collections.abc import Iterable
from datetime import date
from functools import cache
from zlib import crc32

import numpy as np
import pandas as pd

DIMENSIONS = 8
# How much each of a listing's fields usually moves the products model.
FIELDS = {"title": 8.0, "image": 4.0, "brand": 2.0, "price": 0.8, "seller": 0.5, "weight": 0.4, "colour": 0.3}


def embeddings(random: np.random.Generator, topics: pd.Series[str]) -> list[str]:
    """Each topic has a place of its own, and its tickets scatter around it."""
    centres = {topic: 3 * _seeded(topic).normal(size=DIMENSIONS) for topic in set(topics)}
    vectors = np.array([centres[topic] for topic in topics]) + random.normal(size=(len(topics), DIMENSIONS))
    pattern = f"[{' '.join(['%.1f'] * DIMENSIONS)}]"
    return [pattern % tuple(vector) for vector in vectors.tolist()]


def attributions(random: np.random.Generator, log: pd.DataFrame) -> pd.DataFrame:
    """v2 leans more on the image. Cables hang on the brand, and candles on a little of everything."""
    classes, labels = pd.factorize(log["true_label"])
    sizes = np.array([list(_field_sizes(label).values()) for label in labels])[classes]
    sizes[log["model_version"] == "v2", list(FIELDS).index("image")] *= 2.5
    values = (sizes * random.uniform(-0.2, 0.2, sizes.shape)).round(2).astype("float32")
    return pd.DataFrame(values, log.index, [f"shap_{field}" for field in FIELDS])


@cache
def _field_sizes(label: str) -> dict[str, float]:
    if label == "candle":
        return {field: 1.0 if field != "image" else 0.5 for field in FIELDS}
    sizes = {field: size * _seeded(label + field).lognormal(0, 0.25) for field, size in FIELDS.items()}
    return sizes | {"brand": 14.0} if label == "cable" else sizes


def business_figures(random: np.random.Generator, days: Iterable[date], accuracy: list[float]) -> pd.DataFrame:
    """Both figures grow. Only conversion also follows how well the day's listings were sorted."""
    number = np.arange(len(accuracy))
    figures = {
        "search_conversion": 0.1 * np.array(accuracy) - 0.06 + 5e-5 * number + random.normal(0, 2e-4, len(number)),
        "newsletter_signups": (900 + 12 * number + random.normal(0, 30, len(number))).round(),
    }
    wide = pd.DataFrame({"date": list(days), **figures}).round(5)
    return wide.melt("date", var_name="name")


def _seeded(name: str) -> np.random.Generator:
    return np.random.default_rng(crc32(name.encode()))
