"""How often `classwatch compare` calls two equal models different."""

import argparse
from itertools import product

import numpy as np

from benchmarks.traffic import Traffic
from evaluators.config.options import Options
from evaluators.labels.rules import Vocabulary
from evaluators.metrics.comparison import Cell, differences
from evaluators.metrics.scheme import Scheme


def equal_models(traffic, is_paired):
    """Paired versions agree on most rows. Unpaired ones split the traffic four to one."""
    random, labels = traffic.random, [*traffic.labels, None]
    truth = random.choice(len(traffic.shares), traffic.rows, p=traffic.shares)
    cumulative = traffic.confusion.cumsum(axis=1)[truth]
    a, b = ((random.random((traffic.rows, 1)) > cumulative).sum(axis=1) for _ in range(2))
    draw = random.random(traffic.rows) < 0.8
    a, b = (a, np.where(draw, a, b)) if is_paired else (np.where(draw, a, -1), np.where(draw, -1, b))
    cells, counts = np.unique(np.column_stack([truth, a, b]), axis=0, return_counts=True)
    return [
        Cell(*(labels[n] for n in cell), rows, rows, rows, None)
        for cell, rows in zip(cells, counts.tolist(), strict=True)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=50, help="for each size of model and log")
    trials = parser.parse_args().trials
    print("| Rows | Trials | Macro F1 called different | Release failed |\n|---|---|---|---|")
    for is_paired in (True, False):
        different = failed = 0
        sizes = list(product([(5, 500), (5, 20_000), (20, 2000), (100, 20_000)], range(trials)))
        for (classes, rows), trial in sizes:
            cells = equal_models(Traffic.long_tailed([classes, rows, trial], classes, rows), is_paired)
            (macro, *_), by_class = differences(cells, Scheme(Options()), Vocabulary())
            different += macro.verdict != "cannot tell"
            failed += any(found.verdict == "worse" for found in [macro, *by_class])
        kind = "paired" if is_paired else "unpaired"
        print(f"| {kind} | {len(sizes)} | {different / len(sizes):.1%} | {failed / len(sizes):.1%} |", flush=True)


if __name__ == "__main__":
    main()
