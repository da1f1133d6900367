"""Seeded logs for timing. They are written once and kept, since that takes longer than scoring them."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

START = date(2021, 1, 1)
FOLDER = Path(".bench")


@dataclass(frozen=True)
class Logs:
    """Long-tailed string classes, two versions, a four-value segment, and shuffled ids on every row."""

    rows_a_day: int
    classes: int = 50
    # Adds the probability of class_1 to a log of two classes, and the prediction's to any other.
    has_probability: bool = False

    def day(self, number):
        random, rows = np.random.default_rng(number), self.rows_a_day
        labels, shares = pa.array(f"class_{n}" for n in range(self.classes)), 1 / np.arange(1, self.classes + 1)
        recall = np.random.default_rng(0).uniform(0.65, 0.95, self.classes)
        truth, elsewhere = random.choice(self.classes, (2, rows), p=shares / shares.sum())
        wrong = np.where(random.random(rows) < 0.5, np.abs(truth - 1), elsewhere)
        said = np.where(random.random(rows) < recall[truth], truth, wrong)
        times = np.datetime64(START + timedelta(number), "us") + np.sort(random.integers(86_400 * 10**6, size=rows))
        table = pa.table(
            {
                "prediction_id": number * rows + random.permutation(rows),
                "predicted_at": pa.array(times, pa.timestamp("us", "UTC")),
                "model_version": pa.array(["v1", "v2"]).take(random.integers(2, size=rows)),
                "region": pa.array(["amer", "emea", "apac", "latam"]).take(random.integers(4, size=rows)),
                "true_label": labels.take(truth),
                "predicted_label": labels.take(said),
            }
        )
        if not self.has_probability:
            return table
        sure = 1 / (1 + np.exp(-np.abs(random.normal(np.where(said == truth, 3, 0.5), 1.5))))
        return table.append_column("probability", pa.array(np.where((self.classes == 2) & (said == 0), 1 - sure, sure)))

    def file(self, number):
        kind = "scored" if self.has_probability else "logs"
        path = FOLDER / f"{kind}_{self.rows_a_day}_{self.classes}" / f"{START + timedelta(number)}.parquet"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            pq.write_table(self.day(number), draft := path.with_suffix(".tmp"), row_group_size=122_880)
            draft.replace(path)
        return path.absolute()

    def link(self, folder, numbers):
        """Put these days' files in a project's logs folder."""
        (folder / "logs").mkdir(parents=True, exist_ok=True)
        for path in map(self.file, numbers):
            (folder / "logs" / path.name).symlink_to(path)
        return folder
