"""The report: one HTML file that needs no network.

Jinja writes what belongs to a whole model. What the switches change is embedded as JSON, and drawn by assets/*.js.
"""

import re
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlencode

import duckdb
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from evaluators.drafts import replacing
from evaluators.report import wording
from evaluators.report.contents import ModelContents, read_contents
from evaluators.report.packing import compressed
from evaluators.report.page_data import page_data
from evaluators.report.scored_file import as_marts
from evaluators.scoring.display import amount, decimal, estimate_line, f1_title
from evaluators.scoring.evaluation import Evaluation
from evaluators.sql.schemas import Row
from evaluators.sql.workbench import fetch

MOST_SLICES = 60  # shared among the models
_SCRIPTS = (
    *("dom", "data", "address", "tables", "charts", "trends", "scores", "probabilities", "labels", "mistakes"),
    *("estimates", "side_by_side", "one_class", "search", "switches", "main"),
)
_HERE = Path(__file__).parent


def write_report(marts: duckdb.DuckDBPyConnection, path: Path) -> None:
    model_count = len(fetch(marts, "from dim_models")) or 1
    models = read_contents(marts, most_slices=max(MOST_SLICES // model_count, 12))
    _write(path, marts, models, None)


def write_evaluation_page(result: Evaluation, path: Path) -> None:
    marts = as_marts(result)
    _write(path, marts, read_contents(marts, ["day"], MOST_SLICES), result)


def script() -> str:
    """The files of assets/ share one scope, and are linted as one."""
    return "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS)])


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.globals |= {"STATES": wording.STATES}
    formats = (
        amount,
        decimal,
        estimate_line,
        f1_title,
        wording.percent,
        wording.signed,
        wording.counted,
        wording.where,
        wording.metric_title,
        wording.cause,
    )
    templates.filters |= {function.__name__: function for function in formats}
    templates.filters |= {"prose": _prose, "address": _address, "evidence": _evidence, "label": _label}
    return templates


def _write(
    path: Path, marts: duckdb.DuckDBPyConnection, models: Sequence[ModelContents], result: Evaluation | None
) -> None:
    parts = {"style": _asset("page.css"), "script": Markup(script()), "plotly": _plotly()}
    data = list(map(Markup, page_data(marts, models)))
    page = _templates().get_template("page.html").render(models=models, data=data, result=result, **parts)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _address(row: Row, model_name: str, **more: str) -> str:
    """The view of a row's slice, as assets/address.js reads it."""
    names = {"version": "model_version", "segment": "segment_name", "value": "segment_value"}
    narrowed = {name: row[column] for name, column in names.items() if row.get(column, "*") != "*"}
    return urlencode({"model": model_name, **narrowed, **more})


def _evidence(incident: Row, model: ModelContents) -> str:
    """The address of the class, or else of the section, that shows an incident."""
    section = wording.EVIDENCE.get(incident["likely_cause"])
    if section is None and incident["label"] in model.labels:
        return _address(incident, model.name, **{"class": incident["label"]})
    return _address(incident, model.name, section=section or "trend")


def _label(text: str, model: ModelContents) -> Markup:
    """A link, if it is one of the model's classes."""
    link = Markup('<a class="label" href="#{}">{}</a>').format(_address({}, model.name, **{"class": text}), text)
    return link if text in model.labels else escape(text)


def _prose(message: str, model: ModelContents) -> Markup:
    return Markup().join(
        Markup("<code>{}</code>").format(_label(text, model)) if is_quoted else _with_whole_dates(text)
        for text, is_quoted in wording.message_parts(message)
    )


def _with_whole_dates(text: str) -> Markup:
    """A line may not break at a date's hyphens."""
    return Markup(re.sub(r"\d{4}-\d\d-\d\d", r'<span class="date">\g<0></span>', str(escape(text))))


def _asset(name: str) -> Markup:
    return Markup((_HERE / "assets" / name).read_text(encoding="utf-8"))


@cache
def _plotly() -> str:
    """Found without importing plotly, which would take longer than writing the page."""
    package = find_spec("plotly")
    assert package and package.origin, "plotly is a dependency"
    return compressed((Path(package.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8"))
