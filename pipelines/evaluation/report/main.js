// Unpacks the data, and draws the view that the address names.

const VIEWS = { scores: scoresView, documents: documentsView, terms: termsView };
const SHOWN_AT_FIRST = 8; // systems

async function unpacked(node) {
  const binary = atob(node.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let n = 0; n < bytes.length; n++) bytes[n] = binary.charCodeAt(n);
  node.remove();
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function draw() {
  const view = Object.hasOwn(VIEWS, address().view) ? address().view : "scores";
  const focused = document.activeElement.id;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#${view}` ? "page" : null;
  }
  const main = document.querySelector("main");
  main.replaceChildren();
  fill(main, {}, [VIEWS[view](data, data.systems.filter((system) => system.shown))]);
  document.getElementById(focused)?.focus();
  main.querySelector(".found")?.scrollIntoView({ block: "center" });
}

const data = await unpacked(document.getElementById("data"));
const allFlags = data.documents.flatMap((text) => text.versions.flatMap((v) => Object.values(v.flags)));
data.flags = distinct(allFlags.flat().map(kindOf)).sort().slice(0, 200);
data.domains = distinct(data.documents.map((text) => text.domain)).filter(Boolean).sort().slice(0, 200);
data.systems.forEach((system, number) => {
  const colour = COLOURS[number % COLOURS.length];
  Object.assign(system, { number, colour, shown: number < SHOWN_AT_FIRST });
  const change = (event) => { system.shown = event.target.checked; draw(); };
  const box = html("input", { type: "checkbox", checked: system.shown, change });
  document.getElementById("systems").append(html("label", {}, box, " ", labelled(system)));
});
const segments = data.documents.reduce((total, text) => total + text.sources.length, 0);
document.getElementById("size").textContent =
  `Documents: ${count(data.documents.length)}. Segments: ${count(segments)}.`;
addEventListener("hashchange", draw);
draw();
