// The switches, and what they show.
"use strict";

const PERIODS = { day: "1 day", "7d": "7 days", "28d": "28 days" };
const byId = (id) => document.getElementById(id);
const wanted = { period: "7d", version: "*", segment: segmentKey("*", "*") };
const parsedModels = new Map();

function segmentKey(name, value) {
  return JSON.stringify([name, value]);
}

// Each table comes as its column names, then its rows.
function unpacked(tables) {
  const rowsOf = ([names, ...rows]) => rows.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]])));
  return Object.fromEntries(Object.entries(tables).map(([name, packed]) => [name, rowsOf(packed)]));
}

function modelAt(number) {
  if (!parsedModels.has(number)) {
    const { about, views } = JSON.parse(document.querySelectorAll(".model-data")[number].textContent);
    parsedModels.set(number, { facts: about.facts, ...unpacked(about.tables), views });
  }
  return parsedModels.get(number);
}

// Offers the choices that `views` have, and keeps the views that fit the chosen one.
function narrow(id, views, choiceOf) {
  const choices = new Map(views.map((view) => choiceOf(view.key)));
  const [first, ...others] = choices;
  if (id !== "period") others.sort(([, a], [, b]) => a.localeCompare(b, "en", { numeric: true }));
  const chosen = choices.has(wanted[id]) ? wanted[id] : first?.[0];
  const options = (first ? [first, ...others] : []).map(([value, text]) => new Option(text, value, false, value === chosen));
  byId(id).replaceChildren(...options);
  byId(id).parentElement.hidden = choices.size < 2;
  return views.filter((view) => choiceOf(view.key)[0] === chosen);
}

function chosenView(model) {
  let views = narrow("period", model.views, (key) => [key.period, PERIODS[key.period]]);
  views = narrow("version", views, (key) => [key.model_version, key.model_version === "*" ? "All" : key.model_version]);
  views = narrow("segment", views, (key) => [
    segmentKey(key.segment_name, key.segment_value),
    key.segment_name === "*" ? "All" : `${key.segment_name}: ${key.segment_value}`,
  ]);
  return views.length ? { key: views[0].key, ...unpacked(views[0].tables) } : null;
}

function describeWindow(model, view) {
  if (!view) return "This model has no results yet.";
  const { period_end: end, day_count: days, slice_count: slices } = view.key;
  const [card] = view.scorecard;
  const dates = isScoredFile ? "" : `${days > 1 ? `${daysBefore(end, days - 1)} to ` : ""}${end}: `;
  const embedded = model.views.at(-1).key.slice_rank;
  return [
    `${dates}${counted(card.rows_evaluated + card.rows_unlabeled, "row")}, ${percent(card.label_coverage)} labelled.`,
    !view.averages.length && " There are no scores without true labels.",
    view.averages.length > 0 && !view.classes.length && " Class detail is no longer kept for these days.",
    leftOut(embedded, slices, "slices in the switches, the alerting and largest first", "fct_scorecard"),
  ];
}

function show() {
  const number = byId("model").selectedIndex;
  const model = modelAt(number);
  const view = chosenView(model);
  const hasScores = view?.averages.length > 0;
  document.querySelectorAll(".chart").forEach((box) => box.discard());
  document.querySelectorAll("[data-model]").forEach((part) => (part.hidden = Number(part.dataset.model) !== number));
  const fill = (id, ...parts) => byId(id).replaceChildren(...element("div", parts).childNodes);
  fill("window", describeWindow(model, view));
  fill("scores", hasScores && [averageTrend(model, view), classTrend(model, view)]);
  fill("classes",
    hasScores && [averageTable(model, view), averageRadar(view), classTable(view), confusions(view)],
    view && [shareBars(view, "true"), shareBars(view, "predicted"), taxonomyTree(view)],
    volumeTrend(model));
  document.querySelector(".switches").hidden = !document.querySelector(".switches label:not([hidden])");
}

for (const id of Object.keys(wanted)) {
  byId(id).onchange = () => {
    wanted[id] = byId(id).value;
    show();
  };
}
byId("model").onchange = show;
function showSlice(number, slice = '["*", "*", "*"]') {
  const [version, name, value] = JSON.parse(slice);
  Object.assign(wanted, { version, segment: segmentKey(name, value) });
  byId("model").selectedIndex = Number(number);
  show();
}

// A notification links to its incident, as #incident=ID.
function openLinkedIncident() {
  const id = new URLSearchParams(location.hash.slice(1)).get("incident");
  const incident = [...document.querySelectorAll("[data-incident]")].find((box) => box.dataset.incident === id);
  if (!incident) return;
  showSlice(incident.closest("[data-model]").dataset.model, incident.dataset.slice);
  incident.closest("details")?.setAttribute("open", "");
  incident.scrollIntoView({ block: "center" });
}

for (const link of document.querySelectorAll("[data-open]")) {
  link.onclick = () => showSlice(link.dataset.open, link.dataset.slice);
}
if (byId("model").length) show();
addEventListener("hashchange", openLinkedIncident);
openLinkedIncident();
