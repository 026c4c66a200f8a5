// The segments, side by side. Their text is only ever set as text.

const MOST_ROWS = 2000;
const table = document.getElementById("segments");
const onlyFlagged = document.getElementById("only-flagged");
const rows = new Map();
let shown = [];
let leftOut = 0;

export function show(segments, omitted = 0) {
  [shown, leftOut] = [segments, omitted];
  const wanted = [...segments.entries()].filter(([, s]) => !onlyFlagged.checked || s.flags?.length);
  rows.clear();
  table.tBodies[0].replaceChildren();
  for (const [index, segment] of wanted.slice(0, MOST_ROWS)) {
    const row = table.tBodies[0].insertRow();
    for (let cell = 0; cell < 3; cell++) row.insertCell().dir = "auto";
    rows.set(index, row);
    fill(row, segment);
  }
  table.hidden = !segments.length;
  const cut = wanted.length > MOST_ROWS || (omitted && !onlyFlagged.checked);
  document.getElementById("more").textContent = cut
    ? `Only the first ${MOST_ROWS.toLocaleString()} segments are shown. The download has them all.`
    : "";
}

export function update(index, outcome) {
  Object.assign(shown[index], outcome);
  if (rows.has(index)) fill(rows.get(index), shown[index]);
}

// Of a corpus, only what can be shown is held: the first segments, and the first with flags.
export async function showDocuments(documents) {
  const kept = [];
  let flagged = 0;
  let omitted = 0;
  for await (const { segments } of documents) {
    for (const segment of segments) {
      const wanted = segment.flags?.length && flagged++ <= MOST_ROWS;
      if (kept.length < MOST_ROWS || wanted) kept.push(segment);
      else omitted++;
    }
  }
  show(kept, omitted);
}

export function reset() {
  onlyFlagged.checked = false;
  show([]);
}

function fill(row, { source, translation, status, flags }) {
  const texts = [source, translation ?? "", [status ?? "…", ...(flags ?? [])].join("\n")];
  texts.forEach((text, cell) => (row.cells[cell].textContent = text));
  row.className = status ?? "";
}

onlyFlagged.onchange = () => show(shown, leftOut);
