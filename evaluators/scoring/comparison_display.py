"""A comparison of two versions, for the eye."""

from collections.abc import Iterator

from rich.console import RenderableType

from evaluators.errors import listing
from evaluators.metrics.comparison import Difference, VersionComparison
from evaluators.scoring.display import CLASSES_SHOWN, decimal, plain, table


def comparison_sections(comparison: VersionComparison) -> Iterator[RenderableType]:
    (a, b), (rows_a, rows_b) = comparison.versions, comparison.rows
    rows = (
        f"paired on {rows_a:,} labelled rows"
        if comparison.is_paired
        else f"unpaired, on {rows_a:,} and {rows_b:,} labelled rows"
    )
    days = f"{comparison.first_day} to {comparison.last_day}, " if comparison.first_day else ""
    yield plain(f"{b} against {a}, {days}{rows}")
    yield table(["F1", a, b, "change", "95% interval", "verdict"], list(map(_row, comparison.averages)), (0, 5))
    if comparison.roc_auc:
        row = ["ROC-AUC", *_row(comparison.roc_auc)[1:]]
        yield table(["ranking", a, b, "change", "95% interval", "verdict"], [row], (0, 5))
    shown = comparison.classes[:CLASSES_SHOWN]
    yield table(["class, worst first", a, b, "change", "joint interval", "verdict"], list(map(_row, shown)), (0, 5))
    if rest := len(comparison.classes) - len(shown):
        yield plain(f"{rest:,} more classes; --format json or .classes has them.")
    verdict = {"cannot tell": f"cannot tell {b} from {a}"}.get(
        comparison.verdict, f"{b} is {comparison.verdict} than {a}"
    )
    worse = [found.name for found in comparison.classes if found.verdict == "worse"]
    ranks = comparison.roc_auc.verdict if comparison.roc_auc else "cannot tell"
    yield plain(
        f"Verdict: {verdict} on {comparison.decided_by} F1."
        + (f" {b} is worse in {listing(worse)}." if worse else "")
        + ("" if ranks == "cannot tell" else f" {b} ranks the rows {ranks}."),
        "bold",
    )


def _row(found: Difference) -> list[str]:
    change = (
        ["-", "-"]
        if found.difference is None
        else [f"{found.difference:+.3f}", f"{found.lower:+.3f} to {found.upper:+.3f}"]
    )
    return [found.name, decimal(found.a), decimal(found.b), *change, found.verdict]
