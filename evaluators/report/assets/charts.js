// What every Plotly chart shares.

// Okabe-Ito colours, the blue lightened to show on dark too. Lines also differ in their dashes.
const COLOURS = { blue: "#1583c4", orange: "#e69f00", green: "#009e73", pink: "#cc79a7", red: "#d55e00", grey: "#a9b4c0" };
// Those that change with the light are the style sheet's.
const themed = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const isNarrow = () => window.innerWidth <= 600;

// Plotly reads tags, entities and %{templates} in any text that it is given.
const chartText = (text) => text.replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);

// For a hover, which has room for several lines.
const wholeLabel = (label) => (label.replace(/\s+/g, " ").match(/.{1,50}/gu) ?? []).slice(0, 8).map(chartText).join("<br>");

// A label cut to about `room` Latin letters: in the middle, or else around its character at `focus`.
function shortLabel(label, room, focus) {
  const characters = [...label.replace(/\s+/g, " ")];
  // East Asian characters take two.
  const width = characters.reduce((sum, character) => sum + (character >= "\u2e80" ? 2 : 1), 0);
  if (width <= room) return chartText(characters.join(""));
  const kept = Math.floor((characters.length * (room - 1)) / width);
  // Paths differ most at their ends.
  const head = Math.floor(kept / 3);
  if (focus == null) return chartText(`${characters.slice(0, head).join("")}…${characters.slice(head - kept).join("")}`);
  const start = Math.max(focus - head, 0);
  return chartText(`${start ? "…" : ""}${characters.slice(start, start + kept - 1).join("")}…`);
}

// Labels that would look alike are cut around the place where each parts from its nearest neighbour.
function shortLabels(labels, room) {
  const plain = labels.map((label) => shortLabel(label, room));
  const spelt = labels.map((label) => [...label.replace(/\s+/g, " ")]);
  return labels.map((label, own) => {
    const twins = spelt.filter((_, other) => other !== own && plain[other] === plain[own]);
    const partings = twins.map((twin) => spelt[own].findIndex((character, at) => character !== twin[at]));
    return twins.length ? shortLabel(label, room, Math.max(...partings)) : plain[own];
  });
}

// Labels are placed by number, since two can look alike once they are cut, and Plotly reads "1" as a number.
function labelAxis(labels, room) {
  const ticktext = shortLabels(labels, room);
  return { tickvals: labels.map((_, place) => place), ticktext, showgrid: false };
}

const plotlyLoaded = inflated(byId("plotly").textContent).then((text) => document.head.append(element("script", text)));
const nearTheScreen = new IntersectionObserver((entries) => {
  for (const entry of entries) if (entry.isIntersecting) entry.target.draw();
}, { rootMargin: "600px" });

async function watchCharts() {
  await plotlyLoaded;
  for (const box of document.querySelectorAll(".chart")) nearTheScreen.observe(box);
}

// A box of fixed height, drawn once it comes near the screen. `classes` are those along its `x` or `y`.
function chart(description, height, traces, layout, classes = {}) {
  const box = element("div.chart");
  Object.assign(box, { role: "img", ariaLabel: description });
  box.style.height = `${height}px`;
  const axis = { automargin: true, fixedrange: true, gridcolor: themed("faint"), zeroline: false };
  const whole = {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: themed("muted") },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    margin: { l: 8, r: 8, t: 8, b: 8 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    dragmode: false,
    hoverlabel: { bgcolor: themed("card"), font: { color: themed("ink") } },
    ...layout,
    xaxis: { ...axis, ...layout.xaxis },
    yaxis: { ...axis, ...layout.yaxis },
  };
  box.draw = () => {
    nearTheScreen.unobserve(box);
    if (box.isConnected && !box.data) Plotly.newPlot(box, traces, whole, { displayModeBar: false, responsive: true });
  };
  box.discard = () => {
    nearTheScreen.unobserve(box);
    if (box.data) Plotly.purge(box);
  };
  for (const axis of Object.keys(classes)) box.classList.add(`classes-on-${axis}`);
  box.onclick = ({ target }) => {
    const tick = target.closest?.(".xtick, .ytick");
    const label = tick && classes[tick.matches(".xtick") ? "x" : "y"]?.[tick.__data__.x];
    if (label != null) go(addressOf({ ...shownView, class: label }));
  };
  return box;
}

addEventListener("beforeprint", () => {
  for (const box of document.querySelectorAll(".chart")) box.draw();
});
