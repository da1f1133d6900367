// Finding a class by a part of its name.

const MATCHES_SHOWN = 12;

function offerSearch(model) {
  const [input, list] = [byId("search"), byId("matches")];
  input.parentElement.hidden = !model.labels.length;
  input.value = "";
  list.replaceChildren();
  input.oninput = () => {
    const wanted = searchable(input.value.trim());
    const matches = wanted ? model.labels.map((row) => row.label).filter((label) => searchable(label).includes(wanted)) : [];
    matches.sort((a, b) => (b === input.value) - (a === input.value) || a.length - b.length);
    const left = matches.length - MATCHES_SHOWN;
    const note = wanted && !matches.length ? "No class has that in its name." : left > 0 && `and ${amount(left)} more`;
    list.replaceChildren(...matches.slice(0, MATCHES_SHOWN).map((label) => classLink(model, label)), ...(note ? [element("p.note", note)] : []));
  };
  input.parentElement.onkeydown = (event) => {
    const stops = [input, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else if (event.key === "Enter" && event.target === input) stops[1]?.click();
    else if (event.key === "Escape") offerSearch(model);
    else return;
    event.preventDefault();
  };
}
