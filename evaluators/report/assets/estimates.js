// What the scores are expected to be once every row has its label, and how such estimates have fared.

function estimates(model, view) {
  const [lead] = view.estimates;
  if (!lead) return null;
  const days = view.key.day_count === 1 ? "" : `the ${view.key.day_count} days to `;
  const title = isScoredFile ? "Estimate for all rows" : [`Estimate for ${days}`, date(lead.period_end)];
  if (lead.doubt) return section("estimates", title, element("p", "There is none. ", lead.doubt));
  const figures = [
    ["Precision", "td.number", (row) => decimal(row.precision)],
    ["Recall", "td.number", (row) => decimal(row.recall)],
    ["F1", "td.number", (row) => decimal(row.f1)],
    ["95% interval", "td.number", interval],
  ];
  const averages = table([["Average", "th", (row) => titled(row.average)], ...figures], view.estimates);
  const classes = table([
    ["Class, weakest first", "th", (row) => classLink(model, row.label)],
    ...figures,
    [model.facts.is_audited || isScoredFile ? "F1 of the sample" : "Last exact F1", "td.number", (row) => decimal(row.exact_f1)],
  ], view.class_estimates, 5);
  const source = lead.basis === "sample" ? "the labelled sample" : "the last labelled days";
  const total = view.class_estimates[0]?.total ?? 0;
  return section("estimates", title, [averages, total > 0 && classes],
    `${percent(lead.label_coverage)} of these rows have a label. The others are taken to be right as often as like rows were in ${source}. `,
    lead.basis === "history" && "That cannot see a change which leaves the predictions and their confidences as they were. ",
    total > view.class_estimates.length && [`These are the ${view.class_estimates.length} weakest; `, code("fct_class_estimates"), " has them all."]);
}

function estimateRecord(model, view) {
  const { record } = model;
  if (record.length < 2 || view.estimates[0]?.basis !== "history") return null;
  const days = record.map((row) => row.day);
  const judged = record.filter((row) => row.is_held != null);
  const guesses = Object.fromEntries(["f1", "f1_lower", "f1_upper"].map((name) => [name, record.map((row) => row[name] ?? row.f1)]));
  guesses.days_ago = days.map((day) => (Date.parse(days.at(-1)) - Date.parse(day)) / DAY);
  const shown = { x: days, y: record.map((row) => row.labeled_f1), name: "With the labels", mode: "markers", marker: { color: COLOURS.blue, size: 6 }, hovertemplate: "%{y:.3f}" };
  const traces = [...lineWithBand(runsOf(guesses, days.at(-1)), "Estimated", ESTIMATED), shown];
  const error = record.reduce((sum, row) => sum + Math.abs(row.f1 - row.labeled_f1), 0) / record.length;
  return section("estimate-record", "How its estimates have fared",
    chart("Past estimates beside what the labels showed", 320, traces, { hovermode: "x unified", xaxis: dateAxis(days) }),
    `Each day's F1 for all rows, estimated with the labels of its last ${record[0].days_ahead} days withheld. It was off by ${decimal(error)} on average. `,
    judged.length > 0 && `The interval held on ${judged.filter((row) => row.is_held).length} of ${counted(judged.length, "day")}.`);
}
