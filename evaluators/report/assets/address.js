// The address holds the view, so that a link, a reload, Back and Forward all show what the switches say.
"use strict";

const FIRST_VIEW = { period: "7d", version: "*", segment: "*", value: "*" };

// A notification links to its incident, as #incident=ID. That stands for the incident's model and slice.
function readAddress() {
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const incident = [...document.querySelectorAll("[data-incident]")].find((box) => box.dataset.incident === given.incident);
  return { ...FIRST_VIEW, ...Object.fromEntries(new URLSearchParams(incident?.dataset.view)), ...given, incident };
}

function writeAddress(view) {
  const named = Object.entries(view).filter(([name, value]) => value !== FIRST_VIEW[name]);
  history.pushState(null, "", `#${new URLSearchParams(named)}`);
}
