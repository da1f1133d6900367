import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from tests.report.hostile import LABELS, MODEL, SEGMENT
from tests.support import day, make_log


def build_odd_project(project):
    log = make_log(16, 1500, LABELS, model_version=LABELS[:2], **{SEGMENT: LABELS[2:4], "label": LABELS})
    is_broken = (log["predicted_at"].dt.date >= day(14)) & (log["true_label"] == LABELS[0])
    log["predicted_label"] = np.where(is_broken, LABELS[1], log["predicted_label"])
    project.write("hostile/log.parquet", log)
    project.write("fresh/log.parquet", make_log(16, 50).drop(columns="true_label"))
    project.write("broken/log.csv", "<b>x</b>,y\n1,2\n")
    hostile = {
        "predictions": "hostile",
        "segments": [SEGMENT],
        "review_columns": ["label", SEGMENT],
        "taxonomy": {"separator": "/"},
        "columns": {"true_label": "true_label"},  # `label` would fit too
    }
    project.configure({MODEL: hostile, "fresh": {"predictions": "fresh"}, "broken": {"predictions": "broken"}})
    project.run(through=day(15))


@pytest.fixture(scope="session")
def odd_project(shared_project):
    """Hostile text in every place that takes users' text, beside a model with no labels and a blocked one."""
    return shared_project("odd_project", build_odd_project)


@pytest.fixture(scope="session")
def program():
    def find(*names):
        found = next(filter(None, map(shutil.which, names)), None)
        assert found, f"{names[0]} is not on PATH"
        return found

    return find


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium", "chromium-browser"))
