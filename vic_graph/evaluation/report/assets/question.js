// One question in full: its images, every method's answer, and the plan beside what was found.

const MARKS = { right: "✓", wrong: "✗", mixed: "±", unparsed: "?", error: "!", waiting: "·" };
const LONG_REPLY = { characters: 600, lines: 7 };
const WANTED = {
  yes_no: "clear yes or no", choice: "single option", integer: "single number", float: "single number",
  amount: "single amount", date: "single date", list: "list", object: "JSON object",
};

// Of one row, or of a question's repeats together.
function outcome(rows) {
  if (!scored(rows).length) return rows.length ? "error" : "waiting";
  if (shareRight(rows) > 0) return shareRight(rows) < 1 ? "mixed" : "right";
  return scored(rows).every((row) => row.extracted === null) ? "unparsed" : "wrong";
}

function stateMark(state, title = state) {
  return el("span", { class: `mark ${state}`, title, role: "img", "aria-label": title }, MARKS[state]);
}

function mark(method, question, field) {
  const state = outcome(rowsAbout(method, question, field === ANY ? "" : field));
  return stateMark(state, `${method.label}: ${state === "mixed" ? "right in some repeats" : state}`);
}

// A long reply loses its middle, since its end holds the answer.
function reply(text) {
  text = text.trim();
  const lines = text.split("\n");
  if (text.length <= LONG_REPLY.characters && lines.length <= LONG_REPLY.lines) return prose(text);
  const head = lines.slice(0, 3).join("\n").slice(0, 200);
  const tail = lines.slice(-2).join("\n").slice(-300);
  const short = prose([head, " ", link("… show all …", () => short.replaceWith(prose(text))), "\n", tail]);
  return short;
}

function confidenceNote(traced = {}) {
  const { confidence, unsure } = traced;
  const state = isUnrated(traced) ? "not checked" : unsure != null && (unsure ? "unsure" : "sure");
  const rating = [state, confidence != null && `confidence ${confidenceText(confidence)}`].filter(Boolean);
  const doubts = traced.doubts?.filter((doubt) => doubt !== "unrated") ?? [];
  return rating.length > 0 && el("span", { class: isUnsure(traced) ? "unsure" : "muted" },
    rating.join(", "), doubts.length > 0 && `: ${doubts.map(doubtText).join(", ")}`);
}

const sourceNotes = (method, { sources = [] } = {}) =>
  sources.map((source) => el("p", { class: "printed muted" },
    `Printed${source.page ? ` on page ${source.page}` : ""}: `, link(source.text, () => showSource(method, source))));

// The answer's sources, less those that stand beside a claim.
function otherSources(trace) {
  const shown = new Set(claimSources(trace).map(asText));
  return { sources: trace?.sources?.filter((source) => !shown.has(asText(source))) };
}

function claimList(method, claims) {
  const item = (claim) => [
    el("dt", { "data-verdict": claim.verdict }, claim.verdict),
    el("dd", {},
      prose([claim.text, !claim.main && el("small", {}, " (side claim)")]),
      claim.finding && el("p", { class: "muted", dir: "auto" }, "Found: ", claim.finding),
      sourceNotes(method, claim)),
  ];
  return el("dl", { class: "fields claims" }, claims.map(item));
}

const premiseNote = ({ text, holds }) =>
  el("p", { class: "premise" }, el("span", { class: "muted" }, "Takes for granted: "), text, " ",
    el("span", { class: holds ? "muted" : "unsure" }, holds ? "holds" : holds === false ? "does not hold" : "could not tell"));

function whyUnparsed({ response, correct, trace }, question) {
  const reason = !response?.trim() ? "the reply is empty"
    : `the reply ${trace?.doubts?.includes("cut_off") ? "was cut off, and " : ""}holds no ${WANTED[question.kind] ?? "answer"}`;
  return el("p", { class: "caution" }, `Unparsed: ${reason}. ${correct ? "This benchmark counts it as right." : "It counts as wrong."}`);
}

// A scorer's reading of an object need not be JSON.
function fieldValues(json) {
  try {
    return new Map(Object.entries(JSON.parse(json)));
  } catch {
    return new Map();
  }
}

function fieldList(paths, json, { method, row } = {}) {
  const values = fieldValues(json);
  const item = (path) => {
    const traced = row?.trace?.fields?.[path];
    const unsureLeaves = partsOf(traced ?? {}, [path]).slice(1).filter(([, part]) => isUnsure(part) && !part.fields && !part.items);
    return [
      el("dt", {}, row && stateMark(row.fields[path] ? "right" : "wrong"), path),
      el("dd", {}, prose(asText(values.get(path) ?? "(none)")), confidenceNote(traced),
        !traced?.items && sourceNotes(method, traced),
        unsureLeaves.map(([name, part]) => [el("p", {}, name, " ", confidenceNote(part)), sourceNotes(method, part)])),
    ];
  };
  return el("dl", { class: "fields" }, paths.map(item));
}

