"""The page, driven in a browser."""

import shutil
from itertools import pairwise

import duckdb
import numpy as np
import pytest
from playwright.sync_api import expect

from evaluators import evaluate
from evaluators.alerts.notification import Notice
from evaluators.report.page import write_evaluation_page, write_report
from evaluators.report.wording import percent
from evaluators.scoring.display import decimal
from tests.report.browser import PHONE, cells, draw_all, follow, opened, report_of, settled, switch, traces
from tests.report.hostile import LABELS, MODEL, SEGMENT
from tests.support import POOLED, day, make_log

pytestmark = pytest.mark.full


def test_first_screen_has_each_models_week_and_diagnosis(browser, demo):
    cards = demo.query(
        f"from dim_models join fct_scorecard using (model_name) where {POOLED} "
        "and period = '7d' and period_end = headline_day"
    )
    with opened(browser, report_of(demo)) as page:
        assert page.locator(".card").count() == len(cards)
        assert "Critical" in page.locator(".card").first.inner_text()
        for row in cards.itertuples():
            text = page.locator(".card", has=page.get_by_role("link", name=row.model_name, exact=True)).inner_text()
            averages = [row.macro_f1, row.micro_f1, row.weighted_f1] if row.primary_average != "binary" else []
            for figure in (row.primary_f1, *averages, row.weakest_f1):
                assert f"{figure:.3f}" in text
            assert f"{row.primary_f1_change:+.3f}" in text
            assert f"{row.label_coverage:.1%} labelled" in text
            assert row.weakest_class in text
        for message in demo.query("from fct_incidents where closed_on is null")["message"]:
            assert message.replace("`", "") in page.locator(".overview").inner_text()


@pytest.mark.parametrize(
    ("model", "period", "version", "name", "value"),
    [("products", "28d", "v2", "region", "apac"), ("tickets", "day", "v2", "*", "*")],
)
def test_switches_show_the_marts_numbers(browser, demo, model, period, version, name, value):
    end = demo.value(f"select headline_day from dim_models where model_name = '{model}'")
    series = (
        f"model_name = '{model}' and model_version = '{version}' "
        f"and segment_name = '{name}' and segment_value = '{value}'"
    )
    window = f"{series} and period = '{period}' and period_end = '{end}'"
    days = f"{series} and period_end between date '{end}' - {27 if period == '28d' else 0} and '{end}'"
    with opened(browser, report_of(demo)) as page:
        switch(page, "model", model)
        switch(page, "period", period)
        switch(page, "version", version)
        switch(page, "segment", label="All" if name == "*" else f"{name}: {value}")

        averages = demo.query(f"from fct_metric_averages where {window}")
        assert {row[0].lower().replace(" ", "_"): row[1:3] for row in cells(page, "averages")} == {
            row.average: [f"{row.f1:.3f}", f"{row.f1_lower:.3f}–{row.f1_upper:.3f}"] for row in averages.itertuples()
        }
        classes = demo.query(f"from fct_class_metrics where {window} order by f1, support desc")
        assert [(row[0].removesuffix(" †"), row[2], row[-1]) for row in cells(page, "class-scores")] == [
            (row.label, f"{row.f1:.3f}", f"{row.support:,.0f}") for row in classes.itertuples()
        ]
        truth, predicted, _, rows = cells(page, "pairs")[0]
        pair = f"true_label = '{truth}' and predicted_label = '{predicted}'"
        assert rows == f"{demo.value(f'select sum(row_count) from fct_confusion where {days} and {pair}'):,.0f}"

        macro = demo.query(
            f"from fct_metric_averages where {series} and period = '{period}' and average = 'macro' "
            f"and period_end <= '{end}' order by period_end"
        )
        band, line = traces(page, "trend")[:2]
        assert line["x"][:-1] == list(map(str, macro["period_end"]))
        assert line["y"][:-1] == pytest.approx(list(macro["f1"]), abs=1e-5)
        assert band["y"][: len(macro)] == pytest.approx(list(macro["f1_upper"]), abs=1e-5)
        shares = demo.query(f"from fct_class_distribution where {window} and side = 'true'")
        _, live = traces(page, "shares-true")
        assert sorted(live["x"]) == pytest.approx(sorted(shares["live_share"]), abs=1e-6)


