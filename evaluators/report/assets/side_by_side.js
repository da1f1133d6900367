// Versions and segments beside each other.

const VERDICT_STATES = { better: "ok", worse: "critical" };

const endedEarlier = (model, key) => key.period_end < model.facts.headline_day && element("small", ` to ${key.period_end}`);

function sliceTable(model, rows, heading, nameOf) {
  const isSame = (key, row) => ["model_version", "segment_name", "segment_value"].every((name) => key[name] === row[name]);
  const opened = (row) => (model.views.some(({ key }) => isSame(key, row)) ? linkWith(sliceOf(row), nameOf(row)) : nameOf(row));
  const average = model.facts.primary_average;
  return table([
    [heading, "th", (row) => [opened(row), endedEarlier(model, row)]],
    ["", "td", scoreBar],
    scoreColumn(average === "binary" ? "F1" : `${titled(average)} F1`, "f1", "td.number"),
    hasChanges(rows) && ["On the week", "td.number.optional", change],
    scoreColumn(model.facts.task === "multilabel" ? "Exact match" : "Accuracy", "accuracy"),
    ["Rows", "td.number", (row) => amount(row.rows_evaluated)],
    rows.some((row) => row.label_coverage < 0.9995) && ["Labelled", "td.number.optional", (row) => percent(row.label_coverage)],
    ["Weakest class", "td.optional", (row) => row.weakest_class != null && [classLink(model, row.weakest_class), element("small", ` ${decimal(row.weakest_f1)}`)]],
  ], rows, 15);
}

function verdictOn(model, found) {
  const classes = model.comparisons.filter((row) => row.model_version === found.model_version && row.label !== "*");
  const those = (verdict) => {
    const links = classes.filter((row) => row.verdict === verdict).map((row, at) => [at > 0 && ", ", classLink(model, row.label)]);
    return links.length > 0 && [` It is ${verdict} in `, links, "."];
  };
  const [challenger, champion] = [found.model_version, found.champion].map(code);
  return element("p.verdict",
    element(`span.badge.${VERDICT_STATES[found.verdict] ?? "past"}`, titled(found.verdict)), " ", challenger, " against ", champion,
    `: ${found.average} F1 ${decimal(found.f1)} against ${decimal(found.champion_f1)}`,
    found.difference != null && `, a difference of ${signed(found.difference)} (${signed(found.difference_lower)} to ${signed(found.difference_upper)})`,
    `, on ${found.is_paired ? "the same rows" : "their own rows"} from `, date(found.first_day), " to ", date(found.last_day), ".",
    those("worse"), those("better"),
    found.total > classes.length && ` It differs in ${counted(found.total - classes.length, "more class", "more classes")}.`,
    !found.shares_days && " They share no day, so a change in the data can pass for a change in the model.");
}

function sideBySide(model, { key }) {
  const slices = model.side_by_side.filter((row) => row.period === key.period);
  const versions = slices.filter((row) => row.model_version !== "*" && row.segment_name === key.segment_name && row.segment_value === key.segment_value);
  const segments = slices.filter((row) => row.segment_name !== "*" && row.model_version === key.model_version);
  const verdicts = model.comparisons.filter((row) => row.label === "*");
  const caveat = "The line across a bar is the interval. A slice with few rows, or another mix of classes, can look worse than it is. ";
  return [
    versions.length > 1 && section("versions.wide", "Versions, worst first",
      [sliceTable(model, versions, "Version", (row) => versionName(model, row.model_version)), verdicts.map((row) => verdictOn(model, row))],
      caveat,
      verdicts.length > 0 && ["A verdict is the test of ", code("classwatch compare"), " on all segments, against the oldest version that is still in wide use."],
      !verdicts.length && [code("classwatch compare"), " tests whether two differ. The night had no verdict to give, or too many kinds of mistake to weigh."],
      verdicts.some((row) => !row.is_paired) && " Where two versions scored the same rows, that command pairs them, and can tell smaller differences."),
    segments.length > 1 && section("segments.wide", `${isScoredFile ? "Groups" : "Segments"}, worst first`,
      sliceTable(model, segments, isScoredFile ? "Group" : "Segment", (row) => `${row.segment_name}: ${row.segment_value}`),
      caveat, leftOut(slices.length, key.slice_count - 1, "slices", "fct_scorecard")),
  ];
}
