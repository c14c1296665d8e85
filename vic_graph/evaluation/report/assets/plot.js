// Accuracy against cost, and against the share answered. Both are drawn at their real size.

const MARGIN = { left: 44, right: 16, top: 14, bottom: 42 };
// Room round a label for its outline, which a measurement leaves out.
const LABEL_MARGIN = { x: 4, y: 3.25 };
const UNITS = {
  dollars: ["dollars for 1,000 questions", 1000],
  tokens: ["tokens a question", 1],
  calls: ["calls a question", 1],
  seconds: ["seconds a question", 1],
};

function ticks(low, high, most) {
  const rough = (high - low) / most;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((times) => times * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.ceil(high / step - 1e-9) - first + 1;
  return Array.from({ length }, (_, place) => Number(((first + place) * step).toPrecision(8)));
}

const scale = (marks, from, to) => (value) =>
  from + ((value - marks[0]) / (marks.at(-1) - marks[0])) * (to - from);

// Axes from 0 to `reach` and over `shares`. `draw` is given their scales and the area inside them.
function chart({ width, height = 320, title, reach, shares }, draw) {
  const { left, top } = MARGIN;
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const across = ticks(0, reach, width < 440 ? 4 : 6);
  const [low, high] = [Math.min(...shares) * 100, Math.max(...shares) * 100];
  const up = ticks(Math.max(0, low - 1), Math.min(100, high + 1), 6);
  const x = scale(across, left, right);
  const y = (share) => scale(up, bottom, top)(share * 100);
  const level = (share, name) =>
    svg("line", { class: name, x1: left, x2: right, y1: y(share), y2: y(share) });
  const text = (words, x, y, anchor) => svg("text", { x, y, "text-anchor": anchor }, words);
  return svg("svg", { width, height, role: "img", "aria-label": `Accuracy against ${title}` },
    up.map((mark) => [level(mark / 100, "grid"), text(`${mark}%`, left - 6, y(mark / 100) + 4, "end")]),
    across.map((mark) => text(mark < 1 ? `${mark}` : number(mark), x(mark), bottom + 17, "middle")),
    text(title, (left + right) / 2, height - 4, "middle"),
    draw({ x, y, level, area: { left, right, top, bottom } }));
}

function redrawn(draw) {
  const holder = el("div", { class: "plot" }, draw(560));
  holder.redraw = () => holder.replaceChildren(draw(holder.clientWidth));
  new ResizeObserver(holder.redraw).observe(holder);
  return holder;
}

// Fonts and scripts differ in height as well as in width, so a label is measured as it will be drawn.
function measure(text) {
  const drawn = svg("text", {}, text);
  const ruler = document.body.appendChild(svg("svg", { class: "label" }, drawn));
  const { y, width, height } = drawn.getBBox();
  ruler.remove();
  return { width: width + 2 * LABEL_MARGIN.x, height: height + 2 * LABEL_MARGIN.y, ascent: LABEL_MARGIN.y - y };
}

const squareAt = ([x, y], side) => ({ left: x - side / 2, top: y - side / 2, width: side, height: side });
const overlap = (a, b) =>
  a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;

// The free place nearest to a point. A label that is too long loses its beginning.
function placeLabel(text, [cx, cy], area, taken) {
  while (text.length > 2 && measure(text).width > area.right - area.left) text = `…${text.slice(2)}`;
  const { width, height, ascent } = measure(text);
  const places = [];
  for (let top = Math.max(0, area.top - height / 2); top + height < area.bottom; top += 1) {
    for (const wanted of [cx + 8, cx - 8 - width]) {
      const left = Math.max(area.left, Math.min(wanted, area.right - width));
      places.push({ left, top, width, height, distance: Math.hypot(left - wanted, top + height / 2 - cy) });
    }
  }
  places.sort((a, b) => Math.round(a.distance) - Math.round(b.distance));
  const place = places.find((each) => !taken.some((box) => overlap(each, box))) ?? places[0];
  taken.push(place);
  const nearest = Math.max(place.left, Math.min(cx, place.left + width));
  return [
    place.distance > 8 && svg("line", { x1: cx, y1: cy, x2: nearest, y2: place.top + height / 2 }),
    svg("text", { x: place.left + LABEL_MARGIN.x, y: place.top + ascent }, text),
  ];
}

function costChart(runs, unit, width) {
  const [title, times] = UNITS[unit];
  const methods = runs.flatMap((run) => run.methods).filter((m) => m.cost?.[unit] != null);
  const baselines = distinct(methods.flatMap(({ run }) => run.baseline.metrics.accuracy?.value ?? []));
  const shares = [...methods.flatMap((m) => m.metrics.accuracy.interval), ...baselines];
  const reach = Math.max(...methods.map((m) => m.cost[unit])) * times * 1.1 || 1;
  const height = Math.max(320, methods.reduce((sum, { label }) => sum + 2 * measure(label).height, 100));
  return chart({ width, height, title, reach, shares }, ({ x, y, level, area }) => {
    const centre = (m) => [x(m.cost[unit] * times), y(m.metrics.accuracy.value)];
    const taken = methods.map((method) => squareAt(centre(method), 14));
    const point = (method) => {
      const [low, high] = method.metrics.accuracy.interval.map(y);
      const [cx, cy] = centre(method);
      return svg("g", { class: "point", style: `color: ${method.color}` },
        svg("title", {}, `${method.label}: ${method.metrics.accuracy.words.join(" ")}`),
        svg("path", { d: `M${cx} ${low}V${high}M${cx - 4} ${low}h8M${cx - 4} ${high}h8` }),
        svg("circle", { cx, cy, r: 5 }));
    };
    const label = (method) => svg("g", { class: "label", style: `color: ${method.color}` },
      placeLabel(method.label, centre(method), area, taken));
    return [baselines.map((share) => level(share, "baseline")), methods.map(point), methods.map(label)];
  });
}

function costPanel(runs) {
  const methods = runs.flatMap((run) => run.methods).filter((method) => method.cost);
  if (!methods.length) return null;
  const units = Object.keys(UNITS).filter((unit) => methods.some((m) => m.cost[unit] != null));
  const choice = el("select", { "aria-label": "Cost in", onchange: () => plot.redraw() },
    units.map((unit) => el("option", {}, unit)));
  // Start with a unit that every method has, so that none is missing from the plot.
  choice.value = units.find((unit) => methods.every((method) => method.cost[unit] != null));
  const plot = redrawn((width) => {
    const unknown = runs.flatMap((run) => run.methods).filter((m) => m.cost?.[choice.value] == null);
    return el("div", {}, costChart(runs, choice.value, width), unknown.length > 0 &&
      el("small", {}, `No ${choice.value} are known for ${unknown.map((m) => m.label).join(", ")}.`));
  });
  return el("div", { class: "panel costs" },
    el("h3", {}, "Accuracy against ", choice),
    plot,
    el("p", { class: "muted" }, "Bars are 95% intervals.",
      runs.some((run) => run.baseline.metrics.accuracy) && " The dashed line is the commonest answer."));
}

// What the run's own threshold accepted, of the same answers or fields as the curve.
function asRun(method) {
  const field = method.acceptance.things === "fields" ? ANY : "";
  const isRightlyEmpty = (row) => field && row.correct && ["null", "", "[]", "{}"].includes(row.extracted);
  const rows = scored(method.run.questions.flatMap((question) => rowsAbout(method, question, field)))
    .filter((row) => !isRightlyEmpty(row));
  const sure = rows.filter(isSure);
  return { field, share: sure.length / rows.length, accuracy: shareRight(sure) };
}

function coverageChart(methods, width) {
  const wanted = methods[0].acceptance.accuracy;
  const shares = [wanted, ...methods.flatMap((m) => m.acceptance.curve.map(([, , accuracy]) => accuracy))];
  const title = `% of ${distinct(methods.map((m) => m.acceptance.things)).join(" or ")} accepted, surest first`;
  return chart({ width, title, reach: 100, shares }, ({ x, y, level, area }) => {
    const centre = ([, share, accuracy]) => [x(share * 100), y(accuracy)];
    const taken = methods.flatMap((m) => m.acceptance.curve.map(centre)).map((point) => squareAt(point, 4));
    const draw = (method) => {
      const { curve, threshold: fitted, used, own } = method.acceptance;
      const dot = (point, name, r, [cx, cy] = centre(point)) => svg("circle", { class: name, cx, cy, r },
        svg("title", {}, `${method.label}, from ${point[0]}: ${percent(point[1])}% accepted, ${percent(point[2])}% of them right`));
      const label = (point, text) => svg("g", { class: "label" }, placeLabel(text, centre(point), area, taken));
      const marked = [
        own.share > 0 && [[used ?? "its own threshold", own.share, own.accuracy], "own", `as run${used == null ? "" : ` ${used}`}`],
        fitted !== null && [curve.findLast(([threshold]) => threshold >= fitted), "fitted", `accept from ${fitted}`],
      ].filter(Boolean);
      // Numbers for a few thresholds, where they leave the curves in view. Every dot has a tooltip.
      const numbered = distinct((methods.length < 3 ? [0.1, 0.35, 0.6, 0.85] : []).map((share) => curve.find((point) => point[1] >= share)))
        .filter((point) => point && marked.every(([other]) => Math.abs(other[1] - point[1]) > 0.08));
      return svg("g", { class: "curve", style: `color: ${method.color}` },
        svg("polyline", { points: curve.map(centre).join(" ") }),
        curve.map((point) => dot(point, curve.length < 15 || numbered.includes(point) ? "" : "unseen", 3.5)),
        marked.map(([point, name, text]) => [dot(point, name, 6), label(point, text)]),
        numbered.map((point) => label(point, `${point[0]}`)));
    };
    return [level(wanted, "baseline"), methods.map(draw)];
  });
}

function coveragePanel(runs, browse) {
  const methods = runs.flatMap((run) => run.methods).filter((method) => method.acceptance);
  if (!methods.length) return null;
  for (const method of methods) method.acceptance.own = asRun(method);
  const summary = (method) => {
    const { words, things, own: { field, share, accuracy } } = method.acceptance;
    const selection = { method, field, filter: "wrong", sure: "yes", order: "surest" };
    return el("p", {}, swatch(method), el("strong", {}, method.label), `: ${words} `,
      el("span", { class: "muted" }, `As run, ${percent(share)}% of ${things} were sure`,
        share > 0 && [`, and ${percent(accuracy)}% of those right: see the `,
          link(`${number(countMatches(selection))} sure and wrong`, () => browse(selection))],
        ".", method.aurocWords && ` AUROC ${method.aurocWords}.`));
  };
  return el("div", { class: "panel coverage" },
    el("h3", {}, "Accuracy against the share accepted"),
    redrawn((width) => coverageChart(methods, width)),
    methods.map(summary),
    el("p", { class: "muted" }, withCode(
      "Numbers on a curve are thresholds. The one to accept from holds on new images for 9 runs in 10, so it " +
      "stays above the dashed line. For another accuracy, use `vic calibrate --accuracy`. AUROC is the " +
      "chance that a right answer is surer than a wrong one: 0.5 is no use.")));
}