def test_an_incident_leads_to_its_slice_and_class(browser, demo):
    with opened(browser, report_of(demo)) as page:
        follow(page.get_by_role("link", name="Look at region apac"))
        assert page.locator("#segment option:checked").inner_text() == "region: apac"
        assert cells(page, "class-scores")[0][0] == "cable"
        assert page.locator(".tree").get_by_text("cable").is_visible()
        assert not page.locator(".tree").get_by_text("kitchen").is_visible()
        page.locator(".tree summary", has_text="home").click()
        assert page.locator(".tree").get_by_text("kitchen").is_visible()
        draw_all(page)
        assert page.locator(".trend .annotation-text").all_text_contents() == ["▲ critical", "v2 begins"]
        assert all(section.locator(".meaning").inner_text() for section in page.locator("section:visible").all())


def test_the_address_holds_the_view_through_reload_back_and_forward(browser, demo):
    def view():
        settled(page)
        chosen = page.locator(".switches label:not([hidden]) option:checked").all_inner_texts()
        return chosen, cells(page, "averages"), page.locator("section.incidents:visible").all_inner_texts()

    with opened(browser, report_of(demo)) as page:
        seen = [view()]
        for name, label in [("model", "tickets"), ("version", "v2 (shadow)"), ("period", "28 days")]:
            switch(page, name, label=label)
            seen.append(view())
        follow(page.get_by_role("link", name="Look at region apac"))
        seen.append(view())
        assert all(one[0] != other[0] and one[1] != other[1] for one, other in pairwise(seen))
        for move, expected in [
            *((page.go_back, own) for own in seen[-2::-1]),
            *((page.go_forward, own) for own in seen[1:]),
        ]:
            move()
            expect(page.locator("section.averages tbody td").first).to_have_text(expected[1][0][1])
            assert view() == expected
            page.reload()
            settled(page)
            assert view() == expected
        page.goto(f"{report_of(demo).as_uri()}#model=products&segment=region&value=mars")
        expect(page.locator("#window")).to_contain_text("This view has no region mars")


def test_curves_pass_by_every_threshold_of_the_marts(browser, demo):
    end = demo.value("select headline_day from dim_models where model_name = 'risk'")
    window = f"model_name = 'risk' and period = '7d' and period_end = '{end}' and label = 'fraud'"
    marts, figures = (
        demo.query(f"from {name} where {window}") for name in ("fct_thresholds", "fct_probability_metrics")
    )
    with opened(browser, report_of(demo)) as page:
        switch(page, "model", "risk")
        assert cells(page, "probability")[0][:2] == ["ROC-AUC", f"{figures.roc_auc[0]:.3f}"]
        for section, axes in {
            "precision-recall": ["recall", "precision"],
            "roc": ["false_positive_rate", "recall"],
            "thresholds": ["threshold", "recall"],
        }.items():
            line = traces(page, section)[-1]
            gaps = abs(marts[axes].to_numpy()[:, None] - np.transpose([line["x"], line["y"]])).max(axis=2)
            assert gaps.min(axis=1).max() < 0.0201, section
        bins = demo.query(f"from fct_calibration where {window} order by bin")
        assert traces(page, "calibration")[-1]["y"] == pytest.approx(list(bins.observed_share), abs=1e-5)


