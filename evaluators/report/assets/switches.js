// The switches: which model, period, version and segment is on show.

const PERIODS = { day: "1 day", "7d": "7 days", "28d": "28 days" };
const FIRST_MODEL = byId("model").querySelector("[selected]")?.index ?? 0;

const segmentKey = (name, value) => JSON.stringify([name, value]);

// Offers the choices that `views` have, and keeps the views that fit the wanted one, or else the first.
function narrow(id, wanted, views, choiceOf) {
  const choices = new Map(views.map((view) => choiceOf(view.key)));
  const [first, ...others] = choices;
  if (id !== "period") others.sort(([, a], [, b]) => collator.compare(a, b));
  const chosen = choices.has(wanted) ? wanted : first?.[0];
  const options = (first ? [first, ...others] : []).map(([value, text]) => new Option(text, value, false, value === chosen));
  byId(id).replaceChildren(...options);
  byId(id).parentElement.hidden = choices.size < 2;
  return views.filter((view) => choiceOf(view.key)[0] === chosen);
}

// Gives the model and the view that they then name, both still packed.
function setSwitches(wanted) {
  const number = [...byId("model").options].find((option) => option.value === wanted.model)?.index ?? FIRST_MODEL;
  const model = storedModel(number);
  byId("model").selectedIndex = number;
  let views = narrow("period", wanted.period, model.views, (key) => [key.period, PERIODS[key.period]]);
  views = narrow("version", wanted.version, views, (key) => [key.model_version, key.model_version === "*" ? "All" : versionName(model, key.model_version)]);
  views = narrow("segment", segmentKey(wanted.segment, wanted.value), views, (key) => [
    segmentKey(key.segment_name, key.segment_value),
    key.segment_name === "*" ? "All" : `${key.segment_name}: ${key.segment_value}`,
  ]);
  return [model, views[0]];
}

// Another model keeps only the period, since its versions, segments and classes are its own.
function switchedView(changed) {
  const [segment, value] = JSON.parse(byId("segment").value || segmentKey("*", "*"));
  const own = changed.id !== "model" && { version: byId("version").value || "*", segment, value, class: shownView.class };
  return { model: byId("model").value, period: byId("period").value || FIRST_VIEW.period, ...own };
}

// What was asked for and is not in the page, so that nothing else passes for it.
function missing(wanted, view) {
  const parts = [
    wanted.lostIncident != null && `incident ${wanted.lostIncident}`,
    wanted.model != null && wanted.model !== shownView.model && `model ${wanted.model}`,
    view && wanted.version !== shownView.version && `version ${wanted.version}`,
    view && (wanted.segment !== shownView.segment || wanted.value !== shownView.value) && `${wanted.segment} ${wanted.value}`,
    wanted.class !== shownView.class && `class ${wanted.class}`,
  ].filter(Boolean);
  return parts.length > 0 && element("b", `This view has no ${parts.join(" and no ")}, so the switches say what is shown. `);
}

function describeWindow(model, view) {
  if (!view) return "This model has no results yet.";
  const { period_end: end, day_count: days, slice_count: slices } = view.key;
  const [card] = view.scorecard;
  const dates = isScoredFile ? "" : `${days > 1 ? `${daysBefore(end, days - 1)} to ` : ""}${end}`;
  const where = [view.key.slice_rank > 1 && sliceName(model, view.key), dates].filter(Boolean).join(", ");
  const flags = [...document.querySelectorAll(`[data-flags-of="${byId("model").selectedIndex}"] .badge`)];
  return [
    flags.map((flag) => [flag.cloneNode(true), " "]),
    card.is_thin && [element("span.badge.warning", "Thinly labelled"), " "],
    `${where}${where && ": "}${counted(card.rows_evaluated + card.rows_unlabeled, "row")}, ${percent(card.label_coverage)} labelled.`,
    model.facts.is_audited && " Every figure but the estimates is of the labelled rows alone.",
    model.facts.shadow_versions?.includes(view.key.model_version) && " A shadow version is left out of “All” and of alerts.",
    model.volume.some((row) => row.rows_provisional) && model.facts.headline_day && " Later days are provisional.",
    !view.averages.length && " There are no scores without true labels.",
    view.averages.length > 0 && !view.classes.length && " Class detail is no longer kept for these days.",
    leftOut(model.views.at(-1).key.slice_rank, slices, "slices in the switches: the alerting, the live and the worst first", "fct_scorecard"),
  ];
}
