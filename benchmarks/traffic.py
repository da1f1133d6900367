"""Seeded logs of a model in production, with the noise that real ones have."""

from dataclasses import dataclass, field
from datetime import date, timedelta

import numpy as np
import pyarrow as pa

START = date(2026, 1, 5)
WOBBLE = 0.1
REGIONS = {"amer": 0.5, "emea": 0.3, "apac": 0.2}


@dataclass
class Traffic:
    """`confusion[t, p]` is the chance that class t is taken for p. The last class is kept for a newcomer."""

    random: np.random.Generator
    rows: int
    shares: np.ndarray
    confusion: np.ndarray
    weekend_mix: np.ndarray
    lags: np.ndarray  # each class's longest wait for a label, in days
    # Day 0 is a Monday. These weekdays have `own_mix`, and lose this share of their hits.
    own_days: tuple = ()
    own_mix: np.ndarray | float = 1
    own_loss: float = 0
    closed_days: tuple = ()
    holidays: dict = field(default_factory=dict)  # day: share of the usual rows. They are like the own days.
    coverage: dict = field(default_factory=dict)  # day: the share of rows that get a label from then on
    daily_loss: float = 0  # points of every recall
    loss: float = 0

    @classmethod
    def long_tailed(cls, seed, classes, rows):
        random, size = np.random.default_rng(seed), classes + 1
        shares = np.append(1 / np.arange(1, size), 0)
        shares /= shares.sum()
        recall = np.append(random.uniform(0.65, 0.95, classes), 0)
        errors = np.tile(shares, (size, 1)) * (1 - np.eye(size))
        errors /= errors.sum(axis=1, keepdims=True)
        errors[np.arange(size), np.maximum(np.arange(size) - 1, 0) + (np.arange(size) == 0)] += 1
        confusion = np.diag(recall) + (1 - recall)[:, None] * errors / 2
        return cls(random, rows, shares, confusion, random.lognormal(0, 0.1, size), random.uniform(1, 7, size))

    @classmethod
    def rare_positives(cls, seed, rows):
        """A binary model with 0.5% positives."""
        traffic = cls.long_tailed(seed, 2, rows)
        traffic.shares = np.array([0.995, 0.005, 0])
        traffic.confusion = np.array([[0.997, 0.003, 0], [0.3, 0.7, 0], [1, 0, 0]])
        return traffic

    @property
    def labels(self):
        return [f"class_{number}" for number in range(len(self.shares))]

    def day(self, number):
        """Uneven volume, quieter weekends with a mix of their own, and a daily wobble in the mix."""
        random, size, is_weekend = self.random, len(self.shares), number % 7 > 4
        rows = int(self.rows * random.lognormal(0, 0.3) * (0.6 if is_weekend else 1.1))
        rows = int(rows * self.holidays.get(number, number % 7 not in self.closed_days))
        shares = self.shares * random.lognormal(0, WOBBLE, size) * (self.weekend_mix if is_weekend else 1)
        self.loss += self.daily_loss
        recalls = np.maximum(self.confusion.diagonal() - self.loss, 0)
        if number % 7 in self.own_days or number in self.holidays:
            shares, recalls = shares * self.own_mix, recalls * (1 - self.own_loss)
        chances = (shares[:, None] * self._with_recalls(recalls)).ravel()
        truth, said = np.divmod(
            np.repeat(np.arange(size * size), random.multinomial(rows, chances / chances.sum())), size
        )
        regions = random.choice(len(REGIONS), rows, p=list(REGIONS.values()))
        coverage = next((self.coverage[day] for day in sorted(self.coverage, reverse=True) if day <= number), 1)
        is_labeled = random.random(rows) < coverage
        return pa.table(
            {
                "predicted_at": np.full(rows, np.datetime64(START + timedelta(number))),
                "true_label": pa.array(self.labels).take(pa.array(truth, mask=~is_labeled)),
                "predicted_label": pa.array(self.labels).take(said),
                "region": pa.array(list(REGIONS)).take(regions),
                "label_day": number + random.random(rows) * self.lags[truth],
            }
        )

    def _with_recalls(self, recalls):
        """The lost hits go where each class's mistakes already do."""
        mistakes = self.confusion * (1 - np.eye(len(recalls)))
        totals = np.maximum(mistakes.sum(axis=1), 1e-12)
        return np.diag(recalls) + mistakes * ((1 - recalls) / totals)[:, None]

    def plant(self, kind, target):
        """Change the world, or the model, from the next day drawn."""
        confusion, other = self.confusion, target - 1
        if kind == "half the recall is lost":
            lost = confusion[target, target] / 2
            confusion[target, [target, other]] += [-lost, lost]
        elif kind == "a share grows fourfold":
            self.shares[target] *= 4
        elif kind == "a new class appears":
            self.shares[-1] = self.shares[target]
        elif kind == "two labels are swapped":
            confusion[:, [target, other]] = confusion[:, [other, target]]
        elif kind == "a label is renamed":
            self.shares[[target, -1]] = self.shares[[-1, target]]
            confusion[-1] = confusion[target]
        elif kind == "the model collapses":
            confusion[:] = np.eye(len(confusion))[0]
        elif kind == "every recall loses 0.2 points a day":
            self.daily_loss = 0.002
        elif kind == "every recall loses 10 points":
            self.loss = 0.1
        else:
            raise ValueError(kind)
