// The view of one class.

const NEIGHBOURS_SHOWN = 5;

const largeFigure = (name, value, ...notes) => element("div", element("dt", name), element("dd", element("strong", value), " ", notes));

// A rare class's share needs more places than others.
const fineShare = (share) => (share > 0 && share < 0.01 ? `${(100 * share).toPrecision(2)}%` : percent(share));

function classHeading(model, view, label, facts) {
  const row = view.classes.find((own) => own.label === label);
  const figures = row && element("dl.headline",
    largeFigure("F1", decimal(row.f1), element("small", interval(row))),
    row.change != null && element("div", element("dt", "On the week"), element("dd", change(row))),
    largeFigure("Precision", decimal(row.precision)),
    largeFigure("Recall", decimal(row.recall)),
    largeFigure("Support", amount(row.support)),
    ["roc_auc", "average_precision"].map((name) => facts?.[name] != null && largeFigure(SCORE_FIGURES[name], decimal(facts[name]))));
  const isCut = view.classes.length < (view.classes[0]?.total ?? 0);
  const absent = isCut ? "This view keeps only its weakest classes, and this is not among them." : "It has no labelled row in this view.";
  const incidents = model.incidents.filter((own) => own.label === label && !own.closed_on).map((own) =>
    element("p", element(`span.badge.${own.severity}`, titled(own.severity)), " ", link({ incident: own.incident_id }, "An incident is open since ", date(own.opened_on))));
  return [
    element("p.wide.back", linkWith({ class: null }, "← All classes")),
    section("class-heading.wide", label, [figures || element("p", absent), incidents],
      row && "Precision is the share of its predictions that were right, recall the share of its true rows that were found, and F1 joins the two. Support is its true rows.",
      row?.is_low_support === 1 && " With under 10 of them, the interval may be too narrow."),
  ];
}

function ownTrend(model, view, days) {
  const columns = Object.entries({ days_ago: "ago", f1: "f1", f1_lower: "f1_lower", f1_upper: "f1_upper" });
  const series = Object.fromEntries(columns.map(([name, column]) => [name, days.map((row) => row[column])]));
  const figure = trendChart("F1 of this class by day", [series], ["F1"], model, view);
  return figure && section("own-trend.wide", "F1 over time", figure, pointMeaning(view), "Earlier days are in ", code("fct_class_metrics"), ".");
}

function ownShares(facts) {
  const sides = ["true", "predicted"].filter((side) => facts?.[`${side}_share`] != null);
  const hasReference = sides.some((side) => facts[`${side}_in_training`] != null);
  const columns = [
    ["Among", "th", (side) => `${titled(side)} labels`],
    [isScoredFile ? "This file" : "Live", "td.number", (side) => fineShare(facts[`${side}_share`])],
    hasReference && ["Training", "td.number", (side) => fineShare(facts[`${side}_in_training`])],
  ];
  return sides.length > 0 && section("own-shares.narrow", hasReference ? "Its share against training" : "Its share", table(columns, sides),
    "A predicted share under the true one means that the model gives this class too seldom.",
    !hasReference && [" With a ", code("reference"), ", its share in training would stand here too."]);
}

function neighbours(model, label, pairs) {
  const nameOf = (place) => model.labels[place]?.label;
  const side = (name, title, isOwn, other, share, none, meaning) => {
    const rows = pairs.filter(isOwn).sort((a, b) => b.weight - a.weight).slice(0, NEIGHBOURS_SHOWN);
    const columns = [
      ["Class", "th", (row) => classLink(model, other(row))],
      ["Rows", "td.number", (row) => amount(row.row_count)],
      [share, "td.number", (row) => percent(row.share)],
    ];
    return section(`${name}.narrow`, title, rows.length ? table(columns, rows) : element("p", none), meaning,
      rows.length === NEIGHBOURS_SHOWN && ` These are the ${NEIGHBOURS_SHOWN} commonest.`);
  };
  return [
    side("taken-for", "It is taken for", (row) => row.label === label, (row) => nameOf(row.taken_for), "Of its rows",
      "No row of it was missed.", "These mistakes lower its recall."),
    side("taken-for-it", "Taken for it", (row) => nameOf(row.taken_for) === label, (row) => row.label, "Of their rows",
      "No other class was taken for it.", "These mistakes lower its precision."),
  ];
}

async function ownSlices(model, view, label) {
  const others = model.views.filter(({ key }) => key.period === view.key.period && key.slice_rank > 1);
  const views = await Promise.all(others.map((stored) => openView(model, stored)));
  const rows = views.flatMap(({ key, classes }) => classes.filter((row) => row.label === label).map((row) => ({ ...row, key })));
  const columns = [
    ["Version or segment", "th", (row) => [linkWith(sliceOf(row.key), sliceName(model, row.key)), endedEarlier(model, row.key)]],
    ...classColumns(rows),
  ];
  const unknown = view.key.slice_count - 1 - views.filter(({ classes }) => classes.some((row) => row.label === label) || classes.length === (classes[0]?.total ?? 0)).length;
  rows.sort((a, b) => (a.f1 ?? 2) - (b.f1 ?? 2) || b.support - a.support);
  return (rows.length > 0 || unknown > 0) && section("own-slices.wide", "By version and segment, worst first", rows.length > 0 && table(columns, rows, 15),
    "Where the lines across two bars overlap, the difference may be chance.",
    unknown > 0 && ` ${counted(unknown, "more slice has", "more slices have")} no room for this class in the page.`);
}

async function classView(model, view, label) {
  const [detail, slices] = await Promise.all([openDetail(model, view), ownSlices(model, view, label)]);
  const own = (rows) => rows.filter((row) => row.label === label);
  const [facts] = own(detail.class_facts);
  const hasDetail = detail.class_facts.length > 0;
  const isScored = own(view.classes).length > 0;
  return [
    classHeading(model, view, label, facts),
    !hasDetail && view.key.slice_rank > 1 && element("p.wide.note", "With this many classes, a class's trend, shares and confusions are kept only for ", linkWith(sliceOf(model.views[0].key), "all rows"), "."),
    ownTrend(model, view, own(detail.class_days)),
    hasDetail && isScored && model.facts.task !== "multilabel" && neighbours(model, label, detail.class_pairs),
    ownShares(facts),
    slices,
    view.averages.length > 0 && exampleMistakes(model, label),
  ];
}
