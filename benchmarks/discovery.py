"""Time one weekly search on wide vectors: python benchmarks/discovery.py [ROWS_A_DAY] [DIMENSIONS]"""

import sys
import time
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from evaluators.config.load import load_project
from evaluators.pipeline.night import run_step
from evaluators.pipeline.run import open_run

MONDAY = date(2026, 3, 2)
CLASSES = 20
SETTINGS = "models: {m: {predictions: logs, reference: train.parquet, features: embedding}}"


def draw(random: np.random.Generator, centres: np.ndarray, rows: int) -> dict[str, pa.Array]:
    classes = random.integers(len(centres), size=rows)
    vectors = centres[classes] + random.standard_normal((rows, centres.shape[1]), dtype="float32")
    embedding = pa.FixedSizeListArray.from_arrays(vectors.ravel(), centres.shape[1])
    return {"true_label": pa.array(classes), "predicted_label": pa.array(classes % CLASSES), "embedding": embedding}


def main(rows: int = 20_000, dimensions: int = 768) -> None:
    random = np.random.default_rng(0)
    centres = random.standard_normal((CLASSES + 1, dimensions), dtype="float32")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "logs").mkdir()
        (folder / "classwatch.yml").write_text(SETTINGS)
        pq.write_table(pa.table(draw(random, centres[:CLASSES], 20_000)), folder / "train.parquet")
        for number in range(7):
            when = datetime.fromisoformat(str(MONDAY + timedelta(number)))
            keys = {"prediction_id": number * rows + np.arange(rows), "predicted_at": pa.repeat(when, rows)}
            pq.write_table(pa.table(keys | draw(random, centres, rows)), folder / f"logs/{number}.parquet")
        project = load_project(folder / "classwatch.yml")
        for night, through in (("first day", MONDAY), ("Sunday", MONDAY + timedelta(6)), ("nothing new", None)):
            with open_run(project, through=through) as run:
                run_step(run, "count")
                wall, processor = time.perf_counter(), time.process_time()
                run_step(run, "discover")
                wall, processor = time.perf_counter() - wall, time.process_time() - processor
                found = len(run.engine.rows("select label from fct_discovered_classes"))
                print(f"{night}: {wall:.2f} s, {processor:.2f} s of CPU, {found} discovered")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
