// Verdicts, scores, costs and categories. `browse` opens the question browser on a selection.

const withCode = (text) =>
  text.split("`").map((part, place) => (place % 2 ? el("code", {}, part) : part));

const link = (text, onclick) => el("button", { class: "link", onclick }, text);

const nameCell = (method) =>
  el("th", { scope: "row" },
    el("span", { class: "swatch", style: `background: ${method.color ?? "none"}` }), method.name);

// A table's rows, under their run's name where there are several runs.
const rowsByRun = (runs, rowsOf) =>
  runs.map((run) => [
    runs.length > 1 && el("tr", { class: "run" }, el("th", { colspan: 99 }, run.label)),
    rowsOf(run),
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

function verdictCard(method, reach, browse) {
  const { verdict, sentence, points, p, fixed, broke, n } = method.difference;
  const times = method.cost.calls / method.run.direct.cost.calls;
  return el("div", { class: "panel verdict", "data-verdict": verdict },
    method.label !== method.name && el("div", { class: "muted" }, method.run.label),
    el("h3", {}, sentence),
    el("p", {}, el("strong", {}, points[0]), " accuracy points ",
      el("span", { class: "muted" }, `95% interval ${points[1]}, p ${p.startsWith("<") ? p : `= ${p}`}`)),
    intervalBar(method.difference, reach),
    el("p", {},
      link(`Fixed ${number(fixed)}`, () => browse({ method, filter: "fixed" })), " and ",
      link(`broke ${number(broke)}`, () => browse({ method, filter: "broken" })),
      ` of ${number(n)}`, Number.isFinite(times) && `, for ${times.toFixed(1)}× the calls`));
}

function scoreTable(runs) {
  const names = runs.map((run) => run.metricNames).sort((a, b) => b.length - a.length)[0];
  const row = (method) => el("tr", { class: method.run ? "" : "muted" },
    nameCell(method),
    names.map((name) => {
      const [value, interval] = method.metrics[name] ?? ["-", ""];
      return el("td", {}, value, " ", el("small", {}, interval));
    }));
  const rows = rowsByRun(runs, (run) => [...run.methods, run.baseline].map(row));
  return table(["method", ...names], rows, names.length > 5 ? "figures stacked" : "figures");
}

function costTable(runs, browse) {
  const row = (method) => {
    const count = (filter) => el("td", {},
      method[filter] ? link(number(method[filter]), () => browse({ method, filter })) : "0");
    return el("tr", {}, nameCell(method), el("td", {}, number(method.answered)),
      count("unparsed"), count("errors"), method.costs.map((figure) => el("td", {}, figure)));
  };
  return table(["method", "answered", "unparsed", "errors", ...runs[0].costNames],
    rowsByRun(runs, (run) => run.methods.map(row)));
}

function categoryPanel(runs, browse) {
  const columns = runs.flatMap((run) => [...run.methods, { ...run.baseline, of: run }]);
  const counts = new Map(columns.map((column) => [column, new Map(column.categories)]));
  const names = [...new Set(columns.flatMap((c) => c.categories.map(([name]) => name)))].sort();
  if (!names.length) return null;
  const cell = (method, category) => {
    const [right, n] = counts.get(method).get(category) ?? [];
    if (!n) return el("td", {}, "-");
    const figure = percent(right / n);
    const [directRight, directN] = counts.get(method.run?.direct)?.get(category) ?? [];
    const gain = directN ? right / n - directRight / directN : 0;
    const tint = `var(--${gain > 0 ? "right" : "wrong"}) ${Math.min(30, Math.abs(gain) * 100)}%`;
    return el("td", { style: `background: color-mix(in srgb, ${tint}, transparent)` },
      method.run ? link(figure, () => browse({ method, category })) : figure,
      " ", el("small", {}, `of ${number(n)}`));
  };
  const header = (column) => [
    column.name, runs.length > 1 && el("small", {}, (column.run ?? column.of).label)];
  return el("div", { class: "panel categories" },
    el("h3", {}, "Accuracy by category"),
    table(["category", ...columns.map(header)], names.map((name) =>
      el("tr", {}, el("th", { scope: "row" }, name), columns.map((c) => cell(c, name))))),
    el("p", { class: "muted" },
      "Green is above direct and red below. These are not tested: small categories vary by chance."));
}

function benchmarkSection(runs, browse) {
  const compared = runs.flatMap((run) => run.methods).filter((method) => method.difference);
  const reach = Math.max(...compared.flatMap((m) => m.difference.interval.map(Math.abs)));
  const legends = [...new Set(runs.map((run) => run.legend))];
  const scores = el("div", { class: "panel" }, el("h3", {}, "Scores"), scoreTable(runs),
    legends.map((legend) => el("p", { class: "muted" }, withCode(legend))));
  const costs = el("div", { class: "panel" },
    el("h3", {}, "Answers, and cost a question"), costTable(runs, browse));
  const isWide = runs.some((run) => run.metricNames.length > 3);
  return el("section", {},
    el("h2", {}, runs[0].benchmark),
    runs.map((run) => [
      el("p", { class: "setting" }, el("strong", {}, run.label), `: ${run.setting}`),
      run.cautions.length > 0 &&
        el("p", { class: "caution" }, withCode(run.cautions.join(" "))),
    ]),
    el("div", { class: "verdicts" }, compared.map((m) => verdictCard(m, reach, browse))),
    isWide && scores,
    el("div", { class: "halves" },
      el("div", { class: "stack" }, !isWide && scores, costs), plotPanel(runs)),
    categoryPanel(runs, browse));
}
