// The scores: a table, a plot of intervals for each metric, and the same for each slice.

const SLICES = {
  domain: "By domain",
  length: "By length of the document",
  position: "By position in the document",
  distance: "By distance of the furthest context",
};

const distinct = (values) => [...new Set(values)];
const signed = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(2)}`;
const metricTitle = (score) => score.metric + (score.lower_is_better ? " (lower is better)" : "");

function difference(score) {
  if (score.p_value == null) return "";
  const p = score.p_value < 0.001 ? "p < .001" : `p = ${score.p_value.toFixed(3).replace(/^0/, "")}`;
  return `${signed(score.delta)}, ${p}${score.significant ? " *" : ""}`;
}

function scoreCell(score) {
  if (score?.score == null) return html("td", {}, "–");
  const direction = score.delta > 0 === score.lower_is_better ? "worse" : "better";
  return html("td", {},
    html("strong", {}, score.score.toFixed(2)),
    score.low != null && html("small", {}, `${score.low.toFixed(1)} to ${score.high.toFixed(1)}`),
    html("small", { class: score.significant && direction }, difference(score)));
}

function ticks(least, most) {
  const rough = (most - least) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(least / step);
  const length = Math.floor(most / step) - first + 1;
  return Array.from({ length }, (_, n) => Number(((first + n) * step).toPrecision(6)));
}

// Each row has a label and marks; a mark has a system, a value, and perhaps an interval.
function plot(caption, rows) {
  const values = rows.flatMap((row) => row.marks.flatMap((m) => [m.value, m.low, m.high]));
  const known = values.filter((value) => value != null);
  if (!known.length) return null;
  const margin = (Math.max(...known) - Math.min(...known)) / 12 || 1;
  const [least, most] = [Math.min(...known) - margin, Math.max(...known) + margin];
  const [left, right, width] = [165, 385, 400];
  const x = (value) => left + ((value - least) / (most - least)) * (right - left);
  let y = 4;
  const drawn = rows.map(({ label, marks }) => {
    const top = y;
    y += 10 * marks.length + 12;
    const short = label.length > 24 ? `${label.slice(0, 7)}…${label.slice(-16)}` : label;
    return [
      svg("text", { x: left - 8, y: (top + y) / 2 + 4, "text-anchor": "end" },
        svg("title", {}, label), short),
      marks.map((mark, n) => {
        const [cy, stroke] = [top + 11 + 10 * n, mark.system.colour];
        return svg("g", { stroke, fill: stroke, "stroke-width": 2 },
          svg("title", {}, `${mark.system.name}: ${mark.value.toFixed(2)} ${mark.note ?? ""}`),
          mark.low != null && svg("line", { x1: x(mark.low), x2: x(mark.high), y1: cy, y2: cy }),
          svg("circle", { cx: x(mark.value), cy, r: 3 }));
      }),
    ];
  });
  const axis = ticks(least, most).map((tick) => [
    svg("line", { class: "rule", x1: x(tick), x2: x(tick), y1: 4, y2: y }),
    svg("text", { x: x(tick), y: y + 13, "text-anchor": "middle" }, String(tick)),
  ]);
  const box = { viewBox: `0 0 ${width} ${y + 18}`, role: "img", "aria-label": caption };
  return html("figure", {}, html("figcaption", {}, caption), svg("svg", box, axis, drawn));
}

function marksOf(scores, systems) {
  return systems.flatMap((system) =>
    scores.filter((s) => s.system === system.name && s.score != null).map((s) => ({
      system, value: s.score, low: s.low, high: s.high, note: difference(s),
    })));
}

function byMetric(scores, draw) {
  const metrics = distinct(scores.map((score) => score.metric));
  return metrics.map((metric) => draw(scores.filter((score) => score.metric === metric)));
}

function scoreRow(scores, metrics, system, ...before) {
  const own = scores.filter((score) => score.system === system.name);
  return own.length > 0 && html("tr", {}, before,
    html("th", { scope: "row" }, labelled(system)),
    metrics.map((metric) => scoreCell(own.find((score) => score.metric === metric))));
}

// Figure 2 of Hu et al.: a translation that omits falls ever further short in long documents.
function lengthPlot(scores, systems) {
  const sum = (documents, side) => documents.reduce((total, each) => total + each[side], 0);
  const measured = systems.flatMap((system) =>
    scores.filter((s) => s.system === system.name && s.details.longest_documents)
      .map(({ details }) => ({ system, ...details })));
  const sizes = [1, 3, 10].filter((n) => measured[0]?.longest_documents.length >= n);
  const rows = sizes.map((n) => ({
    label: n === 1 ? "the longest document" : `the ${n} longest`,
    marks: measured.map(({ system, longest_documents }) => {
      const longest = longest_documents.slice(0, n);
      return { system, value: (100 * sum(longest, "tokens")) / sum(longest, "reference_tokens") };
    }),
  }));
  const all = measured.map(({ system, length_ratio }) => ({ system, value: 100 * length_ratio }));
  return plot("length, as % of the reference's", [...rows, { label: "all", marks: all }]);
}

function method(scores) {
  const tested = scores.find((score) => score.test);
  const bySegment = distinct(scores.filter((s) => s.resampled === "segments").map((s) => s.metric));
  return html("p", { class: "faint" },
    "Ranges are 95% intervals. ",
    tested && `Differences are from ${tested.baseline}, by a paired ${tested.test} test; * is p < .05. `,
    bySegment.length
      ? `Segments were resampled in place of documents, which overstates certainty: ${bySegment.join(", ")}.`
      : "Whole documents were resampled.");
}

function slice(scores, metrics, systems) {
  const groups = distinct(scores.map((score) => score.group));
  if (groups.length < 2 && scores[0]?.slice !== "distance") return null;
  const within = (own, group) => own.filter((score) => score.group === group);
  const plots = byMetric(scores, (own) =>
    plot(metricTitle(own[0]), groups.slice(0, 30).map((group) => ({
      label: group, marks: marksOf(within(own, group), systems),
    }))));
  const rows = () => groups.flatMap((group) => systems.map((system) => {
    const own = within(scores, group).filter((score) => score.system === system.name);
    const note = own.some((s) => s.resampled === "segments") ? ", resampled by segment" : "";
    const size = html("small", {}, `${count(own[0]?.segments ?? 0)} segments${note}`);
    return scoreRow(own, metrics, system, html("td", {}, group, size));
  }));
  return [
    html("h2", {}, SLICES[scores[0].slice]),
    html("div", { class: "plots" }, plots),
    unfolding("Figures", () => table("figures", ["", "system", ...metrics], rows())),
  ];
}

function scoresView(data, systems) {
  const pairOf = (score) => `${score.source_lang ?? "?"} to ${score.target_lang ?? "?"}`;
  const pairs = distinct(data.scores.map(pairOf));
  const scores = data.scores.filter((score) => pairOf(score) === (address().pair ?? pairs[0]));
  const whole = scores.filter((score) => !score.slice);
  const metrics = distinct(whole.map((score) => score.metric));
  const plots = byMetric(whole, (own) =>
    plot(metricTitle(own[0]), systems.map((system) => ({
      label: system.name, marks: marksOf(own, [system]),
    }))));
  return [
    pairs.length > 1 &&
      html("div", { class: "controls" }, choice("pair", "Languages", pairs.map((p) => [p, p]))),
    table("figures", ["system", ...byMetric(whole, (own) => metricTitle(own[0]))],
      systems.map((system) => scoreRow(whole, metrics, system))),
    method(whole),
    html("div", { class: "plots" }, plots, lengthPlot(whole, systems)),
    Object.keys(SLICES).map((way) =>
      slice(scores.filter((score) => score.slice === way), metrics, systems)),
    html("h2", {}, "Signatures"),
    byMetric(whole, ([s]) => html("div", {}, html("small", {}, `${s.metric}: ${s.signature}`))),
  ];
}
