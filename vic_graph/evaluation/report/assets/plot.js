// Accuracy against cost.

const PLOT = { width: 560, height: 320, left: 44, right: 24, top: 14, bottom: 42 };

function ticks(low, high) {
  const rough = (high - low) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((times) => times * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.ceil(high / step - 1e-9) - first + 1;
  return Array.from({ length }, (_, place) => Number(((first + place) * step).toPrecision(8)));
}

const scale = (marks, from, to) => (value) =>
  from + ((value - marks[0]) / (marks.at(-1) - marks[0])) * (to - from);

// Moves a label down until it covers no earlier one.
function placeLabel(text, x, y, taken) {
  const width = text.length * 7;
  const left = x + 9 + width > PLOT.width ? x - 9 - width : x + 9;
  const covers = (box) =>
    left < box.left + box.width && box.left < left + width && Math.abs(box.y - y) < 14;
  while (taken.some(covers)) y += 2;
  taken.push({ left, width, y });
  return { x: left, y: y + 4 };
}

function drawPlot(runs, unit) {
  const methods = runs.flatMap((run) => run.methods).filter((m) => m.cost?.[unit] != null);
  const baselines = new Set(runs.flatMap((run) => run.baseline.accuracy?.value ?? []));
  const heights = [...methods.flatMap((m) => m.accuracy.interval), ...baselines].map((v) => v * 100);
  const across = ticks(0, Math.max(...methods.map((m) => m.cost[unit])) * 1.1 || 1);
  const up = ticks(Math.min(...heights), Math.max(...heights));
  const { width, height, left, top } = PLOT;
  const [right, bottom] = [width - PLOT.right, height - PLOT.bottom];
  const [x, y] = [scale(across, left, right), scale(up, bottom, top)];
  const level = (value, name) =>
    svg("line", { class: name, x1: left, x2: right, y1: y(value), y2: y(value) });
  const taken = [];
  const point = (method) => {
    const [low, high] = method.accuracy.interval.map((end) => y(end * 100));
    const [cx, cy] = [x(method.cost[unit]), y(method.accuracy.value * 100)];
    return svg("g", { class: "point", style: `color: ${method.color}` },
      svg("title", {}, `${method.label}: ${method.metrics.accuracy.join(" ")}`),
      svg("path", { d: `M${cx} ${low}V${high}M${cx - 4} ${low}h8M${cx - 4} ${high}h8` }),
      svg("circle", { cx, cy, r: 5 }),
      svg("text", placeLabel(method.label, cx, cy, taken), method.label));
  };
  return svg("svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Accuracy against ${unit}` },
    up.map((value) => [
      level(value, "grid"),
      svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, `${value}%`),
    ]),
    across.map((value) =>
      svg("text", { x: x(value), y: bottom + 17, "text-anchor": "middle" }, number(value))),
    svg("text", { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" },
      `${unit} a question`),
    [...baselines].map((value) => level(value * 100, "baseline")),
    methods.map(point));
}

function plotPanel(runs) {
  const methods = runs.flatMap((run) => run.methods);
  const units = ["tokens", "calls", "seconds"].filter((unit) =>
    methods.some((method) => method.cost?.[unit] != null));
  if (!units.length) return null;
  // Start with a unit that every method has, so that none is missing from the plot.
  const whole = units.find((unit) => methods.every((m) => !m.cost || m.cost[unit] != null));
  const holder = el("div", { class: "plot" }, drawPlot(runs, whole));
  const onchange = (event) => holder.replaceChildren(drawPlot(runs, event.target.value));
  const choice = el("select", { "aria-label": "Cost in", onchange },
    units.map((unit) => el("option", {}, unit)));
  choice.value = whole;
  return el("div", { class: "panel" },
    el("h3", {}, "Accuracy against ", choice),
    holder,
    el("p", { class: "muted" }, "Bars are 95% intervals. The dashed line is the commonest answer."));
}