def test_a_shadow_versions_rows_are_shown_apart(browser, demo):
    pooled = f"from fct_scorecard where model_name = 'tickets' and period = 'day' and {POOLED}"
    live = demo.value(f"select sum(rows_evaluated + rows_unlabeled) {pooled}")
    every = demo.value("select sum(rows_evaluated + rows_unlabeled) from fct_volume where model_name = 'tickets'")
    with opened(browser, report_of(demo)) as page:
        switch(page, "model", "tickets")
        rows = {trace["name"]: sum(trace["y"]) for trace in traces(page, "volume")}
        assert (rows["Labelled"] + rows["Unlabelled"], rows["Shadow versions"]) == (live, every - live)


def test_the_worst_groups_and_branches_come_first_and_long_labels_are_told_apart(browser, tmp_path):
    labels = [f"a long branch {n % 30}/class {n} of many, which all end in the very same words" for n in range(150)]
    log = make_log(1, 80_000, labels, accuracy=1, group=[f"g{n}" for n in range(80)])
    log = log[~log.group.isin(["g7", "g70"]) | (log.index % 2 == 0)]
    # Each other branch has one failed class. In this one every class is weak, and none has failed.
    is_weak = log.true_label.str.startswith("a long branch 29/") & (log.index % 5 > 1)
    is_wrong = is_weak | log.true_label.isin(labels[120:149]) | log.group.isin(["g7", "g70"])
    log["predicted_label"] = log.predicted_label.mask(is_wrong, labels[0])
    write_evaluation_page(evaluate(log, by="group", taxonomy={"separator": "/"}), tmp_path / "scored.html")
    with opened(browser, tmp_path / "scored.html") as page:
        assert {"group: g7", "group: g70"} < set(groups := page.locator("#segment option").all_inner_texts())
        assert len(groups) < 80
        assert {row[0] for row in cells(page, "segments")[:2]} == {"group: g7", "group: g70"}
        assert page.locator(".tree summary span").first.inner_text() == "a long branch 29"
        draw_all(page)
        assert len(set(page.locator(".heat-map .ytick").all_text_contents()) - {""}) == 20


def test_the_page_rounds_as_the_terminal_does(browser, demo):
    shares = [hits / rows for rows in (16, 80, 2000) for hits in range(rows + 1)]
    with opened(browser, report_of(demo)) as page:
        assert page.evaluate("shares => shares.map(decimal)", shares) == list(map(decimal, shares))
        assert page.evaluate("shares => shares.map(percent)", shares) == list(map(percent, shares))


def test_hostile_text_stays_text(browser, odd_project):
    with opened(browser, report_of(odd_project)) as page:
        switch(page, "model", MODEL)
        switch(page, "version", LABELS[1])
        switch(page, "segment", label=f"{SEGMENT}: {LABELS[3]}")
        draw_all(page)
        page.locator(".class-trend .chart").hover()
        assert {row[0].removesuffix(" †") for row in cells(page, "class-scores")} == set(LABELS)
        ticks = page.locator(".heat-map .ytick").all_text_contents()
        assert {label for label in LABELS if len(label) <= 22} <= set(ticks)
        assert LABELS[0] in page.locator(".overview").inner_text()
        assert page.evaluate("window.hacked") is None
        assert page.locator("img, .chart a, .overview u, .overview i, .overview script").count() == 0


def test_a_stale_or_thinly_labelled_model_looks_so(browser, workspace):
    log = make_log(14, 300)
    logs = {"sound": log, "stale": log[:1500], "thin": log.assign(true_label=log.true_label[::3])}
    for name, rows in logs.items():
        workspace.write(f"{name}.parquet", rows)
    workspace.configure({name: {"predictions": f"{name}.parquet"} for name in logs}).run(through=day(13))
    with opened(browser, report_of(workspace)) as page:
        for name, flags in {"sound": [], "stale": ["Stale"], "thin": ["Thinly labelled"]}.items():
            card = page.locator(".card", has=page.get_by_role("link", name=name, exact=True))
            switch(page, "model", name)
            for badges in (card.locator(".badge").all()[1:], page.locator("#window .badge").all()):
                assert [badge.inner_text().removeprefix("◆ ") for badge in badges] == flags
        assert "days ago" in page.locator("header").inner_text()


