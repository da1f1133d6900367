"""A class's own view, slices side by side, and the ways from one view to another."""

import csv
import json
from urllib.parse import parse_qs, urlencode

import pytest
from sklearn.metrics import f1_score

from evaluators import evaluate
from evaluators.report.page import write_evaluation_page
from tests.report.browser import cells, draw_all, follow, opened, report_of, settled, switch, traces
from tests.report.hostile import LABELS, MODEL
from tests.support import POOLED, call, make_log

pytestmark = pytest.mark.full


def heading(page):
    return settled(page).locator(".class-heading h2").text_content()


def test_a_class_has_the_marts_figures(browser, demo):
    end = demo.value("select headline_day from dim_models where model_name = 'products'")
    series = "model_name = 'products' and label = 'boots' and period = '7d'"
    slices = demo.query(f"from fct_class_metrics where {series} and period_end = '{end}' order by round(f1, 3)")
    (own,) = slices.query("model_version == segment_name").itertuples()
    days = f"model_name = 'products' and {POOLED} and period_end between date '{end}' - 6 and '{end}'"
    with opened(browser, report_of(demo)) as page:
        follow(page.locator(".class-scores").get_by_role("link", name="boots"))
        assert heading(page) == "boots"
        figures = page.locator(".class-heading strong").all_inner_texts()
        assert figures == [*(f"{x:.3f}" for x in (own.f1, own.precision, own.recall)), f"{own.support:,.0f}"]
        trend = demo.query(f"from fct_class_metrics where {series} and {POOLED} order by period_end")[-60:]
        band, line = traces(page, "own-trend")
        assert line["x"][:-1] == list(map(str, trend.period_end))
        assert [*line["y"][:-1], *band["y"][:60]] == pytest.approx([*trend.f1, *trend.f1_upper], abs=5.1e-4)
        for section, side, other in [("taken-for", "true", "predicted"), ("taken-for-it", "predicted", "true")]:
            pairs = demo.query(
                f"select {other}_label, format('{{:,}}', sum(row_count)) from fct_confusion where {days} and "
                f"{side}_label = 'boots' and {other}_label <> 'boots' "
                "group by 1 order by sum(row_count) desc, 1 limit 5"
            )
            assert [row[:2] for row in cells(page, section)] == pairs.values.tolist()
        others = slices.query("model_version != segment_name")
        assert [row[2] for row in cells(page, "own-slices")] == [f"{f1:.3f}" for f1 in others.f1]
        (share,) = demo.query(
            f"from fct_class_distribution where {series} and {POOLED} and period_end = '{end}' and side = 'true'"
        ).itertuples()
        assert cells(page, "own-shares")[0][1:] == [f"{share.live_share:.1%}", f"{share.reference_share:.1%}"]
        examples = demo.query("from fct_class_examples where label = 'boots' order by position")
        assert [row[:2] + row[3:4] for row in cells(page, "examples")] == [
            ["boots", row.predicted_label, row.prediction_id] for row in examples.itertuples()
        ]
        switch(page, "period", "28d")
        page.reload()
        assert heading(page) == "boots"
        assert page.locator(".class-heading strong").all_inner_texts() != figures


def test_every_link_stays_in_the_page_and_opens_what_it_names(browser, demo):
    """Each kind of link is followed once: by its section, and by what its address holds."""
    followed = set()
    with opened(browser, report_of(demo)) as page:
        starts = ["#model=products&class=cable", "#model=products", "#model=tickets", "#model=risk"]
        for start in starts:
            page.evaluate("go", start)
            links = page.locator("a:visible").evaluate_all(
                "links => links.map(a => [a.getAttribute('href'), a.closest('section, article, main').className])"
            )
            for address, place in links:
                assert address.startswith(("#", "data:text/csv"))
                wanted = {name: value for name, (value,) in parse_qs(address[1:]).items()}
                if address[0] != "#" or (kind := (place.split()[:1] == ["card"] or place, *wanted)) in followed:
                    continue
                followed.add(kind)
                page.evaluate("go", start)
                follow(page.locator(f"a[href='{address}']:visible").first)
                assert "This view has no" not in page.locator("#window").inner_text()
                assert page.locator("#model").input_value() == wanted.get("model", "products")
                assert page.locator(".class-heading h2").all_inner_texts() == [wanted.get("class")][: "class" in wanted]
                assert wanted.get("value", "") in page.locator("#segment").input_value()
    assert len(followed) > 15


