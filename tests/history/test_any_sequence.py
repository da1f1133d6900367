"""After any sequence of deliveries and failures, the marts hold what the writers meant."""

import itertools
import os

import numpy as np
import pytest

from evaluators.alerts.health.label_delay import label_delay
from evaluators.config.alerts import HEALTH_RULES
from evaluators.config.load import load_project
from evaluators.errors import WarehouseError
from evaluators.state.run import open_session
from evaluators.warehouse.engines.duckdb import DuckDBEngine
from tests.history.stories import cells_of
from tests.history.writers import DayFiles, Rolling
from tests.support import Workspace, assert_same_marts

NIGHTS = 9
SEEDS = range(int(os.environ.get("SEEDS", 3)))
KINDS = list(itertools.product([DayFiles, Rolling], [False, True]))


def run_on_a_full_disk(workspace, writes, monkeypatch):
    """The disk fills after so many writes. Says whether the run was done by then."""
    counter, replace, failure = itertools.count(), DuckDBEngine.replace, OSError(28, "No space left on device")

    def replace_or_fail(self, *arguments):
        if next(counter) >= writes:
            raise failure
        replace(self, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(DuckDBEngine, "replace", replace_or_fail)
        try:
            return workspace.run()
        except WarehouseError as error:
            if error.__cause__ is not failure:
                raise
    return None


def assert_as_meant(writer, record, follows_a_failure):
    story = f"{writer.name} after {writer.done}: {record.message}"
    # A run that failed may have been the one that found the fault.
    assert record.status in writer.statuses | ({"done"} if follows_a_failure else set()), story
    rows = writer.expected()
    assert writer.volume("rows_read") == list(rows.groupby(rows.predicted_at.dt.date).size()), story
    rows = rows[~rows.model_version.isin(writer.settings.get("shadow_versions", []))]
    assert writer.cells() == cells_of(rows.replace(writer.settings.get("label_map", {}))), story


def comparable(workspace):
    """All but what tells of the files: a day's status, rows that can no longer be shown, findings and past outages."""
    marts = workspace.marts(without=["fct_review_queue", "fct_class_examples"])
    # A shadow version is paired on the rows that the log still holds.
    unshadowed = "model_name in (select model_name from dim_models where shadow_versions = '[]')"
    marts["fct_version_comparisons"] = workspace.query(f"from fct_version_comparisons where {unshadowed} order by all")
    for name in ("fct_alerts", "fct_incidents"):
        # An outage opens when a run first finds it, which a fresh build cannot know. The open ones must be the same.
        rows, is_outage = marts[name], marts[name].likely_cause.isin(HEALTH_RULES)
        is_open = is_outage & rows.closed_on.isna()
        marts[f"open outages in {name}"] = rows.loc[is_open, ["model_name", "severity", "message"]].reset_index(
            drop=True
        )
        marts[name] = workspace.query(f"from {name} where likely_cause not in {HEALTH_RULES} order by all")
    checks = marts["fct_data_quality"]
    of_files = checks.check_name.isin(["late_labels", "expired_rows", "missing_days", "unusable_times"])
    volume = marts["fct_volume"].dropna(subset="day").drop(columns=["status", "note"])
    return marts | {
        "fct_volume": volume.reset_index(drop=True),
        "fct_data_quality": checks[~of_files].reset_index(drop=True),
    }


@pytest.mark.full
@pytest.mark.parametrize("seeds", [SEEDS[i : i + 5] for i in range(0, len(SEEDS), 5)], ids=str)
def test_any_sequence_of_deliveries_and_failures(tmp_path, monkeypatch, seeds):
    """Each seed drives four writers. A few seeds share a project, and so its nights, since starting dbt costs most."""
    random, live, fresh = np.random.default_rng(seeds), Workspace(tmp_path / "live"), Workspace(tmp_path / "fresh")
    writers = []
    for seed, (number, (kind, has_ledger)) in itertools.product(seeds, enumerate(KINDS)):
        own = np.random.default_rng([seed, number])
        writers.append(kind(live, f"seed{seed}_{number}", own, has_ids=own.random() < 0.5, has_ledger=has_ledger))
    for workspace in (live, fresh):
        workspace.write("tree.csv", "label,parent\na,p\nb,p\nc,q\n")
        workspace.write("train.csv", "label,count\na,5\nb,3\nz,1\n")
    for writer in writers:
        writer.start()
        writer.settings["segments"] = ["region"]

    is_read = True
    for night in itertools.count():
        live.configure({writer.name: writer.settings for writer in writers})
        if 0 < night < NIGHTS and random.random() < 0.25:
            records = run_on_a_full_disk(live, random.integers(30 * len(writers)), monkeypatch)
        else:
            records = live.run(full_refresh=random.random() < 0.1)
        for writer in writers if records else ():
            assert_as_meant(writer, records[writer.name], not is_read)
        is_read = bool(records)
        if night >= NIGHTS and not any(writer.undo for writer in writers):
            break
        for writer in writers:
            if night < NIGHTS or writer.undo:
                writer.act(is_read)

    for writer in writers:
        fresh.write(f"{writer.name}.parquet", writer.expected())
    settings = {w.name: w.settings | {"predictions": f"{w.name}.parquet", "labels": ""} for w in writers}
    # How long labels take decides which days are samples, and only a run of nights can learn it.
    with open_session(load_project(live.config)) as session:
        for name, own in settings.items():
            if (delay := label_delay(session, name)) is not None:
                own["checks"] = own.get("checks", {}) | {"label_delay_days": delay}
    fresh.configure(settings).run()
    assert_same_marts(comparable(live), comparable(fresh))
