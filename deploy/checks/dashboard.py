"""Load the demo into PostgreSQL, import the dashboard into a real Superset, and read it in a browser.

Usage: python -m deploy.checks.dashboard FOLDER
"""

import shutil
import sys
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg2
import pytest
import yaml
from playwright.sync_api import Page, Response, Route, sync_playwright

from deploy.checks.stack import Stack, open_stack
from tests.support import ROOT, Workspace

CHARTS = {
    yaml.safe_load(path.read_text())["slice_name"]: path.stem
    for path in (ROOT / "deploy" / "superset" / "dashboard" / "charts").iterdir()
}
Rows = list[dict[str, Any]]


class Dashboard:
    def __init__(self, page: Page, address: str) -> None:
        self.page, self.address = page, address
        self.outside: list[str] = []
        self._answers: list[Response] = []
        page.route(lambda url: not url.startswith(address), self._refuse)
        page.on("response", lambda answer: self._answers.append(answer) if "/chart/data" in answer.url else None)

    def _refuse(self, route: Route) -> None:
        self.outside.append(route.request.url)
        route.abort()

    def open(self, password: str) -> None:
        self.page.goto(f"{self.address}/login/")
        self.page.fill("#username", "admin")
        self.page.fill("#password", password)
        self.page.keyboard.press("Enter")
        self.page.wait_for_url("**/welcome/")
        self.page.goto(f"{self.address}/superset/dashboard/classwatch/")

    def choose(self, column: str, value: str) -> None:
        self.page.locator(f"input#NATIVE_FILTER-{column}").click(force=True)
        self.page.locator(".ant-select-item-option:visible").get_by_text(value, exact=True).click()
        self.page.get_by_role("button", name="Apply filters").click()

    def read(self) -> dict[str, Rows]:
        """Each chart's latest rows, once no more have come for a while."""
        seen = 0
        while not seen or seen < len(self._answers) or self.page.locator(".loading").count():
            seen = len(self._answers)
            self.page.wait_for_timeout(8000)
        listed = self.page.request.get(f"{self.address}/api/v1/dashboard/classwatch/charts").json()["result"]
        names = {chart["id"]: CHARTS[chart["slice_name"]] for chart in listed}
        found: dict[str, Rows] = defaultdict(list)
        for answer in self._answers:
            assert answer.ok, answer.text()
            if name := names.get((answer.request.post_data_json or {})["form_data"].get("slice_id")):
                found[name] = answer.json()["result"][0]["data"]
        return found


def compare(shown: dict[str, Rows], shop: Workspace, model: str, segment_value: str) -> None:
    """A chart that added pooled rows to a segment's would not match."""
    for name in CHARTS.values():
        assert shown[name], f"the chart {name} has no data"
    last = shop.value(f"select headline_day from dim_models where model_name = '{model}'")
    series = f"model_name = '{model}' and model_version = '*' and segment_value = '{segment_value}' and period = '7d'"
    week = f"{series} and period_end = '{last}'"
    classes = shop.query(f"from fct_class_metrics where {week}")
    shares = shop.query(f"from fct_class_distribution where {week} and side = 'true'")
    trend = list(shop.query(f"from fct_scorecard where {series} order by period_end")["macro_f1"])

    def by(key: str, chart: str, metric: str) -> dict[Any, Any]:
        return {row[key]: row[metric] for row in shown[chart] if row[metric] is not None}

    assert by("model_name", "scorecard", "the_macro_f1")[model] == pytest.approx(trend[-1])
    assert [f1 for _, f1 in sorted(by("period_end", "trends", "the_macro_f1").items())] == pytest.approx(trend)
    assert by("label", "classes", "the_f1") == pytest.approx(classes.set_index("label")["f1"].dropna().to_dict())
    assert sum(row["the_row_count"] for row in shown["confusion"]) == classes["fn"].sum()
    live = shares.set_index("label")["live_share"].to_dict()
    assert by("label", "train_against_live", "the_live_share") == pytest.approx(live)
    assert len(shown["alerts"]) == shop.value("select count(*) from fct_incidents")
    print(f"{model}, segment {segment_value}:", ", ".join(f"{name} {len(rows)} rows" for name, rows in shown.items()))


def assert_superset_only_reads_the_marts(stack: Stack) -> None:
    address = stack.server | {"database": "classwatch", "user": "superset"}
    with closing(psycopg2.connect(**address, password=stack.secrets["SUPERSET_DB_PASSWORD"])) as connection:
        cursor = connection.cursor()
        cursor.execute(
            "select distinct table_schema, privilege_type from information_schema.table_privileges "
            "where grantee = 'superset'"
        )
        assert cursor.fetchall() == [("classwatch", "SELECT")]


def main(folder: Path) -> None:
    with open_stack(folder) as stack, sync_playwright() as playwright:
        stack.up("superset")
        for name in ("demo", "superset-init"):  # every later `docker compose up` runs these again
            stack.started.remove(name)
            stack.up(name)
        assert_superset_only_reads_the_marts(stack)
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": 1700, "height": 2150})
        page.set_default_timeout(120_000)
        dashboard = Dashboard(page, f"http://127.0.0.1:{stack.local['SUPERSET_PORT']}")
        shop = Workspace(stack.state / "shop")
        try:
            dashboard.open(stack.secrets["SUPERSET_ADMIN_PASSWORD"])
            compare(dashboard.read(), shop, "products", "*")
            page.screenshot(path=folder / "dashboard.png")
            dashboard.choose("segment", "region = apac")
            compare(dashboard.read(), shop, "products", "apac")
            dashboard.choose("segment", "*")
            dashboard.choose("model_name", "returns")
            compare(dashboard.read(), shop, "returns", "*")
        finally:
            page.screenshot(path=folder / "dashboard-last.png")
        assert not dashboard.outside, f"the page called {dashboard.outside}"
    print(f"Passed. See {folder / 'dashboard.png'}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
