"""Driving the page."""

import base64
import gzip
import json
import re
from contextlib import contextmanager

PHONE = {"width": 360, "height": 740}


@contextmanager
def opened(browser, path, address="", **options):
    """Fails on any console message, script error or request for more than the page itself."""
    page, trouble = browser.new_page(offline=True, **options), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("request", lambda request: request.url.startswith((path.as_uri(), "data:")) or trouble.append(request.url))
    page.goto(path.as_uri() + address)
    yield settled(page)
    page.close()
    assert trouble == []


def settled(page):
    page.wait_for_selector("#detail[aria-busy=false]", state="attached")
    return page


def switch(page, name, value=None, **choice):
    page.select_option(f"#{name}", value, **choice)
    settled(page)


def follow(link):
    link.click()
    settled(link.page)


def report_of(project):
    return project.root / "output" / "report.html"


def draw_all(page):
    settled(page).evaluate("plotlyLoaded.then(() => dispatchEvent(new Event('beforeprint')))")
    assert page.locator(".chart .plot-container").count() == page.locator(".chart").count()


def cells(page, section):
    """The text of each row of a section's table."""
    rows = settled(page).locator(f"section.{section}:visible tbody tr")
    return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))")


def traces(page, section):
    draw_all(page)
    return json.loads(page.locator(f"section.{section} .chart").evaluate("chart => JSON.stringify(chart.data)"))


def embedded(path):
    """Each model's data, with its tables still packed."""
    found = re.findall(r'class="model-data">(.*?)</script>', path.read_text(encoding="utf-8"))
    return {model["facts"]["model_name"]: model for model in map(json.loads, found)}


def all_text(path):
    """The page, and all that it holds of the models."""
    parts = [
        holder[name]
        for model in embedded(path).values()
        for holder in [model, *model["views"]]
        for name in holder.keys() & {"tables", "detail"}
    ]
    return path.read_text(encoding="utf-8") + "".join(gzip.decompress(base64.b64decode(own)).decode() for own in parts)
