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

function table(headers, rows, className = "figures") {
  const head = el("tr", {}, headers.map((header) => el("th", { scope: "col" }, header)));
  return el("div", { class: "scroll" },
    el("table", { class: className }, el("thead", {}, head), el("tbody", {}, rows)));
}

// Joins the stored runs: a method knows its run and its answers, and runs share equal questions.
function loadRuns() {
  const stored = JSON.parse(byId("data").textContent);
  const known = new Map();
  const names = [...new Set(stored.flatMap(({ summary }) => summary.methods.map((m) => m.name)))];
  const runs = stored.map(({ summary: run, rows }) => {
    run.questions = run.questions.map((question) => {
      const key = JSON.stringify([question.id, question.image, question.prompt, question.answer]);
      if (!known.has(key)) known.set(key, question);
      return known.get(key);
    });
    for (const method of run.methods) {
      method.run = run;
      method.label = stored.length > 1 ? `${method.name} · ${run.label}` : method.name;
      method.color = `var(--series-${names.indexOf(method.name) % 8})`;
      method.answers = new Map();
    }
    const questions = new Map(run.questions.map((question) => [question.id, question]));
    for (const row of rows) {
      run.methods.find((m) => m.name === row.method)?.answers.set(questions.get(row.id), row);
    }
    return run;
  });
  for (const run of runs) {
    const lender = runs.find((other) => other.label === run.directFrom);
    run.direct = lender?.methods.find((method) => method.name === "direct");
  }
  return runs;
}