def test_models_with_no_labels_or_no_results_say_so(browser, odd_project):
    with opened(browser, report_of(odd_project)) as page:
        assert "Blocked" in page.locator(".card").first.inner_text()
        assert "<b>x</b>" in page.locator(".card").first.inner_text()
        switch(page, "model", "broken")
        assert "no results yet" in page.locator("#window").inner_text()
        switch(page, "model", "fresh")
        assert "no scores without true labels" in page.locator("#window").inner_text()
        assert sum(traces(page, "shares-predicted")[0]["x"]) == pytest.approx(1)
        assert page.locator("section.averages").count() == 0


def test_a_notifications_link_opens_its_model_and_slice_at_the_incident(browser, demo):
    for incident in demo.query("from fct_incidents where severity <> 'info'").itertuples():
        link = Notice(incident._asdict(), frozenset(), None).body("file:///report.html").splitlines()[-1]
        with opened(browser, report_of(demo)) as page:
            page.evaluate("hash => { location.hash = hash }", link.partition("#")[2])
            page.reload()
            settled(page)
            assert page.locator("#model").input_value() == incident.model_name
            assert incident.segment_value in page.locator("#segment").input_value()
            assert (
                0
                <= page.locator(f"[data-incident='{incident.incident_id}']").bounding_box()["y"]
                < page.viewport_size["height"]
            )


def test_a_phone_needs_no_sideways_scrolling(browser, demo, odd_project):
    for project in (demo, odd_project):
        with opened(browser, report_of(project), viewport=PHONE) as page:
            for number in range(page.locator("#model option").count()):
                switch(page, "model", index=number)
                draw_all(page)
                assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
                for link in page.locator(".class-scores a").all()[:1]:
                    follow(link)
                    draw_all(page)
                    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_day_with_no_score_breaks_the_line(browser, demo, tmp_path):
    with duckdb.connect(shutil.copy(demo.root / "output" / "marts.duckdb", tmp_path)) as marts:
        marts.execute("delete from fct_metric_averages where period_end = (select max(last_day) - 9 from dim_models)")
        write_report(marts, tmp_path / "report.html")
    with opened(browser, tmp_path / "report.html") as page:
        scores = traces(page, "trend")[1]["y"]
        assert [score is None for score in scores[-12:-1]] == [False, True, *[False] * 9]


def test_a_scored_file_of_a_thousand_classes_says_what_it_left_out(browser, tmp_path):
    log = make_log(1, 60_000, [f"group {n % 40}/class {n}" for n in range(1000)], fold=["1", "2"])
    result = evaluate(log, by="fold", taxonomy={"separator": "/"})
    write_evaluation_page(result, tmp_path / "scored.html")
    assert (tmp_path / "scored.html").stat().st_size < 10_000_000
    with opened(browser, tmp_path / "scored.html") as page:
        page.get_by_role("button", name="Show 200 more of 985").click()
        assert [row[0].removesuffix(" †") for row in cells(page, "class-scores")] == list(result.classes.index[:215])
        assert np.shape(traces(page, "heat-map")[0]["z"]) == (20, 20)
        assert "15 of 1,000 classes" in page.locator(".shares-true .meaning").inner_text()
        switch(page, "segment", label="fold: 2")
        assert cells(page, "averages")[0][1] == f"{result.groups['2'].averages['f1']['macro']:.3f}"


def test_label_sets_have_scores_and_no_matrix(browser, tmp_path):
    result = evaluate(y_true=[["a", "b"], ["b"], []], y_pred=[["a"], ["b", "c"], []], multilabel=True)
    write_evaluation_page(result, tmp_path / "sets.html")
    with opened(browser, tmp_path / "sets.html") as page:
        draw_all(page)
        assert [row[:2] for row in cells(page, "averages")] == [
            [name.capitalize(), f"{f1:.3f}"] for name, f1 in result.averages["f1"].items()
        ]
        assert page.locator(".heat-map").count() == 0
