// Verdicts, scores, costs and categories. `browse` opens the question browser on a selection.

const withCode = (text) =>
  text.split("`").map((part, place) => (place % 2 ? el("code", {}, part) : part));

const swatch = ({ color }) => el("span", { class: "swatch", style: `background: ${color ?? "none"}` });
const nameCell = (method) => el("th", { scope: "row" }, swatch(method), method.name);
const estimateCell = ([value, interval] = ["-", ""]) =>
  el("td", {}, value, " ", el("small", {}, interval));
const panel = (title, ...parts) => el("div", { class: "panel" }, el("h3", {}, title), parts);
const withBaseline = (run) => [...run.methods, ...(run.baseline.metrics.accuracy ? [run.baseline] : [])];

// A table's rows, under their run's name where there are several runs.
const rowsByRun = (runs, rowsOfRun) =>
  runs.map((run) => [
    runs.length > 1 && el("tr", { class: "run" }, el("th", { colspan: 99 }, run.label)),
    rowsOfRun(run),
  ]);

function intervalBar({ value, interval: [low, high] }, reach) {
  const x = (change) => `${50 + (48 * change) / reach}%`;
  return svg("svg", { class: "interval", "aria-hidden": true },
    svg("line", { class: "zero", x1: "50%", x2: "50%", y1: 0, y2: 16 }),
    svg("line", { x1: x(low), x2: x(high), y1: 8, y2: 8 }),
    svg("circle", { cx: x(value), cy: 8, r: 4.5 }),
    svg("text", { x: 0, y: 27 }, "worse"),
    svg("text", { x: "50%", y: 27, "text-anchor": "middle" }, "0"),
    svg("text", { x: "100%", y: 27, "text-anchor": "end" }, "better"));
}

const evidence = ({ points, correction, pWords: p }) =>
  el("span", { class: "muted" },
    `95% interval ${points[1]}, p ${p.startsWith("<") ? p : `= ${p}`}${correction}`);

// One sentence, which opens on the settings in full.
const howTheyDiffer = (method, against, { how, differing }) =>
  how && el("details", { class: "differing" },
    el("summary", {}, how),
    table(["", method.label, against.label], differing.map(([key, ...values]) =>
      el("tr", {}, el("th", { scope: "row" }, key), values.map((v) => el("td", {}, prose(v))))), "texts"));

// Equal calls can differ widely in price, as with a dearer planner. With no price, tokens stand in.
function costAgainst({ cost }, { cost: theirs }) {
  const times = (unit) => cost?.[unit] != null && theirs?.[unit] > 0 &&
    `${number(Number((cost[unit] / theirs[unit]).toPrecision(2)))}× the ${unit}`;
  const said = [times("calls"), times("dollars") || times("tokens")].filter(Boolean);
  return said.length > 0 && `, for ${said.join(" and ")}`;
}

function verdictCard(method, reach, browse) {
  const against = method.run.reference;
  const comparison = method.comparisons.get(against);
  const { verdict, sentence, points, fixed, broke, n } = comparison;
  return el("div", { class: "panel verdict", "data-verdict": verdict },
    method.label !== method.name && el("div", { class: "muted" }, method.run.label),
    el("h3", {}, sentence),
    el("p", {}, el("strong", {}, points[0]), " accuracy points ", evidence(comparison)),
    intervalBar(comparison, reach),
    el("p", {},
      link(`Fixed ${number(fixed)}`, () => browse({ method, against, filter: "fixed" })), " and ",
      link(`broke ${number(broke)}`, () => browse({ method, against, filter: "broken" })),
      ` of ${number(n)}`, costAgainst(method, against)),
    howTheyDiffer(method, against, comparison));
}

function scorePanel(runs) {
  const names = distinct(runs.flatMap((run) => run.metricNames));
  const row = (method) => el("tr", { class: method.run ? "" : "muted" },
    nameCell(method), names.map((name) => estimateCell(method.metrics[name]?.words)));
  return panel("Scores",
    table(["method", ...names], rowsByRun(runs, (run) => withBaseline(run).map(row)),
      names.length > 5 ? "figures stacked" : "figures"),
    distinct(runs.map((run) => run.legend)).map((text) => el("p", { class: "muted" }, withCode(text))));
}

function fieldPanel(run, browse) {
  const cell = (method, field, [value, interval]) => {
    const selection = { method, field, filter: "wrong" };
    const open = () => browse(selection);
    return el("td", {}, value, " ", el("small", {}, interval), " ", link(`${number(countMatches(selection))} wrong`, open));
  };
  // The last row is the whole object's.
  const row = ([path, cells], place) => el("tr", {}, el("th", { scope: "row" }, path),
    cells.map((figures, column) => cell(run.methods[column], place < run.fields.length - 1 ? path : "", figures)));
  return run.fields.length > 0 &&
    panel("Accuracy by field", table(["field", ...run.methods.map((method) => method.label)], run.fields.map(row)));
}

