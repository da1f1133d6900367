// Figures over time.

const DAY = 86_400_000;
const LINES = [
  { color: COLOURS.blue, dash: "solid" },
  { color: COLOURS.orange, dash: "dash" },
  { color: COLOURS.green, dash: "dot" },
  { color: COLOURS.pink, dash: "dashdot" },
];

const ESTIMATED = { color: "#8e6bd8", dash: "longdash" };

const daysBefore = (day, count) => new Date(Date.parse(day) - count * DAY).toISOString().slice(0, 10);

function dateAxis(days) {
  const isShort = Date.parse(days.at(-1)) - Date.parse(days[0]) < 5 * DAY;
  return { type: "date", showgrid: false, hoverformat: "%Y-%m-%d", ...(isShort && { dtick: DAY, tickformat: "%b %-d" }) };
}

// A series as runs of consecutive days, so that neither line nor band bridges a day with no score.
function runsOf(series, end) {
  const runs = [];
  series.days_ago.forEach((ago, at) => {
    if (series.f1[at] == null) return;
    if (runs.at(-1)?.at(-1).ago !== ago + 1) runs.push([]);
    const point = { ago, day: daysBefore(end, ago), f1: series.f1[at] };
    runs.at(-1).push({ ...point, f1_lower: series.f1_lower[at], f1_upper: series.f1_upper[at] });
  });
  return runs;
}

function lineWithBand(runs, name, line) {
  const along = (values) => runs.flatMap((run) => [...values(run), null]);
  const around = (upper, lower) => along((run) => [...run.map((at) => at[upper]), ...run.map((at) => at[lower]).reverse()]);
  const shared = { legendgroup: line.dash, name };
  const band = {
    x: around("day", "day"), y: around("f1_upper", "f1_lower"), mode: "lines", fill: "toself",
    fillcolor: line.color + ([LINES[0], ESTIMATED].includes(line) ? "30" : "12"), line: { width: 0 }, hoverinfo: "skip", showlegend: false,
  };
  const scores = {
    x: along((run) => run.map((at) => at.day)), y: along((run) => run.map((at) => at.f1)),
    text: along((run) => run.map(interval)), hovertemplate: "%{y:.3f} (%{text})", line, showlegend: true,
    mode: runs.some((run) => run.length === 1) ? "lines+markers" : "lines", marker: { size: 5 },
  };
  return [{ ...band, ...shared }, { ...scores, ...shared }];
}

// Incidents are marked along the top and versions along the bottom. Only the last few are named.
function eventMarks(model, first, last) {
  const inRange = (mark) => mark.day >= first && mark.day <= last;
  const incidents = model.incidents.map((row) => ({ day: row.opened_on, text: `▲ ${row.severity}`, color: themed("red") }));
  const versions = model.versions
    .filter((row) => row.first_day > model.facts.first_day)
    .map((row) => ({ day: row.first_day, text: `${shortLabel(row.model_version, 14)} begins`, color: themed("muted") }));
  const byNewest = (a, b) => b.day.localeCompare(a.day);
  const [top, bottom] = [incidents, versions].map((marks) => marks.filter(inRange).sort(byNewest));
  const middle = (Date.parse(first) + Date.parse(last)) / 2;
  const name = (y, step) => ({ day, text, color }, turn) => ({
    x: day, y, yref: "paper", yshift: step * turn, text, font: { color, size: 11 }, showarrow: false,
    xanchor: Date.parse(day) > middle ? "right" : "left", bgcolor: `${themed("card")}cc`,
  });
  return {
    shapes: [...top, ...bottom].map(({ day, color }) => ({
      type: "line", x0: day, x1: day, yref: "paper", y0: 0, y1: 1, line: { color, width: 1, dash: "dot" },
    })),
    annotations: [...top.slice(0, 3).map(name(1, -16)), ...bottom.slice(0, 3).map(name(0, 16))],
  };
}

function trendChart(description, allSeries, names, model, view) {
  const runs = allSeries.map((series) => runsOf(series, view.key.period_end));
  const days = [...new Set(runs.flat(2).map((point) => point.day))].sort();
  if (days.length < 2) return null;
  const traces = allSeries.flatMap((_, turn) => lineWithBand(runs[turn], names[turn], allSeries[turn].line ?? LINES[turn]));
  const axes = { xaxis: dateAxis(days), yaxis: { ticklabelstandoff: 4 } };
  const layout = { hovermode: "x unified", ...axes, ...eventMarks(model, days[0], days.at(-1)) };
  return chart(description, 320, traces, layout);
}

const averageName = (name, model) => (name === "binary" ? shortLabel(model.facts.positive_label, 22) : titled(name));

function pointMeaning({ key }) {
  const point = key.day_count === 1 ? "is one day" : `pools the ${key.day_count} days up to it`;
  return `Each point ${point}, and a move that stays inside its band may be chance. `;
}

function averageTrend(model, view) {
  const estimated = view.estimate_trends.map((series) => ({ ...series, line: ESTIMATED }));
  // An audit's own scores are not those of the traffic, and would only flatten the estimate.
  const allSeries = [...(model.facts.is_audited && estimated.length ? [] : view.trends), ...estimated];
  const names = allSeries.map((series) => averageName(series.name, model) + (series.line ? ", estimated" : ""));
  const figure = trendChart("F1 of each average by day", allSeries, names, model, view);
  return figure && section("trend", "F1 over time", figure,
    pointMeaning(view),
    estimated.length > 0 && "The line of long dashes is an estimate, for days that lack labels. ",
    allSeries.some((series) => series.name === "micro") && "When macro falls and micro holds, a small class is in trouble. ",
    "Dotted uprights mark incidents and new versions.");
}

function classTrend(model, view) {
  const names = shortLabels(view.class_trends.map((series) => series.name), 22);
  const figure = trendChart("F1 of the classes to watch", view.class_trends, names, model, view);
  return figure && section("class-trend", "Classes to watch", figure,
    "Classes with an open alert, then the weakest: ", view.class_trends.map((series, at) => [at > 0 && ", ", classLink(model, series.name)]),
    ". Two that fall together are often being taken for each other.");
}

function volumeTrend(model) {
  const days = model.volume.map((row) => row.day);
  const kinds = [
    ["rows_evaluated", "Labelled", COLOURS.blue], ["rows_unlabeled", "Unlabelled", COLOURS.grey],
    ["rows_provisional", "Provisional", themed("line")], ["rows_in_shadow", "Shadow versions", COLOURS.pink], ["rows_duplicate", "Duplicate", COLOURS.orange], ["rows_rejected", "Rejected", themed("ink")],
  ];
  const traces = kinds
    .map(([column, name, color]) => ({ type: "bar", name, x: days, y: model.volume.map((row) => row[column]), marker: { color } }))
    .filter((trace) => trace.y.some(Boolean));
  const layout = { barmode: "stack", showlegend: true, hovermode: "x unified", xaxis: dateAxis(days), yaxis: { hoverformat: "," } };
  return traces.length > 0 && section("volume", "Rows per day", chart("Rows read each day", 280, traces, layout),
    "Every row read for this model, in all versions and segments. Scores are provisional on days that still await labels.");
}
