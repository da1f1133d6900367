"""What only a run can misread: times, ids, late labels, and spellings that come on different nights."""

from datetime import UTC, date, datetime, timedelta

import pandas as pd
import pytest

from evaluators import InputError
from tests.history.stories import Stories, on, rows_of
from tests.support import CASES, POOLED, call, day, make_log

story = Stories()


def accuracy(m):
    return list(m.query("fct_scorecard", f"and {POOLED} and period = 'day' order by period_end").accuracy)


@story
def times_as_java_go_and_mail_write_them(m):
    m.write("logs/a.csv", (CASES / "time_spellings.csv").read_text() + "07/Mar/2026:23:00:00 -0500,a,a\n")
    yield
    assert m.volume("day") == [date(2026, 3, number) for number in (3, 4, 5, 6, 8)]


def advised(content, message, settings):
    def tale(m):
        m.write("logs/a.csv", content)
        yield
        assert message in m.record.message
        m.settings |= settings
        yield
        assert (m.volume("day"), accuracy(m)) == ([date(2026, 4, 3)], [1])

    return tale


for name, advice in {
    "date_order": ("ts,y_true,y_pred\n03/04/2026,a,a\n", "date_order: day_first", {"date_order": "day_first"}),
    "time_format": ("ts,y_true,y_pred\n3 of 4 in 2026,a,a\n", "time_format", {"time_format": "%d of %m in %Y"}),
    "a_time_column": (
        "when,y_true,y_pred\n2026-04-03,a,a\n",
        "{predicted_at: COLUMN}",
        {"columns": {"predicted_at": "when"}},
    ),
}.items():
    story(advised(*advice)).__name__ = f"the_advice_to_set_{name}_works"


@story
def the_advice_on_mixed_dates_and_on_the_times_of_labels_works(m):
    m.use_labels()
    m.write("logs/a.csv", "id,ts,y_pred\n1,25/03/2026,a\n2,03/26/2026,a\n")
    m.write("labels/a.csv", "id,label,labeled_at\n1,a,27 of 3\n")
    yield
    assert "set date_order" in m.record.message
    m.settings["date_order"] = "day_first"
    yield
    assert (m.volume("day"), "time_format" in m.record.message) == ([date(2026, 3, 25)], True)
    m.write("logs/a.csv", "id,ts,y_pred\n1,25 of 3 2026,a\n")
    m.write("labels/a.csv", "id,label,labeled_at\n1,a,27 of 3 2026\n")
    m.settings["time_format"] = "%d of %m %Y"
    yield
    assert accuracy(m) == [1]


@story
def a_day_of_classes_that_are_never_predicted_can_be_accepted(m):
    days = m.write_days([0]) | {1: rows_of(1).assign(true_label="new")}
    m.write("logs/1.csv", days[1])
    yield
    assert f"accept_days: [{on(1)}]" in m.record.message
    m.settings["accept_days"] = [on(1)]
    yield
    m.assert_scores(*days.values())


def restarting(advice, rows_evaluated):
    def tale(m):
        hours = [rows_of(0, 20, seed=hour, labels="a").assign(id=range(20)) for hour in range(24)]
        for hour, rows in enumerate(hours):
            m.write(f"logs/{hour}.csv", rows)
        yield
        assert "of 480 rows, 460 repeat an id" in m.record.message
        assert all(name in m.record.message for name in advice)
        assert not m.cells()
        m.settings |= advice
        yield
        assert m.volume("rows_evaluated") == [rows_evaluated]
        assert bool(m.finding("repeated_rows")) == (rows_evaluated < 480)

    return tale


story(restarting({"columns": {"prediction_id": "none"}}, 480)).__name__ = "ids_that_restart_hold_back_their_day"
story(restarting({"accept_days": [on(0)]}, 20)).__name__ = "rows_that_were_sent_again_can_be_accepted"


