// Elements and number formats. Text only ever enters the page as text nodes, so no label can become markup.

const NO_PREDICTION = "(no prediction)";
const byId = (id) => document.getElementById(id);
const isScoredFile = document.body.classList.contains("scored-file");

// An exact half, as in 9/16, goes to the even digit, as it does in the terminal. toFixed would round it up.
function fixed(value, digits) {
  return value.toFixed(digits + 40).match(/^(.*[02468])50{39}$/)?.[1] ?? value.toFixed(digits);
}

const decimal = (value) => (value == null ? "-" : fixed(value, 3));
const signed = (value) => (value < 0 && Number(decimal(-value)) ? "-" : "+") + decimal(Math.abs(value));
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

const date = (day) => element("span.date", day);
const code = (label) => element("code", label);

// A change is coloured only where the two intervals do not overlap.
function change({ change: value, is_clear_change: isClear }) {
  if (value == null) return "-";
  const direction = !isClear ? "" : value < 0 ? ".down" : ".up";
  return element(`span.change${direction}`, signed(value));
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

function section(classes, title, content, ...meaning) {
  return element(`section.${classes}`, element("h2", title), content, element("p.meaning", meaning));
}

function leftOut(shown, total, what, mart) {
  const source = isScoredFile ? "--format json" : mart;
  return total > shown && [` Showing ${shown} of ${amount(total)} ${what}; `, code(source), " has them all."];
}