function answerCard({ method, row }, question, isChosen) {
  const state = outcome(row ? [row] : []);
  const isObject = row?.fields && row.extracted !== null && state !== "error";
  const waiting = { waiting: "no result yet", error: "error" }[state];
  const reading = waiting ?? (isObject ? "" : row.extracted ?? "unparsed");
  const trace = row?.trace;
  return el("div", { class: `answer ${state}${isChosen ? " chosen" : ""}` },
    el("h4", {}, stateMark(state), method.label,
      el("span", { class: "reading", title: reading }, reading),
      el("span", { class: "notes muted" },
        row?.score != null && el("span", {}, `score ${row.score.toFixed(2)}`),
        confidenceNote(trace ?? {}), trace?.route && el("span", {}, `route: ${trace.route}`))),
    isObject ? fieldList(question.fields, row.extracted, { method, row })
      : row && [reply(row.error ?? row.response), sourceNotes(method, otherSources(trace))],
    trace?.claims?.length > 0 && claimList(method, trace.claims),
    row?.extracted === null && state !== "error" && whyUnparsed(row, question),
    trace?.premises?.map(premiseNote),
    trace?.warnings?.map((warning) => el("p", { class: "caution" }, warning)));
}

function plan({ steps, rationales = [] }) {
  const step = (text, place) => el("div", { class: "step" }, el("b", {}, `${place + 1}`), prose(text));
  const finding = (...texts) => el("div", { class: "finding" }, texts.map(prose));
  // A reply that could not be split by step stands beside the whole plan.
  const pairs = rationales.length === steps.length
    ? steps.map((text, place) => [step(text, place), finding(rationales[place])])
    : [[el("div", {}, steps.map(step)), finding(...rationales)]];
  return el("div", { class: "plan" },
    el("div", { class: "heading muted" }, el("b", {}, "Plan"), el("b", {}, "Findings")),
    pairs.map((pair) => el("div", {}, pair)));
}

function callList({ calls, reused = [] }) {
  const item = (call, note) => el("li", {},
    el("strong", {}, call.node), " ",
    el("span", { class: "muted" },
      `${call.model} · ${call.input_tokens ?? "-"} tokens in, ${call.output_tokens ?? "-"} out` +
      ` · ${call.seconds.toFixed(2)} s${note}`),
    prose(call.reply));
  return el("details", {},
    el("summary", {}, `Model calls (${calls.length + reused.length})`),
    el("ol", {}, reused.map((call) => item(call, " · reused")), calls.map((call) => item(call, ""))));
}

function reasoning({ method, row }) {
  const trace = row?.trace;
  if (!trace?.calls || (!trace.steps?.length && trace.calls.length < 2 && !trace.reused?.length)) return null;
  const labelled = (label, ...parts) => el("div", { class: "labelled" }, el("b", {}, label), el("div", {}, parts));
  return el("div", { class: "reasoning" },
    el("h4", {}, swatch(method), `How ${method.label} got there`),
    trace.glance && labelled("First look", reply(trace.glance.answer), confidenceNote(trace.glance)),
    trace.steps?.length > 0 && plan(trace),
    trace.answer_format && labelled("Answer format", prose(trace.answer_format)),
    Object.entries(trace.candidates ?? {}).map(([path, text]) => labelled(`${path} said`, reply(text))),
    callList(trace));
}

// `pair` is the chosen method and what it is held against. `go` changes the browser's state.
function questionView(question, { pair, others, repeat, position, go }) {
  const answerOf = (method) => ({ method, row: rowInRepeat(method, question, repeat) });
  const [chosen, rest] = [pair, others].map((methods) => methods.map(answerOf));
  const card = (answer) => answerCard(answer, question, answer === chosen[0]);
  const related = pair[0].run.questions.filter((q) => q.group === question.group && q !== question);
  const relative = (other) =>
    el("button", { class: "relative", title: other.prompt, onclick: () => go({ question: other.id }) },
      picture(other.images[0], `Question ${other.id}`), mark(pair[0], other));
  const repeats = distinct(pair.flatMap((method) => rowsOf(method, question).map(repeatOf))).sort((a, b) => a - b);
  const repeatButton = (n) =>
    el("button", { "aria-pressed": n === repeat, onclick: () => go({ question: question.id, repeat: n }) },
      `repeat ${n + 1}`, stateMark(outcome(rowsOf(pair[0], question).filter((r) => repeatOf(r) === n))));
  return el("div", { class: "question" },
    el("div", { class: "asked" },
      el("p", { class: "muted" }, [position, `id ${question.id}`, ...question.categories].join(" · ")),
      el("h3", {}, prose(question.prompt)),
      el("div", { class: "gold" }, "Correct answer: ",
        question.fields.length ? fieldList(question.fields, question.answers[0])
          : question.answers.map((answer, place) => [place > 0 && " or ", el("strong", {}, answer)])),
      pictures(question, chosen),
      question.extra.length > 0 && el("details", {}, el("summary", {}, "Other columns"),
        question.extra.map(([column, value]) => prose(`${column}: ${asText(value)}`))),
      related.length > 0 && [
        el("p", { class: "muted" }, "In the same group"),
        el("div", { class: "related" }, related.slice(0, 12).map(relative)),
      ]),
    el("div", {},
      repeats.length > 1 && el("div", { class: "pills" }, repeats.map(repeatButton)),
      chosen.map(card),
      el("div", { class: "side-by-side" }, chosen.map(reasoning)),
      rest.map(card), rest.map(reasoning)));
}
