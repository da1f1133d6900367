"""The report: one HTML file that needs no network.

Jinja writes what belongs to a whole model. What the switches change is embedded as JSON, and drawn by assets/*.js.
"""

import json
import re
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import duckdb
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from evaluators.drafts import replacing
from evaluators.report import wording
from evaluators.report.contents import ModelContents, View, read_contents
from evaluators.report.scored_file import as_marts
from evaluators.scoring.display import amount, decimal, f1_title
from evaluators.scoring.evaluation import Evaluation
from evaluators.sql.schemas import Row
from evaluators.sql.workbench import fetch

# Shared among the models. With the charting library's 4.7 MB, the page stays under 10 MB.
MOST_SLICES = 60
MOST_SLICE_BYTES = 3_500_000
SCRIPTS = ("dom.js", "charts.js", "trends.js", "scores.js", "probabilities.js", "labels.js", "address.js", "main.js")
_HERE = Path(__file__).parent


def write_report(marts: duckdb.DuckDBPyConnection, path: Path) -> None:
    model_count = len(fetch(marts, "from dim_models")) or 1
    models = read_contents(marts, most_slices=max(MOST_SLICES // model_count, 12))
    _write(path, models, result=None, has_data_docs=(path.parent / "data_docs" / "index.html").exists())


def write_evaluation_page(result: Evaluation, path: Path) -> None:
    _write(path, read_contents(as_marts(result), ["day"], MOST_SLICES), result=result, has_data_docs=False)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.globals |= {"STATES": wording.STATES}
    formats = (
        amount,
        decimal,
        f1_title,
        wording.percent,
        wording.signed,
        wording.counted,
        wording.where,
        wording.metric_title,
        wording.cause,
    )
    templates.filters |= {function.__name__: function for function in formats} | {"prose": _prose, "address": _address}
    return templates


def _write(path: Path, models: Sequence[ModelContents], **context: object) -> None:
    page = (
        _templates()
        .get_template("page.html")
        .render(
            models=models,
            data=[_model_json(model, MOST_SLICE_BYTES // len(models)) for model in models],
            style=_asset("page.css"),
            scripts=list(map(_asset, SCRIPTS)),
            plotly=_plotly(),
            **context,
        )
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _model_json(model: ModelContents, byte_budget: int) -> Markup:
    """The pooled slice, then as many of the others as fit."""
    slices: list[str] = []
    for _, views in groupby(model.views, lambda view: view.key["slice_rank"]):
        encoded = ",".join(_json(_view(view)) for view in views)
        byte_budget -= len(encoded.encode())
        if slices and byte_budget < 0:
            break
        slices.append(encoded)
    marks = [{name: row[name] for name in ("opened_on", "severity")} for row in model.sections["incidents"]]
    tables = {"incidents": marks, "versions": model.sections["versions"], "volume": model.sections["volume"]}
    about = _json({"facts": model.facts, "tables": {name: _packed(rows) for name, rows in tables.items()}})
    return Markup(f'{{"about":{about},"views":[{",".join(slices)}]}}')


def _view(view: View) -> Row:
    return {"key": view.key, "tables": {name: _packed(rows) for name, rows in view.sections.items()}}


def _packed(rows: list[Row]) -> list[list[Any]]:
    """Column names once, then the values of each row."""
    values = [[round(value, 7) if isinstance(value, float) else value for value in row.values()] for row in rows]
    return [list(rows[0]) if rows else [], *values]


def _json(value: object) -> str:
    """With no `<` in it, no label can end the script element that holds it."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str, allow_nan=False)
    return text.replace("<", r"\u003c")


def _address(row: Row, model_name: str) -> str:
    """The view of a row's slice, as assets/address.js reads it."""
    names = {"version": "model_version", "segment": "segment_name", "value": "segment_value"}
    narrowed = {name: row[column] for name, column in names.items() if row.get(column, "*") != "*"}
    return urlencode({"model": model_name, **narrowed})


def _prose(message: str) -> Markup:
    return Markup().join(
        Markup("<code>{}</code>").format(text) if is_label else _with_whole_dates(text)
        for text, is_label in wording.message_parts(message)
    )


def _with_whole_dates(text: str) -> Markup:
    """A line may not break at a date's hyphens."""
    return Markup(re.sub(r"\d{4}-\d\d-\d\d", r'<span class="date">\g<0></span>', str(escape(text))))


def _asset(name: str) -> Markup:
    return Markup((_HERE / "assets" / name).read_text(encoding="utf-8"))


def _plotly() -> Markup:
    """Found without importing plotly, which would take longer than writing the page."""
    package = find_spec("plotly")
    assert package and package.origin, "plotly is a dependency"
    return Markup((Path(package.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8"))
