"""`evaluate` and `score` on probabilities, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from benchmarks.probabilities import auc_coverage
from evaluators import InputError, evaluate
from tests.scores.oracle import all_classes, assert_figures, binary_log, class_log, ece, one_curve
from tests.support import PUBLIC_DATA, call, needs_public_data, score

SEEDS = st.integers(0, 10**6)
LOG, CLASSES = binary_log(1, 300), class_log(1, 300)
COLUMNS = [f"p_{label}" for label in "abcd"]


@pytest.mark.parametrize(
    ("truth", "scores", "expected"),
    [
        ([1, 0, 1, 0], [0.9, 0.5, 0.5, 0.1], {"roc_auc": 0.875, "average_precision": 0.833333}),
        ([0, 1, 0, 1], [0.1, 0.5, 0.5, 0.9], {"roc_auc": 0.875, "average_precision": 0.833333}),
        ([1, 0, 0, 0], [0.5] * 4, {"average_precision": 0.25}),
        ([1, 0], [0.95, 1.0], {"ece": 0.475}),
        ([1, 1], [0, 1], {"ece": 0.5}),
        ([1, 1], [0.9, 0.6], {"roc_auc": None, "log_loss": 0.308093, "brier": 0.085}),
    ],
)
def test_the_worked_values(truth, scores, expected):
    assert_figures(evaluate(truth, y_score=scores).probability, expected, **dict.fromkeys(expected, 5e-7))


def groups(random, rows):
    """The last three rows are a group of their own, which often has one class."""
    return np.append(random.integers(2, size=rows - 3), [2] * 3)


def weights_of(random, rows):
    return random.lognormal(size=rows) if random.random() < 0.5 else None


@settings(max_examples=12)
@given(SEEDS)
def test_a_score_with_ties_weights_and_groups(tmp_path_factory, seed):
    random = np.random.default_rng(seed)
    log = binary_log(1, rows := int(random.integers(30, 200)), seed=seed)
    log = log.assign(score=log.score.round(random.choice([1, 2, 17])), group=groups(random, rows))
    weights = weights_of(random, rows)
    log = log if weights is None else log.assign(sample_weight=weights)
    result = evaluate(log, y_score="score", pos_label="fraud", by="group")
    log.to_csv(path := tmp_path_factory.mktemp("scores") / "log.csv", index=False)
    printed = score(path, "--score", "score", "--positive", "fraud", "--by", "group")
    parts = [(log, result, printed)]
    parts += [(own, result.groups[str(name)], printed["groups"][str(name)]) for name, own in log.groupby("group")]
    for own, *found in parts:
        is_fraud, weight = own.true_label == "fraud", own.get("sample_weight")
        expected = one_curve(is_fraud, own.score, weight)
        expected["average_precision"] = expected["roc_auc"] and expected["average_precision"]
        for figures in (found[0].probability, found[1]["probability"]):
            assert_figures(figures, expected if expected["roc_auc"] != 0 else {"roc_auc": 0})
        if is_fraud.any():
            f1 = metrics.f1_score(is_fraud, own.score >= 0.5, sample_weight=weight)
            assert found[0].averages.f1["binary"] == pytest.approx(f1, abs=1e-12)


@settings(max_examples=10)
@given(SEEDS)
def test_probabilities_with_ties_weights_and_groups(seed):
    random = np.random.default_rng(seed)
    labels, rows = [2, 9, 10, 11, 30][: random.integers(3, 6)], int(random.integers(60, 150))
    chances = random.multinomial(random.choice([8, 1024]), random.dirichlet(np.ones(len(labels)), rows)).astype(float)
    chances /= chances.sum(axis=1, keepdims=True)
    truth = np.append(labels, [random.choice(labels, p=own) for own in chances[len(labels) :]])
    weights, by = weights_of(random, rows), groups(random, rows)
    result = evaluate(truth, y_score=chances, sample_weight=weights, by=by)
    for name, found in {None: result, **result.groups}.items():
        own = np.full(rows, True) if name is None else by == int(name)
        weight = None if weights is None else weights[own]
        assert_figures(found.probability, all_classes(truth[own], chances[own], labels, weight))
    for place, label in enumerate(labels):
        assert_figures(
            result.probability_classes.loc[str(label)], one_curve(truth == label, chances[:, place], weights)
        )


@settings(max_examples=5)
@given(SEEDS)
def test_multi_label_probabilities(seed):
    random = np.random.default_rng(seed)
    chances = random.random((80, 4)).round(2)
    truth, weights = (random.random((80, 4)) < chances).astype(int), weights_of(random, 80)
    result = evaluate(truth, y_score=chances, sample_weight=weights, threshold=0.4)
    curves = pd.DataFrame([one_curve(truth[:, place], chances[:, place], weights) for place in range(4)])
    assert_figures(result.probability, curves.mean().to_dict())
    macro = metrics.f1_score(truth, chances >= 0.4, average="macro", sample_weight=weights)
    assert result.averages.f1["macro"] == pytest.approx(macro, abs=1e-12)


def rewritten(log):
    """The same probabilities as people keep them, each with the flags that read it."""
    rest, maps = log.drop(columns=COLUMNS), log[COLUMNS].rename(columns=lambda name: name[2:]).to_dict("records")
    numbered = log.assign(**{side: log[side].map("abcd".index) for side in ("true_label", "predicted_label")})
    numbered, rows = numbered.drop(columns=COLUMNS), log[COLUMNS].to_numpy()
    yield "shuffled.parquet", log[log.columns[::-1]], "p_"
    yield (
        "unpredicted.csv",
        log.drop(columns="predicted_label").rename(columns=lambda name: name.replace("p_", "P_")),
        "p",
    )
    yield "structs.parquet", rest.assign(p=maps), "p"
    yield "printed.csv", rest.assign(p=maps), "p"
    yield "maps.jsonl", rest.assign(p=maps), "p"
    yield "lists.parquet", numbered.assign(p=list(rows)), "p"
    yield "numpy.csv", numbered.assign(p=[np.array2string(row, precision=17, max_line_width=40) for row in rows]), "p"


@pytest.mark.parametrize(
    ("name", "log", "column"), list(rewritten(CLASSES)), ids=lambda own: own if isinstance(own, str) else ""
)
def test_every_shape_of_probabilities_reads_alike(workspace, name, log, column):
    expected = all_classes(CLASSES.true_label, CLASSES[COLUMNS].to_numpy(), list("abcd"))
    assert_figures(score(workspace.write(name, log), "--probabilities", column)["probability"], expected)


def test_a_confidence_and_ranked_labels(workspace):
    chances = CLASSES[COLUMNS].to_numpy()
    ranked = np.array(list("ABCD"))[np.argsort(-chances)[:, :3]]
    expected = {"top_k_accuracy": metrics.top_k_accuracy_score(CLASSES.true_label, chances, k=2), "roc_auc": None}
    expected["ece"] = ece(CLASSES.true_label == CLASSES.predicted_label, chances.max(1))
    result = evaluate(CLASSES, confidence=chances.max(1), ranked_labels=ranked, top_k=2)
    assert_figures(result.probability, expected)
    by_class = pd.Series((ranked[:, :2] == CLASSES.true_label.str.upper().to_numpy()[:, None]).any(1))
    assert result.probability["macro_top_k_accuracy"] == pytest.approx(
        by_class.groupby(CLASSES.true_label).mean().mean()
    )
    path = workspace.write(
        "a.csv", CLASSES[["true_label"]].assign(sure=chances.max(1), top=["|".join(own).lower() for own in ranked])
    )
    assert_figures(score(path, "--confidence", "sure", "--ranked", "top", "--top-k", 2)["probability"], expected)

    is_flagged = LOG.score > 0.5
    sure = evaluate(
        LOG.true_label,
        np.where(is_flagged, "fraud", "fine"),
        confidence=LOG.score.where(is_flagged, 1 - LOG.score),
        pos_label="fraud",
    )
    assert_figures(sure.probability, one_curve(LOG.true_label == "fraud", LOG.score))


def test_thresholds_are_the_best_of_all():
    result, is_fraud = evaluate(LOG, y_score="score", pos_label="fraud"), LOG.true_label == "fraud"
    precision, recall, cuts = metrics.precision_recall_curve(is_fraud, LOG.score)
    f1 = 2 * precision * recall / (precision + recall)
    assert result.threshold()["threshold"] == cuts[np.nanargmax(f1)]
    assert result.threshold(precision=0.9)["recall"] == pytest.approx(recall[precision >= 0.9].max())
    assert result.threshold(recall=0.8)["precision"] == pytest.approx(precision[recall >= 0.8].max())
    costs = [7 * (is_fraud & (LOG.score < cut)).sum() + 2 * (~is_fraud & (LOG.score >= cut)).sum() for cut in cuts]
    assert result.threshold(miss_cost=7, false_alarm_cost=2)["cost"] == min(costs)

    chosen, sure = evaluate(CLASSES, y_score="p_").threshold(accuracy=0.95), CLASSES[COLUMNS].max(axis=1)
    answered = CLASSES[sure >= chosen["threshold"]]
    assert chosen["flagged_share"] == pytest.approx(len(answered) / len(CLASSES))
    assert chosen["precision"] == pytest.approx((answered.true_label == answered.predicted_label).mean())
    assert 0.95 <= chosen["precision"] < 0.955
    with pytest.raises(InputError, match="No threshold gives a precision of 0.9. The most is 0.500"):
        evaluate([0, 1, 0], y_score=[0.9, 0.5, 0.1]).threshold(precision=0.9)
    with pytest.raises(InputError, match="flagging nothing is cheapest"):
        evaluate([0, 1, 0], y_score=[0.9, 0.5, 0.1]).threshold(false_alarm_cost=5)


def test_a_bad_score_is_named_and_its_row_counts_for_its_label():
    log = LOG.assign(predicted_label=LOG.true_label, score=["high", "NaN", "", *LOG.score[3:].map(repr)])
    result = evaluate(log, y_score="score", pos_label="fraud")
    assert (result.rows["evaluated"], result.probability["row_count"]) == (300, 297)
    assert "of 300 rows, 1 have none, and 2 have NaN or text for one" in result.findings[0]
    assert_figures(result.probability, one_curve(LOG.true_label[3:] == "fraud", LOG.score[3:]))


def test_logits_only_rank_and_a_score_of_the_other_class_is_doubted():
    logits = np.log(LOG.score / (1 - LOG.score))
    result = evaluate(LOG.true_label, y_score=logits, pos_label="fraud", threshold=0)
    assert_figures(
        result.probability,
        one_curve(LOG.true_label == "fraud", LOG.score) | dict.fromkeys(["log_loss", "brier", "ece"]),
    )
    assert "like logits or percentages" in result.findings[0]
    assert "worse than chance" in evaluate(LOG, y_score="score", pos_label="fine").findings[0]


@pytest.mark.parametrize(
    ("log", "options", "cause"),
    [
        (LOG, {"y_score": "score"}, "taken to be of the class '1', but the classes are 'fine', 'fraud'"),
        (LOG, {"y_score": "score", "pos_label": "frod"}, "positive_label is 'frod'.*Did you mean 'fraud'"),
        (CLASSES, {"pos_label": "z"}, "positive_label is 'z'"),
        (LOG, {"y_score": 100 * LOG.score, "pos_label": "fraud"}, "like percentages, so 0.5 is no threshold"),
        (LOG, {"y_score": LOG.score - 0.5, "pos_label": "fraud"}, "like logits"),
        (LOG, {"y_score": "true_label", "pos_label": "fraud"}, "No score can be used.*NaN or text"),
        (CLASSES, {"confidence": 100 * CLASSES[COLUMNS].max(axis=1)}, "above 1, like a percentage"),
        (CLASSES, {"confidence": 100 * CLASSES.p_a}, "No score can be used.*like a percentage"),
        (CLASSES, {"y_score": np.log(CLASSES[COLUMNS])}, "negative one, like a logit"),
        (CLASSES, {"y_score": CLASSES[COLUMNS] / 2}, "do not add up to 1"),
        (CLASSES.rename(columns={"p_d": "p_e"}), {"y_score": "p_"}, "of 'e' match no class, and 'd' have none"),
        (CLASSES.drop(columns="p_d"), {"y_score": "p_"}, "No score can be used.*give every class its column"),
        (CLASSES, {"y_score": "q_"}, "no column starts with 'q_'"),
        (CLASSES, {"y_score": "p_", "confidence": "p_a"}, "give one of score, confidence and probabilities"),
        (CLASSES, {"y_score": "p_", "threshold": 0.3}, "threshold needs the positive_label"),
    ],
)
def test_bad_input_names_its_cause(log, options, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(log, **options)


def test_a_column_called_score_is_used_only_when_named(workspace):
    path = workspace.write("a.csv", LOG.assign(predicted_label=LOG.true_label))
    assert "probability" not in score(path)
    printed = call("score", path, "--score", "score", "--positive", "Fraud", "--goal", "recall=0.9").stdout
    assert f"ROC-AUC {metrics.roc_auc_score(LOG.true_label == 'fraud', LOG.score):.3f}" in printed
    assert "For a recall of 0.9, flag 'fraud' from a score of" in printed
    with pytest.raises(InputError, match=r"To take it from 'score', name the positive class's score \(--score"):
        score(workspace.write("b.csv", LOG))


def test_the_interval_on_the_area_holds():
    assert 0.93 <= auc_coverage(np.random.default_rng(0), 2, 1.5, 0.1, 500, 1000)[0] <= 0.97


@needs_public_data
@pytest.mark.parametrize(
    ("name", "flags", "expected"),
    [
        ("census", ["--score", "score", "--positive", "yes"], [0.904028, 0.884052, 0.379148, 0.122388]),
        ("cards", ["--probabilities", "prob_"], [0.876961, 0.791857]),
        ("electricity", ["--score", "score", "--positive", "up"], [0.758577, 0.758428, 0.923933, 0.216415]),
    ],
)
def test_public_predictions(name, flags, expected):
    found = score(PUBLIC_DATA / name / "predictions.parquet", *flags)["probability"]
    figures = [found[figure] for figure in ("roc_auc", "average_precision", "log_loss", "brier")]
    assert figures[: len(expected)] == pytest.approx(expected, abs=5e-7)
