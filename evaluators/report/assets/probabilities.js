// What a model's scores show: its ranking, its thresholds and its calibration.

const CONFIDENCE = "*";
const SCORE_FIGURES = { roc_auc: "ROC-AUC", average_precision: "Average precision", log_loss: "Log loss", brier: "Brier", ece: "Calibration error" };
const DIAGONAL = { x: [0, 1], y: [0, 1], mode: "lines", line: { color: COLOURS.grey, width: 1 }, hoverinfo: "skip", showlegend: false };
const shareAxis = (text) => ({ title: { text }, range: [-0.02, 1.02] });
const bounds = (row, name) => (row[`${name}_lower`] == null ? "" : `${decimal(row[`${name}_lower`])}–${decimal(row[`${name}_upper`])}`);

function probabilityTable(model, view) {
  const [whole, ...classes] = view.probability;
  const figures = Object.entries({ ...SCORE_FIGURES, top_k_accuracy: `Top-${whole.top_k} accuracy` });
  const columns = [
    ["Figure", "th", ([, title]) => title],
    ["Value", "td.number", ([name]) => decimal(whole[name])],
    whole.roc_auc != null && ["Interval", "td.number", ([name]) => bounds(whole, name)],
  ];
  const byClass = figures
    .filter(([name]) => ["roc_auc", "average_precision", "top_k_accuracy"].includes(name) && classes.some((row) => row[name] != null))
    .map(([name, title]) => scoreColumn(title, name, "td.number"));
  const content = [
    table(columns, figures.filter(([name]) => whole[name] != null)),
    classes.length > 1 && table([["Class, worst first", "th", (row) => classLink(model, row.label)], ...byClass], classes, 5),
  ];
  return section("probability", "From the scores", content,
    whole.roc_auc != null && "ROC-AUC and average precision judge the order of the rows, whatever the threshold. ",
    whole.ece != null && "Calibration error is how far the probabilities are from what happened, on average. ",
    whole.log_loss != null && "Log loss and Brier weigh both, and are 0 at best. ",
    view.key.slice_rank > 1 && "Curves are kept for all rows together.",
    leftOut(classes.length, whole.total, "classes", "fct_probability_metrics"));
}

function rankingTrend(model, view) {
  const figure = trendChart("ROC-AUC and average precision by day", view.ranking_trends, view.ranking_trends.map((series) => series.name), model, view);
  return figure && section("ranking-trend", "Ranking over time", figure,
    "When F1 falls and these hold, the threshold no longer fits. Average precision also moves with the share of positives.");
}

// One line for each class. `start` is where a curve begins before any row is flagged.
function curveChart(description, curves, [x, xTitle], [y, yTitle], start, shape) {
  const names = shortLabels(curves.map((curve) => curve.label), 22);
  const traces = curves.map((curve, turn) => ({
    x: [...start, ...curve[x]], y: [...start, ...curve[y]], text: [...start.map(() => "-"), ...curve.threshold],
    name: names[turn], mode: "lines", line: { ...LINES[turn], shape }, showlegend: curve.label !== CONFIDENCE,
    hovertemplate: `Threshold %{text}<br>${xTitle} %{x:.3f}<br>${yTitle} %{y:.3f}<extra></extra>`,
  }));
  const yaxis = curves[0].label === CONFIDENCE ? { title: { text: yTitle } } : shareAxis(yTitle);
  return chart(description, 320, start.length ? [DIAGONAL, ...traces] : traces, { xaxis: shareAxis(xTitle), yaxis });
}

function thresholdChart(curve) {
  const best = curve.f1.indexOf(Math.max(...curve.f1));
  const traces = [["F1", "f1"], ["Precision", "precision"], ["Recall", "recall"]].map(([name, column], turn) => (
    { x: curve.threshold, y: curve[column], name, mode: "lines", line: LINES[turn], hovertemplate: "%{y:.3f}" }));
  const mark = { type: "line", x0: curve.threshold[best], x1: curve.threshold[best], yref: "paper", y0: 0, y1: 1, line: { color: themed("muted"), width: 1, dash: "dot" } };
  const layout = { hovermode: "x unified", xaxis: { title: { text: "Threshold" } }, yaxis: { range: [0, 1.02] }, shapes: [mark] };
  return section("thresholds", "Which threshold", chart("Precision, recall and F1 by threshold", 320, traces, layout),
    "Flagging ", code(curve.label), ` from a score of ${Number(curve.threshold[best].toPrecision(6))} gives the best F1 here, ${decimal(curve.f1[best])}. `,
    code(isScoredFile ? "--goal" : "classwatch threshold"), " also takes a target, or the costs of the two mistakes.");
}

function calibrationChart(view) {
  const labels = [...new Set(view.calibration.map((row) => row.label))];
  const shown = labels.length > 1 ? labels.filter((label) => label !== CONFIDENCE) : labels;
  const names = shortLabels(shown.map((label) => (label === CONFIDENCE ? "Confidence" : label)), 22);
  const traces = shown.map((label, turn) => {
    const bins = view.calibration.filter((row) => row.label === label);
    return {
      x: bins.map((row) => row.mean_probability), y: bins.map((row) => row.observed_share), text: bins.map((row) => counted(row.row_count, "row")),
      name: names[turn], mode: "lines+markers", line: LINES[turn], showlegend: true, hovertemplate: "Said %{x:.3f}, was %{y:.3f}<br>%{text}<extra></extra>",
      marker: { size: bins.map((row) => Math.min(3 + 2 * Math.log10(row.row_count), 12)) },
    };
  });
  const layout = { xaxis: shareAxis("Probability given"), yaxis: shareAxis("Share that came true") };
  return traces.length > 0 && section("calibration", "Calibration", chart("Observed share against probability", 320, [DIAGONAL, ...traces], layout),
    "On the diagonal, the probabilities mean what they say. Below it they are too high. A small dot rests on few rows.");
}

function probabilities(model, view) {
  if (!view.probability.length) return null;
  const curves = view.curves.filter((curve) => curve.label !== CONFIDENCE);
  const confidence = view.curves.filter((curve) => curve.label === CONFIDENCE);
  const which = curves.length > 1 && view.probability[0].total > curves.length && " These are the worst ranked classes.";
  return [
    probabilityTable(model, view),
    rankingTrend(model, view),
    curves.length > 0 && [
      section("precision-recall", "Precision against recall",
        curveChart("Precision against recall", curves, ["recall", "Recall"], ["precision", "Precision"], [], "vh"),
        "Each point is a threshold. For a rare class this says more than the ROC curve.", which),
      section("roc", "ROC curve", curveChart("ROC curve", curves, ["false_positive_rate", "False positive rate"], ["recall", "Recall"], [0], "linear"),
        "The diagonal is chance, and the area under a curve is its ROC-AUC.", which),
    ],
    curves.length === 1 ? thresholdChart(curves[0]) : confidence.length > 0 && section("coverage", "Accuracy against coverage",
      curveChart("Accuracy against coverage", confidence, ["flagged_share", "Share answered"], ["precision", "Accuracy"], [], "linear"),
      "What the accuracy would be if the model did not answer below some confidence."),
    calibrationChart(view),
  ];
}
