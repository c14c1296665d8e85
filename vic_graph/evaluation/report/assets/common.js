"use strict";

const byId = (id) => document.getElementById(id);
const percent = (share) => (share * 100).toFixed(1);
const number = (n) => n.toLocaleString("en");

// Children that are strings become text nodes. Nothing on this page is ever parsed as HTML.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const link = (text, onclick) => el("button", { class: "link", onclick }, text);
const prose = (text) => el("div", { class: "prose", dir: "auto" }, text);
// Cut and never rounded, so that 0.9491 stays under a threshold of 0.95.
const confidenceText = (value) => value.toFixed(12).slice(0, 6).replace(/0?0$/, "");
const doubtText = (doubt) => (doubt === "unrated" ? "not checked" : doubt.replaceAll("_", " "));
// Of a trace, or a part of one. What nothing rated is counted neither as sure nor as unsure.
const isUnrated = (traced) => Boolean(traced?.doubts?.includes("unrated"));
const isUnsure = (traced) => Boolean(traced?.unsure) && !isUnrated(traced);
const distinct = (values) => [...new Set(values)];
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value ?? null));

// Each cell carries its header, for narrow screens, where a wide row becomes a block.
function table(headers, rows, className = "figures") {
  const head = el("tr", {}, headers.map((header) => el("th", { scope: "col" }, header)));
  const body = el("tbody", {}, rows);
  for (const cell of body.querySelectorAll("td")) cell.dataset.label = headers[cell.cellIndex];
  return el("div", { class: "scroll" },
    el("table", { class: `${className}${headers.length > 2 ? " wide" : ""}` }, el("thead", {}, head), body));
}

// Joins the stored runs: a method knows its run, its rivals, and its rows for each question.
function loadRuns() {
  const stored = JSON.parse(byId("data").textContent);
  const methods = stored.flatMap(({ summary }) => summary.methods);
  const labelled = new Map(methods.map((method) => [method.label, method]));
  return stored.map(({ summary: run, rows }) => {
    run.byId = new Map(run.questions.map((question) => [question.id, question]));
    run.reference = labelled.get(run.reference);
    for (const method of run.methods) {
      method.run = run;
      method.color = `var(--series-${methods.indexOf(method) % 8})`;
      method.rivals = run.comparable.map((label) => labelled.get(label)).filter((m) => m !== method);
      method.comparisons = new Map(method.comparisons.map((c) => [labelled.get(c.against), c]));
      method.rows = new Map();
    }
    for (const row of rows.sort((a, b) => repeatOf(a) - repeatOf(b))) {
      const method = run.methods.find(({ name }) => name === row.method);
      method?.rows.set(row.id, [...(method.rows.get(row.id) ?? []), row]);
    }
    return run;
  });
}

const repeatOf = (row) => row.repeat ?? 0;
// A method's row for each repeat of a question.
const rowsOf = (method, question) => method?.rows.get(question.id) ?? [];
// A method that was asked fewer times shows its first row.
const rowInRepeat = (method, question, repeat) =>
  rowsOf(method, question).find((row) => repeatOf(row) === repeat) ?? rowsOf(method, question)[0];
const scored = (rows) => rows.filter((row) => !("error" in row));
// NaN where nothing was scored, so that every comparison with it is false.
const shareRight = (rows) => scored(rows).filter((row) => row.correct).length / scored(rows).length;
