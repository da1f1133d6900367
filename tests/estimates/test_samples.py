"""Choosing rows to label, and labels that say how they were drawn."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from benchmarks.estimated import CONFIDENT, Simulated, labeled_only
from evaluators import InputError
from evaluators.estimates.allocation import chances, draws
from tests.support import POOLED, call

LOG = Simulated(12, 2000, tail=1.8).log(3, 9).assign(prediction_id=lambda log: "-id" + log.prediction_id.astype(str))
WEEK = LOG[LOG.number >= 2].set_index("prediction_id")
LAST_WEEK = f"{POOLED} and period = '7d' and period_end = '{WEEK.predicted_at.max().date()}'"


@given(st.lists(st.tuples(st.floats(0, 5), st.integers(1, 300)), min_size=1, max_size=12), st.integers(1, 900))
def test_each_group_is_drawn_as_often_as_its_chance_says(groups, labels):
    worth, sizes = np.array(groups).T
    chance = chances(worth, sizes, labels)
    assert ((chance > 0) & (chance <= 1)).all()
    drawn = np.array([draws(chance, sizes, seed) for seed in range(300)])
    assert set(drawn.sum(axis=1)) == {min(labels, sizes.sum())}
    assert (drawn <= sizes).all()
    assert drawn.mean(axis=0) == pytest.approx(chance * sizes, abs=0.12)


def test_a_sample_is_a_labels_file_whose_weights_give_way_to_real_labels(workspace):
    workspace.write("logs/a.parquet", labeled_only(LOG, LOG.number < 0).assign(text="=1+1"))
    workspace.configure(**CONFIDENT, labels="labels/*.csv", review_columns=["text"])
    with pytest.raises(InputError, match="Run `classwatch run` first"):
        call("sample", "m", "-c", workspace.config)
    workspace.run()
    shares = f"select label, live_share from fct_class_distribution where {LAST_WEEK} and side = 'predicted' order by 1"
    before = workspace.query(shares)
    printed = call("sample", "m", "-c", workspace.config, "-n", 400).stdout
    assert printed == call("sample", "m", "-c", workspace.config, "-n", 400).stdout
    assert printed != call("sample", "m", "-c", workspace.config, "-n", 400, "--seed", 1).stdout
    asked = pd.read_csv(io.StringIO(printed))
    assert set(asked["about text"]) == {"'=1+1"}
    drawn = WEEK.loc[asked.prediction_id.str.removeprefix("'")]
    assert drawn.index.nunique() == 400
    assert (1 / asked.sampling_probability).sum() == pytest.approx(len(WEEK), rel=0.1)
    assert (drawn.predicted_label == "class_11").mean() > 3 * (WEEK.predicted_label == "class_11").mean()

    def exact_f1():
        return workspace.value(f"select macro_f1 from fct_scorecard where {LAST_WEEK}")

    workspace.write("labels/drawn.csv", asked.assign(true_label=drawn.true_label.to_numpy()))
    workspace.run()
    weights, truth = 1 / asked.sampling_probability, f1_score(WEEK.true_label, WEEK.predicted_label, average="macro")
    assert exact_f1() == pytest.approx(
        f1_score(drawn.true_label, drawn.predicted_label, average="macro", sample_weight=weights)
    )
    (found,) = workspace.query(f"from fct_estimates where {LAST_WEEK} and average = 'macro'").itertuples()
    assert found.basis == "sample"
    assert found.f1_lower < truth < found.f1_upper < found.f1_lower + 0.15
    pd.testing.assert_frame_equal(workspace.query(shares), before)
    assert workspace.query("from fct_data_quality where check_name = 'label_sample'").empty
    assert not set(asked.prediction_id) & set(
        call("sample", "m", "-c", workspace.config).stdout.replace(",", " ").split()
    )

    workspace.write("labels/others.csv", WEEK.drop(drawn.index).reset_index()[["prediction_id", "true_label"]])
    workspace.run()
    assert exact_f1() == pytest.approx(truth, abs=1e-12)
    with pytest.raises(InputError, match="no unlabelled rows"):
        call("sample", "m", "-c", workspace.config)


def test_known_chances_undo_an_audit_that_favours_mistakes(workspace):
    """No stratum can tell that users complain of wrong predictions."""
    chance = np.where(LOG.true_label == LOG.predicted_label, 0.02, 0.4)
    labels = LOG.assign(sampling_probability=chance)[np.random.default_rng(0).random(len(LOG)) < chance]
    workspace.write("log.parquet", LOG.drop(columns="true_label"))
    workspace.write("known.csv", labels[["prediction_id", "true_label", "sampling_probability"]])
    workspace.write(
        "weighed.csv", labels[["prediction_id", "true_label"]].assign(sample_weight=0.1 / labels.sampling_probability)
    )
    workspace.configure({own: {"predictions": "log.parquet", "labels": f"{own}.csv"} for own in ("known", "weighed")})
    workspace.run()
    found = workspace.query(f"from fct_estimates where {LAST_WEEK} and average = 'micro'")
    assert list(found.f1) == pytest.approx([(WEEK.true_label == WEEK.predicted_label).mean()] * 2, abs=0.03)
