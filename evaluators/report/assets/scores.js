// The scores of one window: averages, classes and the taxonomy.

const CLASSES_AT_FIRST = 15;
const OTHER_AVERAGES = {
  binary: "is the positive class alone",
  samples: "is the mean of each row's own score",
  business: "uses your class weights",
  hierarchical: "mixes the taxonomy's levels",
  ancestor_set: "credits a near miss for its shared ancestors",
  dynamic: "eases new classes in",
  explainable: "favours classes that a few features explain",
};

const hasChanges = (rows) => rows.some((row) => row.change != null);
const weekColumn = (rows) => hasChanges(rows) && [isNarrow() ? "Change" : "On the week", "td.number", change];
const scoreColumn = (heading, name, kind = "td.number.optional") => [heading, kind, (row) => decimal(row[name])];

function averageTable(model, view) {
  const [card] = view.scorecard;
  const columns = [
    ["Average", "th", (row) => [titled(row.average), row.average === "binary" && [" (", classLink(model, model.facts.positive_label), ")"]]],
    scoreColumn("F1", "f1", "td.number"),
    ["Interval", "td.number", interval],
    weekColumn(view.averages),
    scoreColumn("Precision", "precision"),
    scoreColumn("Recall", "recall"),
  ];
  const others = [
    [model.facts.task === "multilabel" ? "Exact match" : "Accuracy", card.accuracy],
    ["balanced accuracy", card.balanced_accuracy], ["MCC", card.mcc], ["kappa", card.cohen_kappa],
  ].filter(([, value]) => value != null);
  const content = [
    table(columns, view.averages),
    element("p.note", others.map(([name, value]) => `${name} ${decimal(value)}`).join(" · ")),
    view.key.slice_rank === 1 && (isScoredFile || view.key.period === "7d") && model.facts.advice && element("p", model.facts.advice),
  ];
  return section("averages", "Averages", content,
    "Macro counts every class alike, micro every row alike, and weighted each class by its size.",
    view.averages.map((row) => OTHER_AVERAGES[row.average] && ` ${titled(row.average)} ${OTHER_AVERAGES[row.average]}.`),
    card.mcc != null && " Balanced accuracy is the mean recall. MCC and kappa are 0 for a guess and 1 for no mistake.",
    card.is_low_support && " Some class has under 10 true rows, so the intervals may be too narrow.");
}

function averageRadar(view) {
  const rows = [...view.averages, view.averages[0]];
  const values = rows.flatMap((row) => [row.f1, row.precision, row.recall]).filter((value) => value != null);
  const floor = Math.max(0, Math.floor(10 * Math.min(...values) - 0.5) / 10);
  const traces = [["F1", "f1"], ["Precision", "precision"], ["Recall", "recall"]].map(([name, column], turn) => ({
    type: "scatterpolar", mode: "lines", name, line: LINES[turn], hovertemplate: "%{theta}: %{r:.3f}",
    r: rows.map((row) => row[column]), theta: rows.map((row) => titled(row.average)),
    ...(turn === 0 && { fill: "toself", fillcolor: `${COLOURS.blue}1a` }),
  }));
  const polar = {
    gridshape: "linear",
    bgcolor: "transparent",
    radialaxis: { range: [floor, 1], angle: 90, tickangle: 90, nticks: 4, showline: false, gridcolor: themed("line"), tickfont: { size: 10 } },
    angularaxis: { rotation: 90, direction: "clockwise", linecolor: COLOURS.grey, gridcolor: themed("line") },
  };
  const layout = { polar, margin: { l: 70, r: 70, t: 28, b: 64 }, legend: { orientation: "h", x: 0, xref: "container", y: 0, yref: "container" } };
  return section("radar", "The averages side by side", chart("A radar of the averages", 320, traces, layout),
    `An even shape means that the averages agree; a dent is one that sees a weakness the others hide. The centre is ${floor}.`);
}

const classColumns = (rows) => [
  ["", "td", scoreBar],
  scoreColumn("F1", "f1", "td.number"),
  weekColumn(rows),
  scoreColumn("Precision", "precision"),
  scoreColumn("Recall", "recall"),
  ["Support", "td.number", (row) => amount(row.support)],
];

function classTable(model, view) {
  if (!view.classes.length) return null;
  const columns = [["Class", "th", (row) => [classLink(model, row.label), row.is_low_support === 1 && element("small", " †")]], ...classColumns(view.classes)];
  const kept = hasChanges(view.classes) ? "classes: the weakest, and those that fell most" : "classes";
  const atFirst = view.classes.length <= 2 * CLASSES_AT_FIRST ? view.classes.length : CLASSES_AT_FIRST;
  return section("class-scores.wide", "F1 by class, weakest first", table(columns, view.classes, atFirst),
    "Low recall means the class is missed; low precision means others are taken for it. Support is its true rows, and the line across a bar is the interval.",
    hasChanges(view.classes) && " A change is coloured where this interval and that of a week before do not overlap.",
    view.classes.some((row) => row.is_low_support) && " † Under 10 true rows.",
    leftOut(view.classes.length, view.classes[0].total, kept, "fct_class_metrics"));
}

// A label that ends above a level stands for itself there, which is no branch to open.
function branches(model, nodes, level, parent, isOnWeakestTrail) {
  const own = nodes.filter((node) => node.level === level && (level === 1 || node.parent === parent));
  if (own.length === 1 && own[0].node === parent) return [];
  const lines = own.map((node, place) => {
    const isWeakest = isOnWeakestTrail && place === 0;
    const children = branches(model, nodes, level + 1, node.node, isWeakest);
    const below = children.length > 0 && decimal(node.children_macro_f1);
    const cells = [element("span", children.length ? node.node : classLink(model, node.node)), scoreBar(node), element("span", decimal(node.f1)), element("small", below)];
    if (!children.length) return element("div.node", cells);
    return Object.assign(element("details", element("summary.node", cells), children), { open: isWeakest });
  });
  const hidden = own.length && own[0].siblings - own.length;
  return hidden ? [...lines, element("p.note", `and ${amount(hidden)} more, whose classes do better on average`)] : lines;
}

function taxonomyTree(model, view) {
  if (!view.nodes.length) return null;
  const levels = view.levels.map((row) => `Level ${row.level}: ${decimal(row.f1)} (weight ${row.level_weight.toFixed(2)})`);
  const head = element("div.node.note", ["Branch", "", "F1", "Below"].map((text) => element("span", text)));
  const content = [element("p.note", levels.join(" · ")), element("div.tree", head, branches(model, view.nodes, 1, null, true))];
  return section("taxonomy", "Taxonomy", content,
    "The branch whose classes do worst on average comes first, and is open. “Below” is the mean F1 of a branch's children: ",
    "where it is far under the branch's own, they are taken for each other.");
}
