"""Estimates in the page."""

import numpy as np
import pytest

from benchmarks.estimated import CONFIDENT, audit, labeled_only
from tests.estimates.test_night import LOG, late, on
from tests.report.browser import cells, opened, report_of, traces
from tests.support import POOLED, call, score

pytestmark = pytest.mark.full


def test_the_page_carries_the_trend_on_as_an_estimate(workspace, browser):
    workspace.configure({"m": {"predictions": "log.parquet"} | CONFIDENT}).write("log.parquet", late(LOG))
    workspace.run(through=on(42))
    own = f"from fct_estimates where {POOLED} and period = '7d' and average = 'macro' and period_end >= '{on(34)}'"
    expected = workspace.query(f"{own} order by period_end")
    with opened(browser, report_of(workspace)) as page:
        line = [trace for trace in traces(page, "trend") if trace["name"] == "Macro, estimated"][-1]
        assert line["x"][:-1] == list(map(str, expected.period_end))
        assert np.allclose(line["y"][:-1], expected.f1, atol=1e-5)
        assert cells(page, "estimates")[0][3] == f"{expected.f1.iloc[-1]:.3f}"
        held = workspace.value("select count(*) from fct_estimate_record where is_held and average = 'macro'")
        assert f"The interval held on {held} of" in page.inner_text("section.estimate-record")
        assert "is estimated at" in page.inner_text(".card")


def test_a_scored_files_page_has_its_estimate(workspace, browser):
    rows, path = workspace.write("log.parquet", labeled_only(LOG, audit(LOG, 0))), workspace.root / "page.html"
    flags = ["--confidence", "confidence", "--by", "region"]
    call("score", rows, *flags, "--html", path)
    with opened(browser, path) as page:
        assert cells(page, "estimates")[0][3] == f"{score(rows, *flags)['estimate']['averages']['macro']['f1']:.3f}"
