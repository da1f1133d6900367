"""Whether two versions rank the rows equally well: DeLong's test, on their scores' bins."""

from contextlib import closing
from datetime import date

import pyarrow as pa

from evaluators.ingest.rows import exposed, stored_selection
from evaluators.ingest.scores import hand_over_scores
from evaluators.metrics.comparison import Difference, difference
from evaluators.metrics.rankings import MODEL, Rankings
from evaluators.sql.templates import inlined, render
from evaluators.sql.workbench import connect
from evaluators.state.run import Run
from evaluators.stats.class_days import Slice
from evaluators.warehouse.class_days import slice_ids
from evaluators.warehouse.dictionary import load_dictionary
from evaluators.warehouse.score_days import pooled_score_cells

# Bins put each area off by up to this much, so a smaller difference is no evidence.
_BINNING_ERROR = 1e-4


def ranking_difference(run: Run, name: str, versions: tuple[str, str], days: list[date], is_paired: bool) -> Difference:
    engine, model, ids = run.engine, run.project.models[name], load_dictionary(run.engine).classes
    positive = ids.get(model.positive and run.scheme(name).class_of(model.positive, ids))
    with closing(connect()) as connection:
        if is_paired:
            connection.register("pairs", _paired_bins(run, name, versions, days))
            tables = [connection.sql(render("one_side", side=side)).to_arrow_table() for side in "ab"]
        else:
            series = slice_ids(engine, name, model.is_multilabel)
            tables = [pooled_score_cells(engine, series[Slice(version)], days) for version in versions]
        found = Rankings(connection, tables, positive, model.is_multilabel).figures()
        a, b = (found.get((side, MODEL), {"roc_auc": None, "variance": 0}) for side in (0, 1))
        variance = a["variance"] + b["variance"]
        if is_paired:
            ((remaining,),) = connection.execute(render("unshared_variance", positive=positive)).fetchall()
            variance *= 1 if remaining is None else remaining
    return difference("roc_auc", a["roc_auc"], b["roc_auc"], variance + _BINNING_ERROR**2, 1)


def _paired_bins(run: Run, name: str, versions: tuple[str, str], days: list[date]) -> pa.Table:
    engine, selection = run.engine, stored_selection(run, name, days)
    with selection.log.source.errors(), exposed(run, [selection], with_ids=True) as variables:
        cells = f"select * from raw_cells where {engine.model_days(name, days)} and segment_name = '*'"
        holds = [*variables["classwatch_holds"], *hand_over_scores(run, name, selection.log, cells)]
        rows = inlined("int_scored_rows", engine.kind, {**variables, "classwatch_holds": holds})
        query = render("paired_bins", engine.kind, rows=rows, versions=list(map(engine.quote, versions)))
        return engine.workbench.sql(f"from {engine.to_workbench(query)}").to_arrow_table()
