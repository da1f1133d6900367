"""A result as Plotly figures, for a notebook."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import plotly.graph_objects as go

from evaluators.errors import InputError, listing
from evaluators.labels.ids import ALL

if TYPE_CHECKING:
    from evaluators.scoring.evaluation import Evaluation

_MOST_CURVES = 8
_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#000000", "#a9b4c0"]


def plot(result: Evaluation, kind: str, most: int) -> go.Figure:
    if kind not in _KINDS:
        raise InputError(f"There is no plot '{kind}'. There are {listing(_KINDS)}.")
    return _KINDS[kind](result, most).update_layout(template="plotly_white", colorway=_COLOURS)


def _classes(result: Evaluation, most: int) -> go.Figure:
    rows = result.classes.head(most)
    scores = rows[["f1", "f1_lower", "f1_upper"]].astype(float)
    bars = go.Bar(
        x=scores["f1"],
        orientation="h",
        error_x={"array": scores["f1_upper"] - scores["f1"], "arrayminus": scores["f1"] - scores["f1_lower"]},
        marker_color="#7db9de",
    )
    title = f"F1 and its 95% interval: the {len(rows)} weakest of {len(result.class_rows):,} classes"
    layout = {"title": title, "xaxis": {"range": [0, 1]}, "height": 200 + 20 * len(rows)}
    return go.Figure(bars, layout | {"yaxis": _axis(rows["label"]) | {"autorange": "reversed"}})


def _confusion(result: Evaluation, most: int) -> go.Figure:
    """Of the weakest classes and those that they are taken for."""
    pairs = result.confusion_pairs
    pairs["share"] = pairs["weight"] / pairs.groupby("true_label")["weight"].transform("sum")
    worst = pairs.sort_values("share", ascending=False, kind="stable").dropna().query("true_label != predicted_label")
    named = [*worst[["true_label", "predicted_label"]].to_numpy().flat, *result.classes["label"]]
    labels = list(dict.fromkeys(named))[:most]
    own = pairs[pairs["true_label"].isin(labels) & pairs["predicted_label"].isin(labels)]
    shares = own.pivot(index="true_label", columns="predicted_label", values="share").reindex(labels, columns=labels)
    cells = go.Heatmap(z=shares.to_numpy(), zmin=0, zmax=1, colorscale="Blues", texttemplate="%{z:.0%}")
    layout = {
        "title": f"Share of each true class: {len(labels)} of {len(result.class_rows):,} classes, worst first",
        "xaxis": _axis(labels) | {"title": "Predicted"},
        "yaxis": _axis(labels) | {"title": "True", "autorange": "reversed"},
        "height": 350 + 20 * len(labels),
    }
    return go.Figure(cells, layout)


def _curves(table: str, x: str, y: str) -> Callable[[Evaluation, int], go.Figure]:
    def draw(result: Evaluation, most: int) -> go.Figure:
        points = getattr(result, table)
        ranked = (
            [result.positive_label] if result.positive_label else [row["label"] for row in result.scored_class_rows]
        )
        labels = [label for label in ranked if (points["label"] == label).any()] or [ALL]
        if table == "thresholds":  # a curve has a point for each score, which is more than a screen shows
            points = points[
                ~points.assign(**{name: points[name].round(3) for name in (x, y)}).duplicated(["label", x, y])
            ]
        lines = [
            go.Scatter(x=own[x], y=own[y], name="confidence" if label == ALL else _text(label), showlegend=True)
            for label in labels[: min(most, _MOST_CURVES)]
            for own in [points[points["label"] == label]]
        ]
        axes = {"xaxis": x, "yaxis": y}
        return go.Figure(
            lines, {axis: {"title": name.replace("_", " "), "range": [-0.02, 1.02]} for axis, name in axes.items()}
        )

    return draw


def _axis(labels: Iterable[str]) -> dict[str, object]:
    """Labels are placed by number, since Plotly reads "1" as one."""
    texts = list(map(_text, labels))
    return {"tickvals": list(range(len(texts))), "ticktext": texts, "showgrid": False, "zeroline": False}


def _text(label: str) -> str:
    """Plotly reads tags, entities and templates in any text that it is given."""
    return re.sub("[&<>%]", lambda found: f"&#{ord(found[0])};", label)


_KINDS = {
    "classes": _classes,
    "confusion": _confusion,
    "precision_recall": _curves("thresholds", "recall", "precision"),
    "roc": _curves("thresholds", "false_positive_rate", "recall"),
    "calibration": _curves("calibration", "mean_probability", "observed_share"),
}
