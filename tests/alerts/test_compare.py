import json

import numpy as np
import pandas as pd
import pytest

from evaluators import InputError
from tests.support import call, make_log, sklearn_scores


def test_versions_are_paired_where_they_scored_the_same_ids(workspace):
    old = make_log(2, 1500)
    broken = old.assign(predicted_label=old.predicted_label.mask((old.true_label == "d") & (old.index % 5 == 0), "a"))
    elsewhere = broken.assign(prediction_id=broken.prediction_id + 500_000)
    versions = {"old": old, "same": old, "broken": broken, "elsewhere": elsewhere}
    workspace.write_days(pd.concat(rows.assign(model_version=name) for name, rows in versions.items()))
    workspace.configure().run()

    def compare(a, b):
        done = call("compare", "m", a, b, "-c", workspace.config, "--format", "json", "--fail-on-regression")
        return json.loads(done.stdout) | {"exit_code": done.exit_code}

    paired, unpaired = compare("old", "broken"), compare("old", "elsewhere")
    assert (paired["is_paired"], paired["verdict"], paired["exit_code"]) == (True, "worse", 1)
    assert paired["classes"][0]["name"] == "d"
    assert unpaired["is_paired"] is False
    macro = paired["averages"][0]
    assert macro["difference"] == pytest.approx(
        sklearn_scores(broken, "macro")[2] - sklearn_scores(old, "macro")[2], abs=1e-12
    )
    draws = np.random.default_rng(0).integers(len(old), size=(150, len(old)))
    codes = [rows[["true_label", "predicted_label"]].map(ord) for rows in (old, broken)]
    spread = np.std(
        [
            sklearn_scores(codes[1].iloc[rows], "macro")[2] - sklearn_scores(codes[0].iloc[rows], "macro")[2]
            for rows in draws
        ]
    )
    assert macro["upper"] - macro["lower"] == pytest.approx(2 * 1.96 * spread, rel=0.2)
    assert unpaired["averages"][0]["upper"] - unpaired["averages"][0]["lower"] > 2 * (macro["upper"] - macro["lower"])

    assert [compare("broken", "old")[key] for key in ("verdict", "exit_code")] == ["better", 0]
    assert "cannot tell same from old" in call("compare", "m", "old", "same", "-c", workspace.config).stdout
    with pytest.raises(InputError, match="no version 'new'. It has 'broken', "):
        compare("old", "new")

    # Rows that were sent again since the run still count once.
    resent = [rows.assign(model_version=name) for name, rows in versions.items()]
    workspace.write_days(pd.concat([*resent, resent[2].query("true_label == 'd'")]))
    assert compare("old", "broken") == paired
