"""The data checks of a model's scores."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date

from evaluators.ingest.inputs import stored_score_names
from evaluators.ingest.label_faults import known_labels
from evaluators.labels.ids import POOLED
from evaluators.metrics.score_lookups import score_doubts, unmatched_columns, unusable_scores
from evaluators.quality.checks import Check, finding
from evaluators.sql.schemas import Row
from evaluators.state.run import Run


def score_checks(run: Run, name: str, volumes: list[Row], last: date) -> Iterator[Check]:
    """`volumes` are the model's rows of fct_volume."""
    engine, scheme, of_model = run.engine, run.scheme(name), run.engine.of_model(name)
    sizes = {row["day"]: row["rows_evaluated"] + row["rows_unlabeled"] for row in volumes if row["day"]}
    faults: dict[date, Counter[str]] = defaultdict(Counter)
    for row in engine.rows(
        f"select day, label, sum(row_count) as size from raw_score_cells where {of_model} and kind = 'fault' "
        "and segment_name = '*' group by day, label"
    ):
        faults[row["day"]][row["label"]] = int(row["size"])
    scored = f"select distinct day from score_cells where {engine.model_days(name, faults)}"
    used = {row["day"] for row in engine.rows(scored)} if faults else set()
    yield Check(
        "unusable_scores",
        "rows without a usable score",
        {day: faults[day].total() for day, size in sizes.items() if size},
        0,
        lambda day: unusable_scores(faults[day], sizes[day], day in used),
    )
    names, vocabulary = stored_score_names(run, name), known_labels(engine, name)
    doubts = list(filter(None, [unmatched_columns(scheme, names, vocabulary)]))
    lacking = vocabulary.true.keys() - {scheme.class_of(own, vocabulary.labels) for own in names}
    if "fct_probability_metrics" in engine.tables() and not doubts:
        for row in engine.rows(
            f"select * from fct_probability_metrics where {of_model} and {POOLED} and period = '28d' and label = '*' "
            "order by period_end desc limit 1"
        ):
            doubts += score_doubts(row, scheme, lacking)
    yield finding("scores", "findings", last, " ".join(doubts))
