"""The night's estimates, against scikit-learn on the labels that were withheld."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from benchmarks.estimated import CONFIDENT, Simulated, audit, daily_f1, labeled_only
from benchmarks.traffic import START
from evaluators.report.digest import weekly_digest
from evaluators.warehouse.publish import open_marts
from tests.support import POOLED, assert_same_marts

KEY = ["model_name", "model_version", "segment_name", "segment_value", "period", "period_end"]
SCORES = ["precision", "recall", "f1"]
LOG = Simulated(5, 1500).log(0, 42, harder_from=38).assign(model_version="v1")
LOG["region"] = np.where(LOG.prediction_id % 3, "north", "south")
STEADY = Simulated(5, 1500).log(1, 42)
LABELED_DAYS = 35


def on(number):
    return START + pd.Timedelta(days=number).to_pytimedelta()


def late(log, days=LABELED_DAYS):
    return labeled_only(log, log.number < days)


LOGS = {
    "late": late(LOG),
    "shorter": late(LOG)[LOG.number <= 38],
    "plain": late(LOG),
    "audited": labeled_only(STEADY, audit(STEADY, 0, 0.05)),
    "hasty": labeled_only(
        STEADY, (STEADY.number < 39) | (STEADY.true_label == "class_4") | (STEADY.prediction_id % 9 == 0)
    ),
    "young": late(STEADY[STEADY.number >= 31]),
    "replaced": late(LOG.assign(model_version=np.where(LOG.number < 39, "v1", "v2"))),
    "referenced": late(LOG[LOG.number >= 36], 0),
    "never": late(LOG[LOG.number >= 36], 0),
}
SETTINGS = {
    "late": {"segments": ["region"], "class_weights": {"class_1": 3}, "taxonomy": "taxonomy.csv"},
    "plain": {"columns": {}},
    "referenced": {"reference": "reference.csv"},
}
SETTINGS["shorter"] = SETTINGS["late"]


@pytest.fixture(scope="module")
def built(shared_project):
    def build(project):
        for name, log in LOGS.items():
            project.write(f"{name}.parquet", log)
        project.write("taxonomy.csv", "label,parent\n" + "".join(f"class_{n},group_{n // 2}\n" for n in range(5)))
        trained = LOG[LOG.number == 0].assign(split="train", predicted_label=lambda rows: rows.true_label)
        project.write("reference.csv", pd.concat([trained, LOG[LOG.number.between(1, 5)].assign(split="test")]))
        models = {name: {"predictions": f"{name}.parquet"} | CONFIDENT | SETTINGS.get(name, {}) for name in LOGS}
        project.configure(models).run(through=on(42))

    return shared_project("estimates", build)


def macro(project, name, period="day"):
    own = f"model_name = '{name}' and {POOLED} and period = '{period}' and average = 'macro' and basis <> 'labels'"
    return project.query(f"from fct_estimates where {own} order by period_end").set_index("period_end")


@pytest.mark.parametrize(
    ("mart", "exact", "key"),
    [("fct_estimates", "fct_metric_averages", "average"), ("fct_class_estimates", "fct_class_metrics", "label")],
)
def test_with_every_row_labelled_it_is_the_exact_score(built, mart, exact, key):
    columns, whole = ", ".join([*KEY, key, *SCORES]), "fct_scorecard where rows_unlabeled = 0"
    found = built.query(f"select {columns} from {mart} where label_coverage = 1 order by all")
    assert len(found) > 1000
    expected = built.query(
        f"select {columns} from {exact} semi join (from {whole}) using ({', '.join(KEY)}) order by all"
    )
    pd.testing.assert_frame_equal(found, expected)


def test_one_missing_label_moves_no_average_further_than_that_row_could(workspace):
    log = LOG[LOG.number < 2].assign(loss=lambda rows: rows.prediction_id % 7)
    workspace.write("taxonomy.csv", "label,parent\n" + "".join(f"class_{n},group_{n // 2}\n" for n in range(5)))
    workspace.write("logs/a.parquet", labeled_only(log, log.prediction_id != 5))
    workspace.configure(columns={"business_loss": "loss"}, taxonomy="taxonomy.csv", segments=["region"]).run()
    both = workspace.query(
        "select average, own.f1 - exact.f1 as gap from fct_estimates as own "
        f"inner join fct_metric_averages as exact using ({', '.join(KEY)}, average) where basis = 'sample'"
    )
    assert set(both.average) == {"macro", "micro", "weighted", "business", "dynamic", "hierarchical", "ancestor_set"}
    assert 0 < both.gap.abs().max() < 0.002


def test_harder_inputs_are_followed_with_a_confidence_and_not_without(built):
    truth, found, plain = daily_f1(LOG), macro(built, "late"), macro(built, "plain")
    assert list(found.index) == [on(number) for number in range(35, 42)]
    assert (found.f1 - truth).abs().max() < 0.035
    assert truth[found.index].between(found.f1_lower, found.f1_upper).sum() >= 6
    assert found.f1[on(37)] - found.f1[on(38)] > 0.1
    assert (plain.f1 - truth[on(20) : on(34)].mean()).abs().max() < 0.015


def test_every_slice_and_class_has_its_estimate(built):
    week = f"model_name = 'late' and period = '7d' and period_end = '{on(41)}'"
    rows = LOG[LOG.number >= 35]
    for found in built.query(f"from fct_class_estimates where {week}").itertuples():
        own = rows if found.segment_name == "*" else rows[rows.region == found.segment_value]
        truth = f1_score(own.true_label == found.label, own.predicted_label == found.label)
        assert found.f1 == pytest.approx(truth, abs=0.05)
        assert found.tp + found.fp == pytest.approx((own.predicted_label == found.label).sum())
    assert built.value(f"select count(*) from fct_class_estimates where {week}") == 2 * 3 * 5
    hierarchical = f"from fct_estimates where {week} and {POOLED} and average = 'ancestor_set'"
    same_group = rows.true_label.str[-1].astype(int) // 2 == rows.predicted_label.str[-1].astype(int) // 2
    expected = ((rows.true_label == rows.predicted_label).mean() + same_group.mean()) / 2
    assert built.value(f"select f1 {hierarchical}") == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("mart", ["fct_estimates", "fct_class_estimates"])
def test_a_days_estimate_uses_no_later_rows(built, mart):
    longer, shorter = (
        built.query(
            f"select * exclude (model_name) from {mart} where model_name = '{name}' "
            f"and period_end <= '{on(38)}' order by all"
        )
        for name in ("late", "shorter")
    )
    assert_same_marts({mart: longer}, {mart: shorter})


def test_the_record_is_what_would_have_been_said(built, workspace):
    record = built.query("from fct_estimate_record where model_name = 'late' and average = 'macro'").set_index("day")
    assert record.labeled_f1.to_numpy() == pytest.approx(daily_f1(LOG)[record.index].to_numpy(), abs=1e-12)
    assert set(record.days_ahead) == {7}
    workspace.write("logs/a.parquet", late(LOG, 28)[LOG.number <= 34])
    workspace.configure(**CONFIDENT, taxonomy=str(built.root / "taxonomy.csv")).run()
    said, figures = macro(workspace, "m").loc[on(34)], ["f1", "f1_lower", "f1_upper"]
    assert list(record.loc[on(34), figures]) == pytest.approx(list(said[figures]), abs=1e-9)


def test_labels_that_come_sooner_for_one_class_are_no_sample(built):
    found, truth = macro(built, "hasty"), daily_f1(STEADY)
    assert set(found.basis) == {"history"}
    assert (found.f1 - truth).abs().max() < 0.025
    own = f"model_name = 'hasty' and period = 'day' and period_end = '{on(41)}' and label = 'class_4'"
    assert built.value(f"select tp + fn from fct_class_estimates where {own}") == pytest.approx(
        ((STEADY.number == 41) & (STEADY.true_label == "class_4")).sum(), rel=0.15
    )


def test_an_audit_of_doubtful_rows_has_the_estimate_for_its_headline(built):
    found, truth = macro(built, "audited"), daily_f1(STEADY)
    assert (found.f1 - truth).abs().mean() < (daily_f1(LOGS["audited"]) - truth).abs().mean() / 5
    (facts,) = built.query("from dim_models where model_name = 'audited'").itertuples()
    assert (facts.is_audited, facts.state, facts.estimate_day) == (True, "ok", on(41))
    failed = built.query("from fct_data_quality where model_name = 'audited' and not passed")
    assert list(failed.check_name) == ["label_sample"]
    assert "have a confidence under" in failed.message[0]
    assert built.query("from fct_data_quality where check_name = 'label_sample'").model_name.tolist() == ["audited"]


def test_what_cannot_be_told_is_said_in_place_of_a_figure(built):
    young, replaced = macro(built, "young").iloc[-1], macro(built, "replaced").iloc[-1]
    assert np.isnan(young.f1_lower)
    assert "not been tested" in young.doubt
    assert np.isnan(replaced.f1)
    assert "too few labels" in replaced.doubt
    assert macro(built, "never").empty
    with open_marts(built.root / "output" / "marts.duckdb") as marts:
        digest = weekly_digest(marts, ["young"])
    assert f"No estimate for the 7 days to {on(41)}. It has not been tested" in digest
    assert f"{young.f1:.3f}" not in digest


def test_a_reference_serves_until_there_are_labels_but_not_its_training_rows(built):
    assert (macro(built, "referenced").f1 - daily_f1(LOG)).abs().mean() < 0.02


def test_nights_one_by_one_give_the_marts_of_one_run(built, workspace):
    workspace.configure({"audited": {"predictions": "log.parquet"} | CONFIDENT})
    for last in (38, 40, 41):
        workspace.write("log.parquet", LOGS["audited"][STEADY.number <= last])
        workspace.run(through=on(last + 1))
    nightly, whole = (
        {
            m: own.query(f"from {m} where model_name = 'audited' order by all")
            for m in ("fct_estimates", "fct_class_estimates")
        }
        for own in (workspace, built)
    )
    assert_same_marts(nightly, whole)