def test_a_models_review_queue_has_its_own_rows(browser, demo):
    with opened(browser, report_of(demo), "#model=tickets") as page, page.expect_download() as saved:
        page.get_by_role("link", name="Save these rows").click()
        rows = list(csv.DictReader(saved.value.path().read_text("utf-8-sig").splitlines()))
    queue = demo.query("from fct_review_queue where model_name = 'tickets' order by position")
    assert [row["prediction_id"] for row in rows] == list(queue.prediction_id)


@pytest.mark.parametrize("model", ["products", "tickets"])
def test_versions_have_the_verdict_of_compare(browser, demo, model):
    (stored,) = demo.query(f"from fct_version_comparisons where model_name = '{model}' and label = '*'").itertuples()
    asked = call("compare", model, stored.champion, stored.model_version, "-c", demo.config, "--format", "json")
    told = json.loads(asked.stdout)
    assert told["is_paired"] == (model == "tickets")
    with opened(browser, report_of(demo), f"#model={model}") as page:
        verdict, macro = page.locator(".verdict").inner_text(), told["averages"][0]
        assert verdict.startswith(told["verdict"].capitalize())
        assert f"{macro['difference']:+.3f} ({macro['lower']:+.3f} to {macro['upper']:+.3f})" in verdict
        cards = demo.query(
            f"from fct_scorecard join dim_models using (model_name) where model_name = '{model}' "
            "and period = '7d' and period_end = headline_day order by macro_f1"
        )
        for section, rows in {"versions": "segment_name == '*'", "segments": "model_version == '*'"}.items():
            expected = cards.query(f"{rows} and model_version != segment_name").macro_f1
            assert [row[2] for row in cells(page, section)] == [f"{f1:.3f}" for f1 in expected]


def test_any_of_ten_thousand_classes_is_found_by_keyboard_and_tables_sort_and_filter(browser, tmp_path):
    labels = [f"类别 {number}" for number in range(10_000)]
    log = make_log(1, 100_000, labels, fold=["x", "y"])
    log.loc[:9999, "true_label"] = labels
    write_evaluation_page(evaluate(log, by="fold"), path := tmp_path / "scored.html")
    with opened(browser, path) as page:
        page.locator("#search").focus()
        page.keyboard.type("别 ７77")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        assert heading(page) == labels[777]
        expected = [
            f"{f1_score(own.true_label == labels[777], own.predicted_label == labels[777]):.3f}"
            for own in (log, log[log.fold == "x"], log[log.fold == "y"])
        ]
        assert page.locator(".class-heading strong").first.inner_text() == expected[0]
        assert [row[2] for row in cells(page, "own-slices")] == sorted(expected[1:])
        follow(page.get_by_role("link", name="All classes"))
        support = page.locator(".class-scores").get_by_role("button", name="Support")
        for _ in range(2):
            support.press("Enter")
        largest = log.true_label.value_counts()[:3]
        assert [(row[0], row[-1]) for row in cells(page, "class-scores")[:3]] == [
            (label, f"{rows:,}") for label, rows in largest.items()
        ]
        page.locator(".class-scores input").fill("别 999")
        assert {row[0].removesuffix(" †") for row in cells(page, "class-scores")} == {labels[999], *labels[9990:]}
        assert len(cells(page, "segments")) == 2


def test_a_charts_label_opens_its_class_and_hostile_names_survive_the_address(browser, odd_project):
    with opened(browser, report_of(odd_project), f"#{urlencode({'model': MODEL})}") as page:
        draw_all(page)
        follow(page.locator(".heat-map .ytick text").first)
        assert heading(page) == LABELS[0]
        for label in LABELS:
            page.fill("#search", label)
            page.press("#search", "Enter")
            assert heading(page) == label
        draw_all(page)
        assert page.evaluate("window.hacked") is None


def test_dark_mode_reaches_the_charts(browser, demo):
    with opened(browser, report_of(demo), color_scheme="dark") as page:
        draw_all(page)
        paper = page.locator("section.trend").evaluate("box => getComputedStyle(box).backgroundColor")
        ink = page.locator(".trend .xtick text").first.evaluate("tick => getComputedStyle(tick).fill")
        paper, ink = (sum(map(int, own[4:-1].split(","))) / 3 for own in (paper, ink))
        assert paper < 50 < 150 < ink


def test_the_demos_page_is_small(demo):
    assert report_of(demo).stat().st_size < 3_000_000
