// What the views share. Text only ever enters the page as text nodes and attribute values.

const count = (number) => number.toLocaleString("en");

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c8c8c"];

const labelled = (system) => [
  html("span", { class: "dot", style: `background: ${system.colour}` }),
  system.name,
];

function table(className, heads, rows) {
  const head = html("tr", {}, heads.map((text) => html("th", { scope: "col" }, text)));
  const whole = html("table", { class: className }, html("thead", {}, head), html("tbody", {}, rows));
  return html("div", { class: "scroll" }, whole);
}

// The view and its filters are in the address, so that links and the back button work.
function address() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  return { view: view || "scores", ...Object.fromEntries(new URLSearchParams(query)) };
}

function link({ view, ...filters }) {
  const set = Object.entries(filters).filter(([, value]) => value !== "" && value != null);
  return `#${view}${set.length ? "?" : ""}${new URLSearchParams(set)}`;
}

function filterBy(name) {
  return (event) => {
    location.hash = link({ ...address(), page: null, at: null, [name]: event.target.value });
  };
}

function choice(name, label, options) {
  const chosen = address()[name] ?? "";
  const items = options.map(([value, text]) =>
    html("option", { value, selected: String(value) === chosen }, text));
  return html("select", { id: name, "aria-label": label, change: filterBy(name) }, items);
}

const search = (label) =>
  html("input", {
    id: "q", type: "search", placeholder: label, "aria-label": label,
    value: address().q, change: filterBy("q"),
  });

// Only one page of a long list is ever drawn.
const PAGE = 100;

function paged(total, noun, usualPage = 0) {
  const last = Math.max(0, Math.ceil(total / PAGE) - 1);
  const page = Math.max(0, Math.min(Number(address().page ?? usualPage) || 0, last));
  const [from, to] = [page * PAGE, Math.min(total, (page + 1) * PAGE)];
  const turn = (target, text) =>
    html("button", {
      disabled: target < 0 || target > last,
      click: () => { location.hash = link({ ...address(), page: target, at: null }); scrollTo(0, 0); },
    }, text);
  const status = total ? `${count(from + 1)}–${count(to)} of ${count(total)} ${noun}` : `No ${noun}`;
  const pager = () =>
    html("div", { class: "controls" },
      last > 0 && [turn(page - 1, "Previous"), turn(page + 1, "Next")],
      html("span", { class: "faint", role: "status" }, status));
  return { from, to, pager };
}

// Its content is built only when it is opened.
function unfolding(summary, content) {
  const toggle = ({ target }) => target.children.length === 1 && fill(target, {}, [content()]);
  return html("details", { toggle }, html("summary", {}, summary));
}
