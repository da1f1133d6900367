// Tables that sort and filter. Only the rows on show become elements.

const ROWS_AT_A_TIME = 200;
const LONG_NAME = 24;
const ROWS_WORTH_A_FILTER = 12;
const collator = new Intl.Collator("en", { numeric: true });

const searchable = (text) => text.normalize("NFKC").toLowerCase();
const textOf = (content) => [content].flat(Infinity).map((part) => part?.textContent ?? (part === false ? "" : part)).join("");

// What has no value comes last, in either direction.
function sortedBy([, kind, content], rows, direction) {
  const isNumber = kind.includes("number");
  const keyed = rows.map((row) => {
    const text = textOf(content(row));
    return { row, key: isNumber ? Number.parseFloat(text.replaceAll(",", "")) : text };
  });
  const order = (a, b) => (isNumber ? Number.isNaN(a) - Number.isNaN(b) || direction * (a - b) : direction * collator.compare(a, b));
  return keyed.sort((a, b) => order(a.key, b.key) || 0).map(({ row }) => row);
}

// Each column is [heading, element of its cells, row => content], or false to leave it out.
function table(columns, rows, rowsAtFirst = ROWS_AT_A_TIME) {
  const used = columns.filter(Boolean);
  const [body, more, found] = [element("tbody"), element("button"), element("span.note")];
  const filter = Object.assign(element("input"), { type: "search", placeholder: "Filter", ariaLabel: "Filter the rows" });
  const words = new Map();
  let [ordered, most] = [rows, rowsAtFirst];

  const cell = ([heading, kind, content], row) => {
    const made = element(kind, content(row));
    made.dataset.heading = heading;
    return made;
  };
  const wordsOf = (row) => {
    const texts = () => used.filter(([heading, kind]) => heading && !kind.includes("number")).map(([, , content]) => textOf(content(row)));
    if (!words.has(row)) words.set(row, searchable(texts().join("\n")));
    return words.get(row);
  };
  const draw = () => {
    const wanted = searchable(filter.value.trim());
    const fitting = wanted ? ordered.filter((row) => wordsOf(row).includes(wanted)) : ordered;
    body.replaceChildren(...fitting.slice(0, most).map((row) => element("tr", used.map((column) => cell(column, row)))));
    const left = fitting.length - most;
    more.hidden = left <= 0;
    more.textContent = left > ROWS_AT_A_TIME ? `Show ${ROWS_AT_A_TIME} more of ${amount(left)}` : `Show ${left} more`;
    found.textContent = wanted ? `${amount(fitting.length)} of ${amount(rows.length)}` : "";
  };
  const headings = used.map((column) => {
    const [heading, kind] = column;
    const button = heading && rows.length > 1 && element("button", heading);
    const made = element(kind.startsWith("th") ? `${kind}.name` : kind.replace("td", "th"), button || heading);
    made.onclick = button && (() => {
      const direction = made.ariaSort === "ascending" ? -1 : 1;
      for (const other of headings) other.ariaSort = null;
      made.ariaSort = direction > 0 ? "ascending" : "descending";
      ordered = sortedBy(column, rows, direction);
      draw();
    });
    return made;
  });
  filter.oninput = draw;
  found.ariaLive = "polite";
  more.onclick = () => {
    most += ROWS_AT_A_TIME;
    draw();
  };
  draw();
  const whole = element("table", element("thead", element("tr", headings)), body);
  whole.classList.toggle("long-names", [...body.querySelectorAll("th")].some((name) => name.textContent.length > LONG_NAME));
  return [rows.length > ROWS_WORTH_A_FILTER && element("div.filter", filter, found), element("div.scroll", whole), more];
}

// A table that came as markup gets the same controls.
function enliven(written) {
  const [head, ...rows] = written.querySelectorAll("tr");
  const columns = [...head.cells].map((heading, at) => [
    heading.textContent,
    [rows[0].cells[at].localName, ...rows[0].cells[at].classList].join("."),
    (row) => [...row.cells[at].cloneNode(true).childNodes],
  ]);
  written.replaceWith(...table(columns, rows).filter(Boolean));
}
