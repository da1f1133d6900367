"""Real predictions from public models reproduce their published figures."""

import pandas as pd
import pytest

from tests.support import POOLED, PUBLIC_DATA, day, needs_public_data

pytestmark = needs_public_data
FIGURES = {
    "hint3": (0.521695, 0.425872, 0.517657),
    "cifar100": (0.692900, 0.692608, 0.692608),
    "20news": (0.923394, 0.922201, 0.923302),
    "audioset": (0.034166, 0.220968, 0.342802),
}


def test_published_figures(workspace):
    models = {}
    for name in FIGURES:
        rows = pd.read_parquet(PUBLIC_DATA / name / "predictions.parquet")
        workspace.write(f"{name}.parquet", rows.assign(predicted_at=[day(n % 3) for n in range(len(rows))]))
        models[name] = {"predictions": f"{name}.parquet"}
    models["hint3"]["reference"] = str(PUBLIC_DATA / "hint3/train_distribution.csv")
    models["audioset"]["task"] = "multilabel"
    for name in ("cifar100", "20news"):
        models[name]["taxonomy"] = str(PUBLIC_DATA / name / "taxonomy.csv")

    systems, published = (
        pd.read_parquet(PUBLIC_DATA / "hint3/all_systems.parquet"),
        pd.read_csv(PUBLIC_DATA / "hint3/published.csv"),
    )
    published["version"] = published.bot + published.platform + published.Threshold.astype(str)
    rows = systems.merge(published, on=["bot", "platform"])
    rows.loc[rows.score < rows.Threshold, "predicted_label"] = "NO_NODES_DETECTED"
    workspace.write("systems.parquet", rows.assign(predicted_at=day(2)))
    workspace.configure(models | {"systems": {"predictions": "systems.parquet"}}).run()

    last_week = f"period = '7d' and period_end = '{day(2)}'"
    cards = workspace.query(f"from fct_scorecard where {last_week}").set_index(["model_name", "model_version"])
    for name, figures in FIGURES.items():
        assert tuple(cards.loc[(name, "*"), ["accuracy", "macro_f1", "weighted_f1"]]) == pytest.approx(
            figures, abs=5e-7
        )
    assert len(published) == 135
    found = cards.loc["systems"].loc[published.version, ["accuracy", "weighted_f1"]]
    assert found.to_numpy() == pytest.approx(published[["Accuracy", "Weighted F1"]].to_numpy(), abs=1e-12)
    top = f"from fct_taxonomy_metrics where model_name = 'cifar100' and level = 1 and {POOLED} and {last_week}"
    assert workspace.value(f"select sum(recall * support) / sum(support) {top}") == pytest.approx(0.7985)

    live, trained = (
        set(pd.read_parquet(PUBLIC_DATA / "hint3/predictions.parquet").true_label),
        set(pd.read_csv(models["hint3"]["reference"]).label),
    )
    checks = workspace.query(f"from fct_data_quality where model_name = 'hint3' and day = '{day(2)}' and not passed")
    messages = checks.set_index("check_name").message
    assert messages["unknown_labels"] == "Not in the reference (1): 'NO_NODES_DETECTED'."
    assert len(trained - live) == 7
    assert messages["vanished_labels"].split("'")[1::2] == sorted(trained - live)