@story
def a_weight_in_the_labels_is_used(m):
    m.use_labels()
    m.write("logs/a.csv", f"id,ts,y_pred,model\n1,{on(0)},a,mine\n2,{on(0)},a,mine\n")
    m.write("labels/a.csv", "id,true_label,sample_weight\n1,a,9\n2,b,1\n")
    yield
    assert accuracy(m) == [0.9]
    m.write("labels/a.csv", "id,true_label,w,model\n1,a,3,mine\n2,b,1,mine\n2,a,1,other\n")
    m.settings |= {"columns": {"sample_weight": "w"}, "filter": {"model": "mine"}}
    yield
    assert accuracy(m) == [0.75]
    m.settings["columns"] = {"sample_weight": "typo"}
    yield
    assert "has no column 'typo'" in m.record.message


@story
def labels_that_cannot_be_used_are_refused(m):
    m.use_labels()
    m.write("logs/a.csv", f"id,ts,y_pred\n1,{on(0)},a\n")
    for columns, message in {
        "sample_weight\n1,a,-1": "'-1' is not a weight",
        "sampling_probability\n1,a,3": "'3' is not a probability",
        "sampling_probability,sample_weight\n1,a,0.1,10": "Keep one of them",
        "model_version\n1,a,v1\n1,b,v2": "different labels for different versions",
    }.items():
        m.write("labels/a.csv", f"id,true_label,{columns}\n")
        yield
        assert message in m.record.message
        assert not m.cells()


@story
def spellings_are_merged_across_nights_and_parted_again(m):
    m.settings["segments"] = ["region"]
    days = m.write_days([0], labels=["refund", "pay"], region=["north"])
    yield
    later = rows_of(1, 120, labels=["refund", "pay"], region=["north"])
    m.write("logs/1.csv", later.assign(true_label=later.true_label.str.upper(), region="North"))
    yield
    m.assert_scores(days[0], later)
    assert set(m.query("fct_scorecard").segment_value) == {"*", "North"}
    assert "'REFUND' as 'refund'" in m.finding("label_case")
    assert "'north' as 'North'" in m.finding("segment_case")
    m.write("logs/1.csv", later)
    yield
    assert set(m.query("fct_scorecard").segment_value) == {"*", "north"}
    assert not m.finding("label_case") + m.finding("segment_case")


test_story = story.as_test()


def test_a_handful_of_labels_gives_no_headline_anywhere(workspace):
    log = make_log(1, 2100, accuracy=1)
    workspace.write_days(
        log.assign(true_label=log.true_label.mask(log.true_label.duplicated() | (log.true_label > "b")))
    )
    shown = call("run", "-c", workspace.configure().config).stdout + call("digest", "-c", workspace.config).stdout
    page = (workspace.root / "output/report.html").read_text("utf-8").partition("<noscript>")[0]
    for text in (shown, page):
        assert "No headline. Only 2 of 2,100 rows have a true label" in text
        assert "1.000" not in text


def test_a_missing_label_comes_to_mean_something_as_days_pass(workspace, monkeypatch):
    today = datetime.now(UTC).date()
    workspace.write("logs/a.csv", pd.DataFrame({"id": range(4), "date": today - timedelta(3), "y_pred": [1, 1, 0, 0]}))
    workspace.write("labels/a.csv", "id,label\n0,1\n")
    workspace.configure(labels="labels", unlabeled={"means": 0, "after_days": 3}).run()
    assert workspace.value("select count(headline_day) from dim_models") == 0
    monkeypatch.setattr("evaluators.state.run.Run.today", today + timedelta(1))
    workspace.run()
    assert workspace.value("select precision from fct_class_metrics where label = '1' and period = 'day'") == 0.5


def test_compare_refuses_versions_whose_truths_differ(workspace):
    first = make_log(1, model_version=["v1"])
    second = first.assign(model_version="v2").replace({"d": "c"})
    workspace.write_days(pd.concat([first, second]))
    workspace.configure().run()
    with pytest.raises(InputError, match="truths differ .* 'd' against 'c'.*label_map"):
        call("compare", "m", "v1", "v2", "-c", workspace.config)
    workspace.configure(label_map={"d": "c"}).run()
    assert '"difference": 0.0' in call("compare", "m", "v1", "v2", "-c", workspace.config, "--format", "json").stdout
    assert workspace.value("select max(period_end) from fct_scorecard") == day(0)
