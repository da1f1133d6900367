// The address holds the view, so that a link, a reload, Back and Forward all show what the switches say.

const FIRST_VIEW = { period: "7d", version: "*", segment: "*", value: "*" };
// What the switches and the class heading now say.
let shownView = FIRST_VIEW;

// A notification links to its incident, as #incident=ID. That stands for the incident's model and slice.
function readAddress() {
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const incident = [...document.querySelectorAll("[data-incident]")].find((box) => box.dataset.incident === given.incident);
  const lostIncident = incident ? null : given.incident;
  return { ...FIRST_VIEW, ...Object.fromEntries(new URLSearchParams(incident?.dataset.view)), ...given, incident, lostIncident };
}

const addressOf = (view) => `#${new URLSearchParams(Object.entries(view).filter(([name, value]) => value != null && value !== FIRST_VIEW[name]))}`;
const sliceOf = (key) => ({ version: key.model_version, segment: key.segment_name, value: key.segment_value });
const link = (view, ...content) => Object.assign(element("a", content), { href: addressOf(view) });

// The view on show, with some of its choices changed.
const linkWith = (changes, ...content) => link({ ...shownView, ...changes }, content);

function classLink(model, label) {
  if (!model.known.has(label)) return label ?? NO_PREDICTION;
  return Object.assign(linkWith({ class: label }, label), { className: "label" });
}

const versionName = (model, name) => (model.facts.shadow_versions?.includes(name) ? `${name} (shadow)` : name);

function sliceName(model, key) {
  const parts = [key.model_version !== "*" && `version ${versionName(model, key.model_version)}`, key.segment_name !== "*" && `${key.segment_name}: ${key.segment_value}`];
  return parts.filter(Boolean).join(", ") || "all rows";
}
