// The embedded data. Each compressed part is opened when it is first needed.

const openedParts = new Map();
const parsedModels = new Map();

function inflated(base64) {
  const bytes = Uint8Array.fromBase64?.(base64) ?? Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

// Each table comes as its column names, then its rows. A large one names a class by its place among the labels.
async function unpacked(part, labels) {
  const rowsOf = ([names, ...rows]) => rows.map((values) => {
    const row = {};
    for (const [at, name] of names.entries()) row[name] = values[at];
    if ("class" in row) row.label = labels[row.class].label;
    return row;
  });
  return Object.fromEntries(Object.entries(JSON.parse(await inflated(part))).map(([name, packed]) => [name, rowsOf(packed)]));
}

function tablesOf(holder, name, labels) {
  if (!openedParts.has(holder)) openedParts.set(holder, {});
  const parts = openedParts.get(holder);
  parts[name] ??= unpacked(holder[name], labels);
  return parts[name];
}

// Its `facts`, and the `key` of each of its `views`.
function storedModel(number) {
  if (!parsedModels.has(number)) parsedModels.set(number, JSON.parse(document.querySelectorAll(".model-data")[number].textContent));
  return parsedModels.get(number);
}

async function openModel(stored) {
  const tables = await tablesOf(stored, "tables");
  stored.known ??= new Set(tables.labels.map((row) => row.label));
  return { ...stored, ...tables };
}

const openView = async (model, stored) => ({ key: stored.key, stored, ...(await tablesOf(stored, "tables", model.labels)) });
const openDetail = (model, view) => tablesOf(view.stored, "detail", model.labels);
