"""The page in Firefox, which Playwright cannot drive in Debian's build."""

import pytest
from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.report.browser import report_of
from tests.support import POOLED

pytestmark = pytest.mark.full


@pytest.fixture
def firefox(program):
    options = FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    with Firefox(options, FirefoxService(program("geckodriver"))) as driver:
        driver.set_window_size(1280, 900)
        yield driver


def test_figures_links_reload_back_and_forward(firefox, demo):
    def texts(selector):
        return firefox.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(own => own.textContent)", selector
        )

    def wait_for(expected):
        shown = ".averages tbody tr:first-child td:nth-child(2), .class-heading dl div:first-child strong"
        WebDriverWait(firefox, 30, 0.05).until(lambda _: texts(shown) == [f"{expected:.3f}"])

    def f1(mart, period, where):
        return demo.value(
            f"select f1 from {mart} join dim_models using (model_name) where model_name = 'products' and {POOLED} "
            f"and period = '{period}' and period_end = headline_day and {where}"
        )

    macro = [f1("fct_metric_averages", period, "average = 'macro'") for period in ("7d", "28d")]
    cable, charger = (f1("fct_class_metrics", "28d", f"label = '{label}'") for label in ("cable", "charger"))
    firefox.get(report_of(demo).as_uri())
    wait_for(macro[0])
    Select(firefox.find_element("id", "period")).select_by_value("28d")
    wait_for(macro[1])
    firefox.find_element("id", "search").send_keys("cabl", Keys.ENTER)
    wait_for(cable)
    firefox.find_element("css selector", ".taken-for a").click()
    wait_for(charger)
    WebDriverWait(firefox, 30).until(lambda _: texts(".own-trend .ytick"))
    for move, expected in [
        *((firefox.back, own) for own in (cable, macro[1], macro[0])),
        *((firefox.forward, own) for own in (macro[1], cable)),
    ]:
        move()
        wait_for(expected)
        firefox.refresh()
        wait_for(expected)
    addresses = firefox.execute_script("return [...document.links].map(link => link.getAttribute('href'))")
    assert {address[0] for address in addresses} == {"#"}
    assert firefox.execute_script("return performance.getEntriesByType('resource').map(own => own.name)") == []
