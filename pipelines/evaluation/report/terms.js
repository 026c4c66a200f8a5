// The terms that a system translates in several ways in one document, the most divided first.

function dissent({ renderings }) {
  const [, ...others] = Object.values(renderings).map((at) => at.length).sort((a, b) => b - a);
  return others.reduce((total, uses) => total + uses, 0);
}

function termRow(data, { document: number, system, term, renderings }) {
  const entries = Object.entries(renderings);
  const shown = (chosen) => link({
    view: "documents",
    document: number,
    segments: distinct(chosen.flatMap(([, at]) => at)).join(),
    mark: [term, ...chosen.map(([rendering]) => rendering)].join("\n"),
  });
  return html("tr", {},
    html("th", { scope: "row" }, html("a", { href: shown(entries) }, term)),
    html("td", {}, entries.map((entry) =>
      html("a", { class: "rendering", href: shown([entry]), dir: "auto" },
        entry[0], " ", html("small", {}, `×${entry[1].length}`)))),
    html("td", {}, labelled(data.systems[system])),
    html("td", {}, titleOf(data, number)));
}

function termsView(data, systems) {
  const partly = data.searched < data.documents.length && html("p", {},
    `Terms were sought in ${count(data.searched)} of the ${count(data.documents.length)} documents. `,
    html("code", {}, "docmt report --terms"), " does all, or says what it needs.");
  if (!data.searched) return partly;
  const wanted = finder(address().q);
  const shown = new Set(systems.map((system) => system.number));
  const terms = data.terms
    .filter((each) => shown.has(each.system))
    .filter((each) => !wanted || [each.term, ...Object.keys(each.renderings)].some((t) => wanted.test(t)))
    .sort((a, b) => dissent(b) - dissent(a));
  const { from, to, pager } = paged(terms.length, "terms");
  return [
    html("p", { class: "faint" },
      "Nouns, names and adjectives that are translated in several ways in one document, by ",
      "automatic word alignment. Some differences are right: a word may have two senses."),
    partly,
    html("div", { class: "controls" }, search("Search the terms")),
    pager(),
    table("terms", ["term", "translations", "system", "document"],
      terms.slice(from, to).map((each) => termRow(data, each))),
  ];
}