function countPanel(runs, browse) {
  const names = distinct(runs.flatMap((run) => run.methods).flatMap((m) => Object.keys(m.counts)));
  const count = (method, filter) => {
    const n = method.counts[filter];
    return el("td", {}, n ? link(number(n), () => browse({ method, filter })) : `${n ?? "-"}`);
  };
  const row = (method) => el("tr", {}, nameCell(method), names.map((name) => count(method, name)),
    method.costWords.map((figure) => el("td", {}, figure)));
  return panel("Questions, and cost a question",
    table(["method", ...names, ...runs[0].costNames], rowsByRun(runs, (run) => run.methods.map(row))));
}

// For each category, the change from the reference on each question that both answered.
function changesByCategory(method) {
  const changes = new Map(method.categories.map(([name]) => [name, []]));
  for (const question of method.run && method !== method.run.reference ? method.run.questions : []) {
    const change = shareRight(rowsOf(method, question)) - shareRight(rowsOf(method.run.reference, question));
    if (!Number.isNaN(change)) question.categories.forEach((name) => changes.get(name)?.push(change));
  }
  return changes;
}

function categoryPanel(runs, browse) {
  const columns = runs.flatMap(withBaseline);
  const scores = new Map(columns.map((column) => [column, new Map(column.categories)]));
  const names = distinct(columns.flatMap((c) => c.categories.map(([name]) => name))).sort();
  if (!names.length) return null;
  const changes = new Map(columns.map((column) => [column, changesByCategory(column)]));
  const figures = (method, category) => {
    const [accuracy, n] = scores.get(method).get(category) ?? [];
    const paired = changes.get(method).get(category) ?? [];
    const difference = paired.length ? paired.reduce((a, b) => a + b) / paired.length : null;
    return { accuracy, n, against: difference === null ? null : method.run.reference.label, difference, "both answered": paired.length || null };
  };
  const record = (method, category) =>
    Object.entries({ category, method: method.label ?? method.name, ...figures(method, category) });
  const cell = (method, category) => {
    const { accuracy, n, against, difference: gain, "both answered": both } = figures(method, category);
    if (!n) return el("td", {}, "-");
    const title = against ? `${gain > 0 ? "+" : ""}${percent(gain)} points against ${against}, on the ${number(both)} that both answered` : "";
    const tint = `var(--${gain > 0 ? "right" : "wrong"}) ${Math.min(30, Math.abs(gain) * 100)}%`;
    const open = () => browse({ method, category, filter: "answered" });
    return el("td", { title, style: `background: color-mix(in srgb, ${tint}, transparent)` },
      method.run ? link(percent(accuracy), open) : percent(accuracy),
      " ", el("small", {}, `of ${number(n)}`));
  };
  const references = distinct(runs.flatMap((run) => run.reference?.name ?? [])).join(" or ");
  return el("div", { class: "panel categories" },
    el("div", { class: "toolbar" }, el("h3", {}, "Accuracy by category"),
      downloadButton("categories", () => names.flatMap((name) => columns.map((column) => record(column, name))))),
    table(["category", ...columns.map((column) => column.label ?? column.name)], names.map((name) =>
      el("tr", {}, el("th", { scope: "row" }, name), columns.map((c) => cell(c, name))))),
    el("p", { class: "muted" }, references && `Green is above ${references} and red below, on the questions that both answered. `,
      "These are not tested: small categories vary by chance."));
}

function benchmarkSection(runs, browse) {
  const methods = runs.flatMap((run) => run.methods);
  const verdictOf = (method) => method.comparisons.get(method.run.reference);
  const compared = methods.filter(verdictOf);
  const reach = Math.max(...compared.flatMap((m) => verdictOf(m).interval.map(Math.abs)));
  const tables = [scorePanel(runs), ...runs.map((run) => fieldPanel(run, browse))].filter(Boolean);
  const plots = [costPanel(runs), coveragePanel(runs, browse)].filter(Boolean);
  const isWide = runs.some((run) => run.metricNames.length > 3);
  // A lone table and a lone plot share a row.
  const rows = isWide ? [...tables.map((each) => [each]), plots]
    : tables.length + plots.length > 2 ? [tables, plots] : [[...tables, ...plots]];
  return el("section", {},
    el("div", { class: "toolbar" },
      el("h2", {}, runs[0].benchmark),
      downloadButton("summary", () => methods.map(summaryRecord)),
      compared.length > 0 &&
        downloadButton("verdicts", () => compared.map((m) => verdictRecord(m, verdictOf(m))))),
    runs.map((run) => [
      el("p", { class: "setting" }, el("strong", {}, run.label), `: ${run.setting}`),
      run.cautions.length > 0 &&
        el("div", { class: "caution" }, run.cautions.map((text) => el("p", {}, withCode(text)))),
    ]),
    el("div", { class: "verdicts" }, compared.map((m) => verdictCard(m, reach, browse))),
    rows.map((panels) => el("div", { class: "halves" }, panels)),
    countPanel(runs, browse),
    categoryPanel(runs, browse));
}
