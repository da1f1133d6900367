"""An estimated drop, night after night, until its labels come."""

from benchmarks.estimated import CONFIDENT, Simulated, audit, labeled_only
from tests.estimates.test_night import LOG, STEADY, late, on
from tests.support import POOLED, call

HOOK = {"notify": [{"url_env": "HOOK"}]}


def episodes(workspace):
    return workspace.query("from fct_alerts where label is null and rule like '%drop'")


def test_it_becomes_the_real_incident_and_nobody_is_told_twice(workspace, receiver):
    workspace.configure({"m": {"predictions": "log.parquet"} | CONFIDENT}, **HOOK).write("log.parquet", late(LOG))
    printed = " ".join(call("run", "-c", workspace.config, "--through", on(42)).stdout.split())
    week = f"from fct_estimates where {POOLED} and period = '7d' and period_end = '{on(41)}' and average = 'macro'"
    assert f"Macro F1 is estimated at {workspace.value(f'select f1 {week}'):.3f}" in printed
    (episode,) = episodes(workspace).itertuples()
    assert (episode.rule, episode.severity, episode.opened_on) == ("estimated_drop", "warning", on(38))
    assert episode.message.startswith("These figures are estimates")
    that_day = week.replace("'7d'", "'day'").replace(str(on(41)), str(on(38)))
    assert f" to {workspace.value(f'select f1 {that_day}'):.2f} ({on(38)})." in episode.message
    assert "Recall fell across the classes" in episode.message
    (notice,) = receiver.received
    assert notice["title"].endswith("by estimate")

    for days in (39, 42):
        workspace.write("log.parquet", late(LOG, days))
        workspace.run(through=on(42))
        (episode,) = episodes(workspace).itertuples()
        assert (episode.rule, episode.severity, episode.opened_on) == ("average_drop", "critical", on(38))
        assert "estimate" not in episode.message
        assert workspace.value("select count(*) from fct_incidents") == len(receiver.received) == 1


def test_it_closes_when_the_labels_show_no_drop(workspace, receiver):
    """The model has only grown modest."""
    log = STEADY.assign(confidence=STEADY.confidence.where(STEADY.number < 38, STEADY.confidence**3))
    model = {"predictions": "log.parquet", "alerts": {"mute": [{"rule": "score_shift"}, {"rule": "calibration_drift"}]}}
    workspace.configure({"m": model | CONFIDENT}, **HOOK).write("log.parquet", late(log))
    workspace.run(through=on(42))
    assert workspace.value("select state from dim_models") == "warning"

    workspace.write("log.parquet", log)
    for _ in range(2):
        workspace.run(through=on(42), full_refresh=True)
        (episode,) = episodes(workspace).itertuples()
        assert (episode.rule, episode.closed_by, episode.closed_on) == ("estimated_drop", "labels", on(41))
        assert episode.message.count("do not show this drop") == 1
        assert workspace.value("select state from dim_models") == "ok"
    assert len(receiver.received) == 1


def test_an_audited_model_is_alerted_from_its_estimate_and_a_mute_silences_that(workspace):
    log = Simulated(5, 4000).log(2, 32, harder_from=30, harder=1.5)
    workspace.write("log.parquet", labeled_only(log, audit(log, 0)))
    model = {"predictions": "log.parquet"} | CONFIDENT
    workspace.configure({"m": model, "muted": model | {"alerts": {"mute": [{"rule": "estimated_drop"}]}}})
    printed = call("run", "-c", workspace.config, "--through", on(32)).stdout
    found = episodes(workspace).query("rule == 'estimated_drop'")
    assert list(zip(found.model_name, found.opened_on, strict=True)) == [("m", on(30))]
    assert "~0." in printed
