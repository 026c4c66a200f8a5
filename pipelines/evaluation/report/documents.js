// The documents: source, reference and translations side by side, a page of segments at a time.

// Retrieved context is recorded for each segment. That of these strategies follows from their name.
const SEES = {
  auto: "sees its window of the document, if it is a chat model",
  segment: "sees no other segment",
  independent: "sees examples, and no other segment",
  "single-turn": "sees its whole window of the source",
  "multi-turn": "sees all the earlier pairs of its window",
  "source-primed": "sees its window's source, and all the earlier pairs of it",
};

const CONDITIONS = {
  failed: ["Failed", (versions, n) => versions.some((v) => v.statuses[n] === "failed")],
  flagged: ["With a flag", (versions, n) => versions.some((v) => v.flags[n])],
  edited: ["Post-edited", (versions, n) => versions.some((v) => v.edits[n])],
  context: ["With picked context", (versions, n) => versions.some((v) => v.contexts[n])],
  differing: [
    "Where the systems differ",
    (versions, n) => versions.some((v) => v.hypotheses[n] !== versions[0].hypotheses[n]),
  ],
};

// After a colon, a flag names the words that it is about.
const kindOf = (flag) => flag.split(":")[0];

const titleOf = (data, number) => data.documents[number].name || `Document ${number + 1}`;

// Matches any of the texts, whatever their case.
function finder(...texts) {
  const escaped = texts.filter(Boolean).map((text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  return escaped.length ? new RegExp(`(${escaped.join("|")})`, "iu") : null;
}

function passage(text, language, marking) {
  const parts = marking ? text.split(marking) : [text];
  return html("div", { class: "text", lang: language, dir: "auto" },
    parts.map((part, n) => (n % 2 ? html("mark", {}, part) : part)));
}

// A flat list of a document's number and a segment's, for each segment that passes the filters.
function matching(data, systems, filters) {
  const wanted = finder(filters.q);
  const passes = CONDITIONS[filters.only]?.[1] ?? (() => true);
  const inTerm = filters.segments && new Set(filters.segments.split(",").map(Number));
  const found = [];
  data.documents.forEach(({ domain, sources, references, versions }, number) => {
    if (filters.document && Number(filters.document) !== number) return;
    if (filters.domain && filters.domain !== domain) return;
    const shown = systems.map((system) => versions[system.number]);
    const texts = [sources, references, ...shown.map((version) => version.hypotheses)];
    for (let n = 0; n < sources.length; n++) {
      if (!passes(shown, n) || (inTerm && !inTerm.has(n))) continue;
      if (filters.flag && !shown.some((v) => v.flags[n]?.map(kindOf).includes(filters.flag))) continue;
      if (!wanted || texts.some((side) => wanted.test(side[n] ?? ""))) found.push([number, n]);
    }
  });
  return found;
}

function seen(text, system, number, n) {
  const version = text.versions[system.number];
  const side = system.context_side === "reference" ? text.references : version.hypotheses;
  const context = version.contexts[n].filter((earlier) => earlier < n);
  const pairs = () => context.map((earlier) => html("p", {},
    html("a", { href: link({ view: "documents", document: number, at: earlier }) }, `${earlier + 1} `),
    text.sources[earlier], html("br"), side[earlier]));
  return unfolding(`saw ${context.map((earlier) => earlier + 1).join(", ")}`, pairs);
}

function edited({ rule, why, diff }, language) {
  return html("div", { class: "edit" },
    html("div", { lang: language, dir: "auto" }, diff.map(([kept, gone, added]) =>
      [kept, gone && html("del", {}, gone), added && html("ins", {}, added)])),
    html("small", {}, html("b", {}, rule), " ", why));
}

function translationCell(text, system, number, n, marking) {
  const { hypotheses, statuses, flags, contexts, covers, edits } = text.versions[system.number];
  const status = statuses[n] === "ok" ? null : statuses[n];
  return html("td", {},
    passage(hypotheses[n], text.pair[1], marking),
    status && html("span", { class: `badge ${status}` }, status),
    flags[n] && html("span", { class: "badge" }, flags[n].join("; ")),
    covers[n] && html("span", { class: "badge" }, `scored with the next ${covers[n] - 1}`),
    edits[n]?.map((edit) => edited(edit, text.pair[1])),
    contexts[n] && seen(text, system, number, n));
}

function documentControls(data) {
  const chosen = address().document;
  // A list of 100,000 documents would stall the page. The others are reached by their titles.
  const listed = [...data.documents.keys()].filter((n) => n < 1000 || String(n) === chosen);
  const offered = (name, label, values) =>
    values.length > 0 && choice(name, label, [["", label], ...values.map((each) => [each, each])]);
  return html("div", { class: "controls" },
    search("Search the text"),
    choice("document", "Document", [["", "All documents"], ...listed.map((n) => [n, titleOf(data, n)])]),
    offered("domain", "All domains", data.domains),
    choice("only", "Segments", [
      ["", "All segments"], ...Object.entries(CONDITIONS).map(([key, [label]]) => [key, label]),
    ]),
    offered("flag", "Any flag or none", data.flags),
    Object.keys(address()).length > 1 && html("a", { href: "#documents" }, "Clear"));
}

function documentsView(data, systems) {
  const filters = address();
  const found = matching(data, systems, filters);
  const { from, to, pager } = paged(found.length, "segments", Math.floor((filters.at ?? 0) / PAGE));
  const marking = finder(filters.q, ...(filters.mark ?? "").split("\n"));
  const sides = [["source", "sources", 0], ["reference", "references", 1]]
    .filter(([, field]) => data.documents.some((text) => text[field].some(Boolean)));
  const heads = ["", ...sides.map(([title]) => title), ...systems.map((system) => [
    labelled(system),
    system.model && html("div", {}, html("small", {}, system.model, ": ", system.scorer ? `retrieval by ${system.scorer}` : SEES[system.strategy] ?? system.strategy)),
  ])];
  const rows = found.slice(from, to).map(([number, n], row, page) => {
    const text = data.documents[number];
    const whole = { view: "documents", document: number };
    return [
      page[row - 1]?.[0] !== number && html("tr", { class: "title" },
        html("th", { colspan: heads.length },
          html("a", { href: link(whole) }, titleOf(data, number)), " ",
          html("small", {}, [text.domain, `${count(text.sources.length)} segments`].filter(Boolean).join(" · ")))),
      html("tr", { class: String(n) === filters.at ? "segment found" : "segment" },
        html("td", {}, html("a", { href: link({ ...whole, at: n }) }, n + 1)),
        sides.map(([, field, side]) => html("td", {}, passage(text[field][n] ?? "", text.pair[side], marking))),
        systems.map((system) => translationCell(text, system, number, n, marking))),
    ];
  });
  const sideBySide = table("segments", heads, rows);
  sideBySide.firstChild.style.minWidth = `${11 * (heads.length - 1)}rem`;
  return [documentControls(data), pager(), sideBySide, to - from > 10 && pager()];
}
