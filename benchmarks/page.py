"""The report's size, and the time until its first chart is drawn in Chromium: the demo against 10,000 classes."""

import shutil
import statistics
import time

from playwright.sync_api import sync_playwright

from benchmarks.logs import FOLDER, Logs
from benchmarks.timing import CLASSWATCH, measure, project, row, run


def opening(browser, path):
    page, started = browser.new_page(offline=True, viewport={"width": 1280, "height": 1400}), time.perf_counter()
    page.goto(path.as_uri())
    page.wait_for_function("() => document.querySelector('.chart .plot-container')", polling=10)
    seconds = time.perf_counter() - started
    page.close()
    return seconds


def main():
    demo, many = FOLDER.absolute() / "projects/demo", Logs(100_000, 10_000).link(project("page"), range(30))
    shutil.rmtree(demo, ignore_errors=True)
    measure(CLASSWATCH, "demo", demo)
    run(many)
    pages = {"The demo": demo / "output/report.html", "10,000 classes in 15 slices": many / "output/report.html"}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        rounds = [[opening(browser, path) for path in pages.values()] for _ in range(7)]
    times = list(map(statistics.median, zip(*rounds, strict=True)))
    print("| Page | Size | Opens in | Against the demo |\n|---|---|---|---|")
    for (name, path), seconds in zip(pages.items(), times, strict=True):
        row(name, f"{path.stat().st_size / 1e6:.2f} MB", f"{seconds:.2f} s", f"{seconds / times[0]:.2f}")


if __name__ == "__main__":
    main()
