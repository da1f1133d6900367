"""Links between metrics and business figures."""

import re
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from evaluators.config.options import Options
from evaluators.errors import InputError
from evaluators.sources.kpis import read_kpis
from evaluators.sql.workbench import connect
from evaluators.stats.correlation import LEVEL, link
from tests.support import day

RUNS = 400
TRENDS = {
    "lines": lambda noise: 0.5 * np.arange(len(noise)) + noise,
    "drifting walks": lambda noise: np.cumsum(0.5 + noise),
    "smooth walks": lambda noise: np.cumsum(1.5 + lfilter([1], [1, -0.6], noise)),
    "weekends": lambda noise: 0.2 * np.arange(len(noise)) + 10 * (np.arange(len(noise)) % 7 > 4) + noise,
}


def daily(values):
    return {day(number): float(value) for number, value in enumerate(values)}


@pytest.mark.parametrize("days", [21, 90])
@pytest.mark.parametrize("trend", TRENDS)
def test_unrelated_series_with_one_trend_are_linked_no_more_than_by_chance(trend, days):
    pairs = [[TRENDS[trend](noise) for noise in np.random.default_rng(s).normal(size=(2, days))] for s in range(RUNS)]
    assert np.median([np.corrcoef(*pair)[0, 1] for pair in pairs]) > 0.7
    # 5% and three standard errors.
    assert np.mean([link(*map(daily, pair)).p_value < LEVEL for pair in pairs]) < 0.083


def test_a_planted_link_is_found_and_the_interval_covers_it():
    found = []
    for seed in range(RUNS):
        metric, other = np.random.default_rng(seed).normal(size=(2, 60))
        found.append(link(daily(TRENDS["lines"](metric)), daily(TRENDS["weekends"](0.6 * metric + 0.8 * other))))
    assert np.mean([own.p_value < LEVEL for own in found]) > 0.9
    assert 0.92 < np.mean([own.correlation_lower < 0.6 < own.correlation_upper for own in found]) < 0.98


def test_a_change_never_spans_a_gap():
    series = daily(np.random.default_rng(0).normal(size=30))
    with_gaps = {when: -2 * value for when, value in series.items() if when not in (day(10), day(20))}
    found = link(series, with_gaps)
    assert (found.days, found.correlation) == (25, pytest.approx(-1))


@pytest.mark.parametrize("figure", [range(30), [5] * 30, [3, 1, 4, 1, 5]], ids=["steady", "constant", "short"])
def test_no_correlation_is_given_where_none_can_be_told(figure):
    assert link(daily(np.random.default_rng(0).normal(size=30)), daily(figure)).correlation is None


def read(workspace, written):
    return read_kpis(connect(), workspace.write("kpis.csv", written), Options(), workspace.root, "Europe/Paris")


def test_figures_are_read_as_a_spreadsheet_saves_them(workspace):
    written = "Sales report\n\nDay;KPI;Value\n25.03.2026;sales ;1.234,5\n26.03.2026;sales;n/a\n25.03.2026;churn;2,5%\n"
    assert read(workspace, written) == {"sales": {date(2026, 3, 25): 1234.5}, "churn": {date(2026, 3, 25): 0.025}}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("2026-03-01,sales,1\n2026-03-01,sales,2", "two values for 'sales' on 2026-03-01"),
        ("last week,sales,1", "'last week' is not a date"),
        ("2026-03-01,sales,lots", "'lots', which is not a number"),
        ("", "has no figures"),
    ],
)
def test_unclear_figures_are_refused(workspace, rows, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(workspace, f"date,name,value\n{rows}")


def test_the_demo_links_only_the_planted_figure(demo):
    found = demo.query("from fct_kpi_correlations").set_index(["kpi", "metric"])
    assert found.groupby("kpi")["is_linked"].mean().to_dict() == {"newsletter_signups": 0, "search_conversion": 1}
    log = pd.read_parquet(demo.root / "logs/products", columns=["predicted_at", "true_label", "predicted_label"])
    accuracy = (log["true_label"] == log["predicted_label"]).groupby(log["predicted_at"].dt.date).mean()
    figures = pd.read_csv(demo.root / "products_kpis.csv").query("name == 'search_conversion'")
    changes = pd.DataFrame({"x": accuracy.to_numpy(), "y": figures["value"].to_numpy()}).diff().dropna()
    changes -= changes.groupby(changes.index % 7).transform("mean")
    row = found.loc["search_conversion", "accuracy"]
    assert (row["days"], row["correlation"]) == (69, pytest.approx(changes["x"].corr(changes["y"]), abs=1e-9))
