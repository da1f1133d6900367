"""The weekly digest, and the optional results that it shares with the page."""

import shutil

import duckdb
import pytest
from markdown_it import MarkdownIt

from evaluators.report.digest import weekly_digest
from evaluators.report.page import write_report
from evaluators.sql.schemas import mart_schemas
from evaluators.warehouse.publish import open_marts
from tests.report.hostile import LABELS, MODEL
from tests.support import POOLED, day

OPTIONAL_TITLES = ["Classes with no name yet", "scores rest on", "Features that moved", "against business figures"]


def digest_of(project, names=None):
    with open_marts(project.root / "output" / "marts.duckdb") as marts:
        return weekly_digest(marts, names)


@pytest.fixture
def marts(odd_project, tmp_path):
    with duckdb.connect(shutil.copy(odd_project.root / "output" / "marts.duckdb", tmp_path)) as connection:
        yield connection


def insert(marts, name, *rows):
    marts.execute(
        f"insert into {name} {mart_schemas()[name].select_in_duckdb(r | {'model_name': MODEL} for r in rows)}"
    )


def page_of(marts, folder):
    write_report(marts, folder / "page.html")
    return (folder / "page.html").read_text(encoding="utf-8").split("<footer>")[0]


def assert_no_markup(digest):
    html = MarkdownIt().render(digest)
    assert not [tag for tag in ("<script", "<img", "<a ", "<u>", "<b>", "<em>", "<!--") if tag in html]


def test_digest_has_the_week_of_the_marts(odd_project):
    of_model = f"model_name = '{MODEL}' and {POOLED}"
    card = odd_project.query(f"from fct_scorecard where {of_model} and period = '7d' order by period_end").iloc[-1]
    confused = odd_project.value(
        f"select sum(row_count) from fct_confusion where {of_model} and period_end > '{day(8)}' "
        f"and true_label = '{LABELS[0]}' and predicted_label = '{LABELS[1]}'"
    )
    digest = digest_of(odd_project, [MODEL])
    assert f"- Macro F1 {card['macro_f1']:.3f} ({card['macro_f1_change']:+.3f} on the week)" in digest
    assert f"since {day(14)}" in digest
    worst = digest.split("### Worst confusions\n\n")[1].splitlines()[0]
    assert worst.startswith(f"- `{LABELS[0]}` taken for `{LABELS[1]}`")
    assert worst.endswith(f" {confused:,.0f} rows")
    assert "fresh" not in digest


def test_digest_names_models_with_nothing_to_show(odd_project):
    digest = digest_of(odd_project, ["broken", "fresh", "unborn"])
    assert "## `broken`: Blocked\n\nCritical since 2026-03-16. The model is blocked. Nothing new is scored" in digest
    assert "350 rows, none labelled yet." in digest
    assert "## `unborn`\n\nNothing has been published yet." in digest


@pytest.mark.parametrize("label", [*LABELS, "`", "``<u>`", "`a``<u>b`", "\\`<u>", "a\n\n<u>", "_a_"])
def test_no_label_becomes_markup(marts, label):
    marts.execute("update fct_incidents set message = ?", [f"`{label}` is taken for `{label}`, like '{label}'."])
    marts.execute("update fct_scorecard set weakest_class = ?", [label])
    assert_no_markup(weekly_digest(marts, [MODEL, "broken"]))


def test_train_against_live_names_the_largest_gap(marts):
    week = {"model_version": "*", "segment_name": "*", "segment_value": "*", "period": "7d", "period_end": day(15)}
    marts.execute("update fct_class_distribution set reference_share = if(label = '01', 0.5, live_share)")
    insert(marts, "fct_distribution_drift", week | {"side": "true", "js_distance": 0.25})
    first, second = weekly_digest(marts, [MODEL]).split("live\n\n")[1].split("\n\n")[0].splitlines()
    assert first.endswith("true labels from the reference: 0.250")
    assert second.startswith("- `01`: 50.0% in training, ")


def test_optional_results_show_only_where_their_marts_have_rows(marts, tmp_path):
    assert not [title for title in OPTIONAL_TITLES if title in weekly_digest(marts) + page_of(marts, tmp_path)]
    found = {"discovered_on": day(8), "share": 0.042, "nearest_class": LABELS[1], "separation": 3.1, "pool_weight": 0.5}
    insert(
        marts,
        "fct_discovered_classes",
        found | {"label": "discovered-1", "status": "ramping", "example_ids": '["<u>7", "9"]'},
        found | {"label": "discovered-2", "status": "merged", "closed_on": day(14), "became": "gift"},
    )
    explained = {"model_version": "*", "label": "01", "weakness_rank": 1, "f1": 0.4, "explainability": 0.123}
    insert(marts, "fct_class_explainability", explained | {"is_trusted": False, "top_features": '["<u>size"]'})
    moved = {"label": "01", "feature": "price", "previous_version": "v1", "model_version": "v2"}
    insert(marts, "fct_class_features", moved | {"previous_share": 0.61, "share": 0.11, "share_change": -0.5})
    link = {"correlation": -0.77, "correlation_lower": -0.9, "correlation_upper": -0.6, "is_linked": True}
    insert(
        marts,
        "fct_kpi_correlations",
        link | {"kpi": "refunds", "metric": "macro_f1", "days": 30},
        {"kpi": "visits", "metric": "accuracy", "days": 2, "is_linked": False},
    )
    digest, page = weekly_digest(marts), page_of(marts, tmp_path)
    for text in [*OPTIONAL_TITLES, "discovered-1", "4.2%", "gift", "0.123", "61.0%", "11.0%", "-0.900 to -0.600"]:
        assert text in digest
        assert text in page
    assert "too low to trust" in digest
    assert "visits" not in digest
    assert "&lt;u&gt;7, 9" in page
    assert "cannot tell yet" in page
    assert_no_markup(digest)
