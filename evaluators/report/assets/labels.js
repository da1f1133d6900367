// Which labels are taken for which, and how often each occurs.

const PAIRS_SHOWN = 10;

function heatMap(cells) {
  const named = cells.flatMap((cell) => [cell.true_label, cell.predicted_label]);
  const labels = [...new Set(named)].filter((label) => label != null);
  const columns = named.includes(null) ? [...labels, null] : labels;
  const place = (cell) => ({ x: columns.indexOf(cell.predicted_label), y: labels.indexOf(cell.true_label) });
  const layer = (own) => {
    const grid = (value) => {
      const rows = labels.map(() => columns.map(() => null));
      for (const cell of own) rows[place(cell).y][place(cell).x] = value(cell);
      return rows;
    };
    const hover = (cell) =>
      `${wholeLabel(cell.true_label)}<br>→ ${wholeLabel(cell.predicted_label ?? NO_PREDICTION)}` +
      `<br>${percent(cell.share)} of the class, ${counted(cell.row_count, "row")}`;
    return {
      type: "heatmap", z: grid((cell) => cell.share), hovertext: grid(hover), hoverinfo: "text", hoverongaps: false,
      xgap: 1, ygap: 1, zmin: 0, showscale: false,
    };
  };
  const [mistakes, hits] = [true, false].map((kind) => cells.filter((cell) => cell.is_mistake === kind));
  // The floor keeps a model that is nearly always right from looking alarming.
  const darkest = Math.max(0.4, ...mistakes.map((cell) => cell.share));
  const traces = [
    { ...layer(hits), zmax: 1, colorscale: [[0, themed("paper")], [1, themed("line")]] },
    { ...layer(mistakes), zmax: darkest, colorscale: [0, 0.25, 0.6, 1].map((stop, at) => [stop, themed(`heat-${at}`)]) },
  ];
  const hasRoom = !isNarrow() || columns.length <= 12;
  const annotations = cells
    .filter((cell) => cell.share >= 0.02 && (hasRoom || (cell.is_mistake && cell.share >= 0.05)))
    .map((cell) => ({
      ...place(cell), text: (100 * cell.share).toFixed(0), showarrow: false,
      font: { size: columns.length <= 6 ? 14 : hasRoom ? 11 : 8, color: cell.is_mistake && cell.share > 0.7 * darkest ? themed("card") : themed("ink") },
    }));
  const [room, tickfont] = isNarrow() ? [12, { size: 10 }] : [22, {}];
  const layout = {
    annotations,
    xaxis: {
      ...labelAxis(columns.map((label) => label ?? NO_PREDICTION), room), tickfont, title: { text: "Predicted" },
      tickangle: columns.length > 4 ? -60 : "auto",
    },
    yaxis: { ...labelAxis(labels, room), tickfont, autorange: "reversed", title: { text: isNarrow() ? "" : "True" } },
  };
  const height = Math.max(280, 120 + labels.length * (isNarrow() ? 14 : 21));
  return { labels, figure: chart("A heat map of true against predicted labels", height, traces, layout, { x: columns, y: labels }) };
}

function confusions(model, view) {
  if (!view.confusion.length) return null;
  const { labels, figure } = heatMap(view.confusion);
  const total = view.classes.length && view.classes[0].total;
  const pairs = view.confusion.filter((cell) => cell.is_mistake).slice(0, PAIRS_SHOWN);
  const columns = [
    ["True", "th", (cell) => classLink(model, cell.true_label)],
    ["Taken for", "th", (cell) => classLink(model, cell.predicted_label)],
    ["Of the class", "td.number", (cell) => percent(cell.share)],
    ["Rows", "td.number", (cell) => amount(cell.row_count)],
  ];
  return [
    section("heat-map", "Confusion", figure,
      "Each row is a true class, in percent. Grey is right, and the stronger the orange, the commoner the mistake.",
      total > labels.length && ` Showing the ${labels.length} of ${amount(total)} classes that are in the worst pairs.`),
    pairs.length > 0 && section("pairs", "Worst confusions", table(columns, pairs),
      "The pairs that cost their class most. One seen on just a few rows ranks lower, since it may be chance."),
  ];
}

function shareBars(view, side) {
  const rows = view.shares.filter((row) => row.side === side);
  if (!rows.length) return null;
  const hasReference = rows[0].reference_share != null;
  const bars = (name, column, color) => ({
    type: "bar", orientation: "h", name, x: rows.map((row) => row[column]), y: rows.map((_, place) => place),
    hovertext: rows.map((row) => wholeLabel(row.label)), hovertemplate: "%{hovertext}: %{x:.1%}", marker: { color },
  });
  const traces = [bars(isScoredFile ? "This file" : "Live", "live_share", COLOURS.blue)];
  if (hasReference) traces.unshift(bars("Training", "reference_share", COLOURS.grey));
  const layout = {
    bargap: 0.3,
    xaxis: { tickformat: "~%", rangemode: "tozero" },
    yaxis: { ...labelAxis(rows.map((row) => row.label), isNarrow() ? 16 : 26), autorange: "reversed", ticklabelstandoff: 4 },
  };
  const title = `${titled(side)} labels${hasReference ? " against training" : ""}`;
  const drift = view.drift.find((row) => row.side === side);
  const meaning = hasReference
    ? "The largest gaps come first. A lasting one means that the model was trained on another mix than it now meets."
    : `Each class's share of the ${side} labels, the largest first. With a reference, its share in training would stand beside it.`;
  return section(`shares-${side}`, title, chart(title, 90 + 22 * rows.length, traces, layout, { y: rows.map((row) => row.label) }), meaning,
    drift && ` Jensen-Shannon distance ${decimal(drift.js_distance)}, from 0 for the same mix to 1 for no class in common. ` +
      `Population stability index (PSI) ${decimal(drift.psi)}, where under 0.1 is usually called stable and over 0.25 a large shift.`,
    rows[0].total > rows.length && ` Showing ${rows.length} of ${amount(rows[0].total)} classes.`);
}
