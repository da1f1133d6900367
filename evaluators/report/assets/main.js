// Showing the view that the address names.

let lastRequest = null;

function modelView(model, view) {
  const hasScores = view?.averages.length > 0;
  return {
    scores: view && [averageTrend(model, view), hasScores && !model.facts.is_audited && classTrend(model, view), estimates(model, view), estimateRecord(model, view)],
    classes: [
      hasScores && [averageTable(model, view), averageRadar(view), classTable(model, view), sideBySide(model, view), probabilities(model, view), confusions(model, view)],
      view && [shareBars(view, "true"), shareBars(view, "predicted"), taxonomyTree(model, view)],
      volumeTrend(model),
    ],
    review: reviewQueue(model),
  };
}

// Gives false if a later call has taken over while this one was opening its data.
async function show() {
  const wanted = readAddress();
  lastRequest = wanted;
  byId("detail").ariaBusy = "true";
  const [packedModel, packedView] = setSwitches(wanted);
  const model = await openModel(packedModel);
  const view = packedView && (await openView(model, packedView));
  if (lastRequest !== wanted) return false;
  const label = view && model.known.has(wanted.class) ? wanted.class : undefined;
  shownView = { model: model.facts.model_name, ...(view && { period: view.key.period, ...sliceOf(view.key) }), class: label };
  const parts = label == null ? modelView(model, view) : { classes: await classView(model, view, label) };
  if (lastRequest !== wanted) return false;

  for (const box of document.querySelectorAll(".chart")) box.discard();
  for (const part of document.querySelectorAll("[data-model]")) part.hidden = label != null || Number(part.dataset.model) !== byId("model").selectedIndex;
  parts.window = [missing(wanted, view), describeWindow(model, view)];
  for (const id of ["window", "scores", "classes", "review"]) byId(id).replaceChildren(...element("div", parts[id]).childNodes);
  watchCharts();
  offerSearch(model);
  document.title = [label, model.facts.model_name, "classwatch"].filter(Boolean).join(" · ");
  byId("detail").ariaBusy = "false";
  wanted.incident?.closest("details")?.setAttribute("open", "");
  const target = wanted.incident ?? [...document.querySelectorAll("section")].find((own) => own.classList.contains(wanted.section) && own.offsetParent);
  if (target) reveal(target, "center");
  else if (label != null && byId("detail").getBoundingClientRect().top > 1) reveal(byId("detail"), "start");
  return !target;
}

// The keyboard goes on from where the eye does.
function reveal(target, block) {
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block });
}

async function go(address) {
  history.pushState(null, "", address);
  if (await show()) reveal(byId("detail"), "start");
}

function followLink(event) {
  const followed = event.target.closest("a[href^='#']");
  if (!followed || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(followed.hash);
}

function followSwitch({ target }) {
  if (target.localName !== "select") return;
  history.pushState(null, "", addressOf(switchedView(target)));
  show();
}

// The page may be opened long after it was written.
for (const day of document.querySelectorAll("time")) {
  const age = Math.floor((Date.now() - Date.parse(day.textContent)) / DAY);
  if (age > 2) day.after(" ", element("span.badge.warning", `${amount(age)} days ago`));
}
for (const written of document.querySelectorAll("table")) enliven(written);
if (byId("model").length) {
  document.onclick = followLink;
  document.querySelector(".switches").onchange = followSwitch;
  addEventListener("hashchange", show);
  matchMedia("(prefers-color-scheme: dark)").onchange = show;
  show();
}
