// Pasted text is streamed. Files become a job, which the page's address remembers.

import { Refusal, call, download, jsonLines, save } from "./api.js";
import * as table from "./table.js";

const part = (id) => document.getElementById(id);
const say = (text) => (part("status").textContent = text);
let running = null;
let again = null;

function languages() {
  const typed = { source_lang: part("from").value.trim(), target_lang: part("to").value.trim() };
  return Object.fromEntries(Object.entries(typed).filter(([, code]) => code));
}

function advance(done, total) {
  Object.assign(part("progress"), { value: done, max: total || 1 });
  say(`${done.toLocaleString()} of ${total.toLocaleString()} segments`);
}

function finish(counts, asInput, asJsonl) {
  const parts = Object.entries(counts).filter(([, count]) => count);
  const listed = parts.map(([status, count]) => `${count.toLocaleString()} ${status}`).join(", ");
  say(`Finished: ${listed || "there was nothing to translate"}.`);
  part("download").onclick = () => asInput()?.catch(complain);
  part("download-jsonl").onclick = () => asJsonl()?.catch(complain);
  part("finished").hidden = false;
}

function complain(error) {
  const locked = error.status === 401;
  if (locked) part("locked").hidden = false;
  if (locked) part("key").focus();
  part("error").textContent = locked
    ? "This server needs its key. Type it above, and press Enter."
    : error instanceof TypeError
      ? `The server cannot be reached (${error.message}).`
      : error.message.replaceAll("source_lang", "From").replaceAll("target_lang", "To");
}

async function run(work) {
  running?.abort();
  const own = (running = new AbortController());
  again = null;
  table.reset();
  say("Starting…");
  part("error").textContent = "";
  part("progress").removeAttribute("value");
  part("finished").hidden = true;
  part("stop").hidden = part("progress").hidden = false;
  part("stop").onclick = () => own.abort();
  try {
    await work(own.signal);
  } catch (error) {
    if (running !== own) return;
    say(own.signal.aborted ? "Stopped." : "");
    if (!own.signal.aborted) complain(error);
    const mayPass = [401, 429].includes(error.status) || /_lang/.test(error.message);
    if (error instanceof Refusal && mayPass) again = work;
  }
  if (running === own) part("stop").hidden = part("progress").hidden = true;
}

async function translateText(signal) {
  if (location.hash) history.pushState(null, "", location.pathname);
  const body = JSON.stringify({ text: part("text").value, ...languages(), stream: true });
  const done = new Set();
  let total = 0;
  for await (const event of jsonLines(await call("translate", { method: "POST", body, signal }))) {
    if (event.event === "error") throw new Error(event.detail);
    if (event.event === "segment") {
      table.update(event.index, event);
      advance(done.add(event.index).size, total);
      continue;
    }
    const { segments, translation } = event.document;
    table.show(segments);
    advance(0, (total = segments.length));
    if (event.event === "end") {
      const counts = {};
      for (const { status } of segments) counts[status] = (counts[status] ?? 0) + 1;
      return finish(
        counts,
        () => save(new Blob([translation]), "translation.txt"),
        () => save(new Blob([JSON.stringify(event.document), "\n"]), "translation.jsonl"),
      );
    }
  }
  throw new Error("The server stopped before the end.");
}

async function translateFiles(files, signal) {
  const body = new FormData();
  for (const [name, code] of Object.entries(languages())) body.append(name, code);
  for (const file of files) body.append("file", file);
  const { id } = await (await call("jobs", { method: "POST", body, signal })).json();
  history.pushState(null, "", `#${id}`); // Back leads to the job before
  await follow(id, signal);
}

async function follow(id, signal) {
  const path = `jobs/${id}`;
  const stop = part("stop").onclick;
  part("stop").onclick = () => {
    part("stop").hidden = true; // a second call would delete the job
    call(path, { method: "DELETE" }).then(stop, complain);
  };
  let job;
  while (!job || ["queued", "running"].includes(job.state)) {
    if (job) await new Promise((wake) => setTimeout(wake, 400));
    try {
      job = await (await call(path, { signal })).json();
    } catch (error) {
      if (!(job && error instanceof TypeError)) throw error;
      complain(error); // the job outlasts its server
      continue;
    }
    if (job.total) advance(job.done, job.total);
    else say(job.state === "queued" ? "Waiting for other jobs…" : "Reading…");
    const skipped = job.skipped.map((name) => `${name}: docmt does not read this format`);
    part("error").textContent = [job.error ?? [], job.problems, skipped].flat().join("\n");
  }
  part("stop").onclick = stop;
  if (job.state !== "finished") throw new Error(job.error ?? "The job was cancelled.");
  await table.showDocuments(jsonLines(await call(`${path}/result?format=jsonl`, { signal })));
  finish(job.segments, () => download(`${path}/result`), () => download(`${path}/result?format=jsonl`));
}

function take(chosen) {
  const files = [...chosen];
  if (files.length) run((signal) => translateFiles(files, signal));
}

part("form").onsubmit = (event) => {
  event.preventDefault();
  run(again ?? translateText); // files that were refused need not be dropped twice
};
part("text").oninput = () => (again = null);
part("choose").onclick = () => part("files").click();
part("files").onchange = ({ target }) => {
  take(target.files);
  target.value = "";
};
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name === "drop") take(event.dataTransfer.files);
  });
}
window.onhashchange = () => {
  const id = location.hash.slice(1);
  if (/^[0-9a-f]{32}$/.test(id)) run((signal) => follow(id, signal));
};
window.onhashchange();
