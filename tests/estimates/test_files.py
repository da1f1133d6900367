"""`score` and `evaluate` on rows of which some, or all, have no label."""

import pickle

import pytest
from sklearn.metrics import f1_score

from benchmarks.estimated import Simulated, audit, labeled_only
from evaluators import InputError, evaluate
from tests.support import call, score

LOG = Simulated(4, 15_000).log(4, 2, harder_from=1).drop(columns=["predicted_at", "prediction_id"])
EARLIER, LIVE = LOG[LOG.number == 0], LOG[LOG.number == 1]


def macro(rows):
    return f1_score(rows.true_label, rows.predicted_label, average="macro")


def test_unlabelled_rows_beside_an_audit():
    rows = labeled_only(LOG, audit(LOG, 0, 0.1))
    result = pickle.loads(pickle.dumps(evaluate(rows, confidence="confidence", by="number")))
    assert result.figure("macro") == pytest.approx(macro(rows.dropna()))
    assert result.figure("macro") < macro(LOG) - 0.2
    assert result.estimates.f1["macro"] == pytest.approx(macro(LOG), abs=0.05)
    assert "unlike the rest" in result.findings[-1]
    assert "estimate for all rows" in repr(result)
    assert "Estimated for all rows" in result._repr_html_()


def test_the_intervals_of_an_audits_groups_mostly_hold():
    held = []
    for seed in range(8):
        log = Simulated(4, 15_000).log(seed, 2, harder_from=1)
        result = evaluate(labeled_only(log, audit(log, 0, 0.1)), confidence="confidence", by="number")
        for number, rows in log.groupby("number"):
            found = result.groups[str(number)].estimates.loc["macro"]
            assert found.f1_upper - found.f1_lower < 0.15
            held.append(found.f1_lower < macro(rows) < found.f1_upper)
    assert sum(held) >= 14


def test_a_binary_models_score_is_the_confidence_of_both_classes():
    log = Simulated(2, 10_000).log(5, 2, harder_from=1)
    log = log[log.confidence > 0.5]
    log["score"] = log.confidence.where(log.predicted_label == "class_1", 1 - log.confidence)
    result = evaluate(labeled_only(log, log.number == 0), y_score="score", pos_label="class_1", by="number")
    later = log[log.number == 1]
    truth = f1_score(later.true_label, later.predicted_label, pos_label="class_1")
    assert result.figure("binary") > truth + 0.04
    assert result.groups["1"].estimates.f1["binary"] == pytest.approx(truth, abs=0.02)


def test_a_file_with_every_label_has_no_estimate():
    assert "estimate" not in evaluate(EARLIER).to_dict()


def test_a_file_with_no_labels_goes_by_a_reference(workspace):
    live, reference = workspace.write("live.csv", LIVE.drop(columns="true_label")), workspace.write("held.csv", EARLIER)
    flags = ["--confidence", "confidence", "--reference", reference]
    with pytest.raises(InputError, match="true"):
        score(live, *flags)
    found = score(live, *flags, "--true", "none")
    assert found["averages"] == {}
    assert found["estimate"]["averages"]["macro"]["f1"] == pytest.approx(macro(LIVE), abs=0.01)
    assert found["estimate"]["averages"]["macro"]["f1_lower"] is None
    assert "It has no interval" in " ".join(call("score", live, *flags, "--true", "none").stdout.split())
    assert "estimated average,macro," in call("score", live, *flags, "--true", "none", "--format", "csv").stdout
    assert call("score", live, *flags, "--true", "none", "--fail-under", "accuracy=0.1").exit_code == 1

    workspace.write("held.csv", EARLIER.drop(columns="confidence"))
    with pytest.raises(InputError, match="predictions and the same scores"):
        score(live, *flags, "--true", "none")


def test_a_reference_may_be_a_table_of_counts(workspace):
    counts = workspace.write("counts.csv", EARLIER.value_counts(["true_label", "predicted_label"]).reset_index())
    result = evaluate(EARLIER.drop(columns="true_label"), y_true="none", reference=counts)
    assert result.estimates.f1["macro"] == pytest.approx(macro(EARLIER), abs=0.002)
