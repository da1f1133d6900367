// Elements and number formats. Text only ever enters the page as text nodes, so no label can become markup.
"use strict";

const NO_PREDICTION = "(no prediction)";
const isScoredFile = document.body.classList.contains("scored-file");

// An exact half, as in 9/16, goes to the even digit, as it does in the terminal. toFixed would round it up.
function fixed(value, digits) {
  return value.toFixed(digits + 40).match(/^(.*[02468])50{39}$/)?.[1] ?? value.toFixed(digits);
}

const decimal = (value) => (value == null ? "-" : fixed(value, 3));
const percent = (share) => (share == null ? "-" : `${fixed(100 * share, 1)}%`);
const amount = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 1000 ? 2 : 0 });
const counted = (count, noun, plural = `${noun}s`) => `${amount(count)} ${count === 1 ? noun : plural}`;
const titled = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
const interval = (row) => (row.f1_lower == null ? "-" : `${decimal(row.f1_lower)}–${decimal(row.f1_upper)}`);

// element("td.number", child, ...) leaves out children that are null or false.
function element(description, ...children) {
  const [tag, ...classes] = description.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return made;
}

const code = (label) => element("code", label);

// A change is coloured only where the two intervals do not overlap.
function change({ change: value, is_clear_change: isClear }) {
  if (value == null) return "-";
  const size = decimal(Math.abs(value));
  const direction = !isClear ? "" : value < 0 ? ".down" : ".up";
  return element(`span.change${direction}`, (value < 0 && Number(size) ? "-" : "+") + size);
}

// A bar to the row's F1, crossed by a line over its interval.
function scoreBar(row) {
  const [fill, whisker] = [element("i"), element("u")];
  fill.style.width = percent(row.f1 ?? 0);
  Object.assign(whisker.style, { left: percent(row.f1_lower), width: percent(row.f1_upper - row.f1_lower) });
  const bar = element(row.is_clear_change && row.change < 0 ? "span.bar.fell" : "span.bar", fill, row.f1_lower != null && whisker);
  bar.title = `95% interval: ${interval(row)}`;
  return bar;
}

// Each column is [heading, element of its cells, row => content], or false to leave it out.
function table(columns, rows, rowsAtFirst = rows.length) {
  const used = columns.filter(Boolean);
  const head = element("tr", used.map(([heading, kind]) => element(kind.replace("td", "th"), heading)));
  const lines = rows.map((row) => element("tr", used.map(([, kind, content]) => element(kind, content(row)))));
  const body = element("tbody", lines.slice(0, rowsAtFirst));
  const more = element("button", `Show ${lines.length - rowsAtFirst} more`);
  more.onclick = () => {
    body.append(...lines);
    more.remove();
  };
  return [element("div.scroll", element("table", element("thead", head), body)), rowsAtFirst < lines.length && more];
}

function section(classes, title, content, ...meaning) {
  return element(`section.${classes}`, element("h2", title), content, element("p.meaning", meaning));
}

function leftOut(shown, total, what, mart) {
  const source = isScoredFile ? "--format json" : mart;
  return total > shown && [` Showing ${shown} of ${amount(total)} ${what}; `, code(source), " has them all."];
}
