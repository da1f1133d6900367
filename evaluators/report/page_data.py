"""What the page's script draws from, as assets/data.js reads it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import duckdb

from evaluators.report.contents import ModelContents, View, sql
from evaluators.report.packing import EMPTY, as_json, large_tables, part, table
from evaluators.report.queue import queue_csv
from evaluators.sql.schemas import Row

# Shared among the models. The charting library adds 2 MB.
MOST_SLICE_BYTES = 12_000_000
_DETAIL = ("class_days", "class_facts", "class_pairs")
_MARKED = ("incident_id", "opened_on", "closed_on", "severity", "label")
_Tables = dict[object, dict[str, str]]


def page_data(marts: duckdb.DuckDBPyConnection, models: Sequence[ModelContents]) -> Iterator[str]:
    """JSON for each model. `read_contents` has been called on these marts."""
    marts.execute(f"create or replace temp table report_class_views as {sql('class_views')}")
    of_view = _large(marts, ("classes", *_DETAIL), "view_id")
    of_model = _large(marts, ("side_by_side", "examples"), "model_name")
    for model in models:
        is_scored = model.facts["headline_day"] is not None
        marks = [{n: row[n] for n in _MARKED} for row in model.sections["incidents"]]
        tables = {name: table(model.sections[name]) for name in ("versions", "volume", "queue", "record")}
        tables |= {"incidents": table(marks), "labels": table([{"label": own} for own in model.labels])}
        tables |= {"comparisons": table(model.sections["comparisons"] if is_scored else [])}
        tables |= {"queue_file": table([{"text": queue_csv(model.sections["queue"])}])}
        tables |= {name: rows if is_scored else EMPTY for name, rows in of_model[model.name].items()}
        views, room = list[Row](), MOST_SLICE_BYTES // len(models)
        for _, own in groupby(model.views, lambda view: view.key["slice_rank"]):
            packed = [_view(view, of_view[view.key["view_id"]], is_scored) for view in own]
            room -= sum(len(view["tables"]) + len(view["detail"]) for view in packed)
            if views and room < 0:  # the whole model comes first, and is always kept
                break
            views += packed
        yield as_json({"facts": model.facts, "tables": part(tables), "views": views})


def _view(view: View, large: dict[str, str], is_scored: bool) -> Row:
    large = {name: rows if is_scored or name == "class_facts" else EMPTY for name, rows in large.items()}
    tables = {name: table(rows) for name, rows in view.sections.items()} | {"classes": large["classes"]}
    return {"key": view.key, "tables": part(tables), "detail": part({name: large[name] for name in _DETAIL})}


def _large(marts: duckdb.DuckDBPyConnection, names: Sequence[str], key: str) -> _Tables:
    groups: _Tables = defaultdict(lambda: dict.fromkeys(names, EMPTY))
    for name in names:
        for own, rows in large_tables(marts, name, key).items():
            groups[own][name] = rows
    return groups
