"""How often the 95% intervals on macro, micro and weighted F1 hold the true value."""

import argparse
from itertools import product

import numpy as np

from evaluators import evaluate

AVERAGES = ("macro", "micro", "weighted")
TRIALS_PER_CALL = 1000  # the most groups that one call takes


def population(random, classes, accuracy):
    """Long-tailed classes. Recall varies, and half of the errors go to a neighbour."""
    shares = 1 / np.arange(1, classes + 1)
    shares /= shares.sum()
    recall = 1 - (1 - accuracy) * random.uniform(0.5, 1.5, classes)
    errors = np.tile(shares, (classes, 1)) * (1 - np.eye(classes))
    errors = errors / errors.sum(axis=1, keepdims=True) + np.roll(np.eye(classes), 1, axis=1)
    return shares[:, None] * (np.diag(recall) + (1 - recall)[:, None] * errors / 2)


def coverage(random, matrix, rarest, is_weighted, trials):
    truth, said = np.divmod(np.arange(matrix.size), len(matrix))
    true_f1 = evaluate(y_true=truth, y_pred=said, sample_weight=matrix.ravel()).averages.f1
    rows, held = round(rarest / matrix.sum(axis=1).min()), []
    for _ in range(0, trials, TRIALS_PER_CALL):
        cells = random.choice(matrix.size, rows * TRIALS_PER_CALL, p=matrix.ravel())
        weights = random.lognormal(0, 0.5, len(cells)) if is_weighted else None
        trial = np.arange(len(cells)) // rows
        for group in evaluate(y_true=truth[cells], y_pred=said[cells], sample_weight=weights, by=trial).groups.values():
            found = {row["average"]: row for row in group.average_rows}
            held.append([found[name]["f1_lower"] <= true_f1[name] <= found[name]["f1_upper"] for name in AVERAGES])
    return np.mean(held, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=4000)
    parser.add_argument("--rarest", type=int, nargs="+", default=[30, 10, 5, 2])
    arguments = parser.parse_args()
    print("| Rows in the rarest class | Weights | Macro | Micro | Weighted |\n|---|---|---|---|---|")
    for rarest, is_weighted in product(arguments.rarest, [False, True]):
        random = np.random.default_rng([rarest, is_weighted])
        found = np.array(
            [
                coverage(random, population(random, classes, accuracy), rarest, is_weighted, arguments.trials)
                for classes, accuracy in product([3, 10, 30], [0.7, 0.9])
            ]
        )
        ranges = " | ".join(f"{low:.1%} to {high:.1%}" for low, high in zip(found.min(0), found.max(0), strict=True))
        print(f"| {rarest} | {'log-normal' if is_weighted else 'none'} | {ranges} |", flush=True)


if __name__ == "__main__":
    main()
