// Rows that the model got wrong.

function mistakeTable(model, rows, rowsAtFirst) {
  const logged = (heading, name) => rows.some((row) => row[name] != null) && [heading, "td", (row) => row[name] ?? "-"];
  const columns = [
    ["True", "th", (row) => classLink(model, row.true_label)],
    ["Predicted", "th", (row) => classLink(model, row.predicted_label)],
    ["Day", "td.date", (row) => row.day],
    logged("Prediction", "prediction_id"),
    logged("Version", "model_version"),
    ...Object.keys(rows[0].details).map((name) => [name, "td", (row) => (row.details[name] ?? "-").replace(/^(.{300}).+/su, "$1…")]),
  ];
  return table(columns, rows, rowsAtFirst);
}

function reviewQueue(model) {
  const [first] = model.queue;
  if (!first) return null;
  const file = Object.assign(element("a", "Save these rows"), {
    href: `data:text/csv;charset=utf-8,${encodeURIComponent(model.queue_file[0].text)}`,
    download: `review queue of ${model.facts.model_name}.csv`,
  });
  return section("queue.wide.stacked", "Review queue", mistakeTable(model, model.queue, 10),
    "A sample of the mistakes on ", classLink(model, first.label), `, the ${first.reason} class: read them to see what they share. `, file, ".");
}

function exampleMistakes(model, label) {
  const queued = model.queue.filter((row) => row.label === label);
  const rows = queued.length ? queued : model.examples.filter((row) => row.label === label);
  const absent = isScoredFile
    ? "Examples are drawn from a project's logs. A scored file's rows are not kept in this page."
    : "None was found in the last labelled days that the log still holds.";
  return section("examples.wide.stacked", "Example mistakes", rows.length ? mistakeTable(model, rows, 10) : element("p", absent),
    rows.length > 0 && "A sample from the whole model's last labelled days, whatever the period, version or segment. ",
    rows.length > 0 && !Object.keys(rows[0].details).length && [code("review_columns"), " adds the log's own columns."]);
}
