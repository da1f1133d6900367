// The switches, and what they show.
"use strict";

const PERIODS = { day: "1 day", "7d": "7 days", "28d": "28 days" };
const byId = (id) => document.getElementById(id);
const FIRST_MODEL = byId("model").querySelector("[selected]")?.index ?? 0;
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

// Offers the choices that `views` have, and keeps the views that fit the wanted one, or else the first.
function narrow(id, wanted, views, choiceOf) {
  const choices = new Map(views.map((view) => choiceOf(view.key)));
  const [first, ...others] = choices;
  if (id !== "period") others.sort(([, a], [, b]) => a.localeCompare(b, "en", { numeric: true }));
  const chosen = choices.has(wanted) ? wanted : first?.[0];
  const options = (first ? [first, ...others] : []).map(([value, text]) => new Option(text, value, false, value === chosen));
  byId(id).replaceChildren(...options);
  byId(id).parentElement.hidden = choices.size < 2;
  return views.filter((view) => choiceOf(view.key)[0] === chosen);
}

function chosenView(model, wanted) {
  const versionName = (name) => (model.facts.shadow_versions?.includes(name) ? `${name} (shadow)` : name);
  let views = narrow("period", wanted.period, model.views, (key) => [key.period, PERIODS[key.period]]);
  views = narrow("version", wanted.version, views, (key) => [key.model_version, key.model_version === "*" ? "All" : versionName(key.model_version)]);
  views = narrow("segment", segmentKey(wanted.segment, wanted.value), views, (key) => [
    segmentKey(key.segment_name, key.segment_value),
    key.segment_name === "*" ? "All" : `${key.segment_name}: ${key.segment_value}`,
  ]);
  return views.length ? { key: views[0].key, ...unpacked(views[0].tables) } : null;
}

// What was asked for and is not in the page, so that no other slice passes for it.
function missing(wanted, view) {
  const parts = [
    wanted.model != null && wanted.model !== byId("model").value && `model ${wanted.model}`,
    view && wanted.version !== view.key.model_version && `version ${wanted.version}`,
    view && (wanted.segment !== view.key.segment_name || wanted.value !== view.key.segment_value) && `${wanted.segment} ${wanted.value}`,
  ].filter(Boolean);
  return parts.length > 0 && element("b", `This view has no ${parts.join(" and no ")}, so the switches say what is shown. `);
}

function describeWindow(model, view) {
  if (!view) return "This model has no results yet.";
  const { period_end: end, day_count: days, slice_count: slices } = view.key;
  const [card] = view.scorecard;
  const dates = isScoredFile ? "" : `${days > 1 ? `${daysBefore(end, days - 1)} to ` : ""}${end}: `;
  const embedded = model.views.at(-1).key.slice_rank;
  return [
    `${dates}${counted(card.rows_evaluated + card.rows_unlabeled, "row")}, ${percent(card.label_coverage)} labelled.`,
    model.facts.shadow_versions?.includes(view.key.model_version) && " A shadow version is left out of “All” and of alerts.",
    model.volume.some((row) => row.rows_provisional) && model.facts.headline_day && " Later days are provisional.",
    !view.averages.length && " There are no scores without true labels.",
    view.averages.length > 0 && !view.classes.length && " Class detail is no longer kept for these days.",
    leftOut(embedded, slices, "slices in the switches: the alerting, the live and the worst first", "fct_scorecard"),
  ];
}

function show() {
  const wanted = readAddress();
  const number = [...byId("model").options].find((option) => option.value === wanted.model)?.index ?? FIRST_MODEL;
  byId("model").selectedIndex = number;
  const model = modelAt(number);
  const view = chosenView(model, wanted);
  const hasScores = view?.averages.length > 0;
  document.querySelectorAll(".chart").forEach((box) => box.discard());
  document.querySelectorAll("[data-model]").forEach((part) => (part.hidden = Number(part.dataset.model) !== number));
  const fill = (id, ...parts) => byId(id).replaceChildren(...element("div", parts).childNodes);
  fill("window", missing(wanted, view), describeWindow(model, view));
  fill("scores", hasScores && [averageTrend(model, view), classTrend(model, view)]);
  fill("classes",
    hasScores && [averageTable(model, view), averageRadar(view), probabilities(model, view), classTable(view), confusions(view)],
    view && [shareBars(view, "true"), shareBars(view, "predicted"), taxonomyTree(view)],
    volumeTrend(model));
  document.querySelector(".switches").hidden = !document.querySelector(".switches label:not([hidden])");
  wanted.incident?.closest("details")?.setAttribute("open", "");
  wanted.incident?.scrollIntoView({ block: "center" });
}

// Another model keeps only the period, since its versions and segments are its own.
function followSwitches({ target }) {
  const [segment, value] = JSON.parse(byId("segment").value || segmentKey("*", "*"));
  const slice = target.id !== "model" && { version: byId("version").value || "*", segment, value };
  writeAddress({ model: byId("model").value, period: byId("period").value || FIRST_VIEW.period, ...slice });
  show();
}

for (const link of document.querySelectorAll("a.opens-view")) {
  link.onclick = (event) => {
    event.preventDefault();
    history.pushState(null, "", link.hash);
    show();
    byId("detail").scrollIntoView();
  };
}
if (byId("model").length) {
  document.querySelector(".switches").onchange = followSwitches;
  addEventListener("hashchange", show);
  show();
}
