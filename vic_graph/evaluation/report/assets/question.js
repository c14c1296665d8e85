// One question in full: its image, every method's answer, and the plan beside what was found.

const MARKS = { right: "✓", wrong: "✗", unparsed: "?", error: "!", waiting: "·" };

function outcome(answer) {
  if (!answer) return "waiting";
  if ("error" in answer) return "error";
  if (answer.correct) return "right";
  return answer.extracted === null ? "unparsed" : "wrong";
}

function mark(method, question) {
  const state = outcome(method.answers.get(question));
  const title = `${method.label}: ${state}`;
  return el("span", { class: `mark ${state}`, title, role: "img", "aria-label": title }, MARKS[state]);
}

function picture(question, alt) {
  const jpeg = byId(`image-${question.image}`)?.textContent;
  if (jpeg) return el("img", { src: `data:image/jpeg;base64,${jpeg}`, alt });
  return el("span", { class: "no-image muted" }, alt && "No image");
}

const prose = (text) => el("div", { class: "prose", dir: "auto" }, text);

function answerCard(method, question, isChosen) {
  const answer = method.answers.get(question);
  const state = outcome(answer);
  const reading = { waiting: "not run yet", error: "error" }[state] ?? answer.extracted ?? "unparsed";
  const trace = answer?.trace;
  return el("div", { class: `answer ${state}${isChosen ? " chosen" : ""}` },
    el("h4", {}, mark(method, question), method.label,
      el("span", { class: "reading", title: reading }, reading),
      trace && el("span", { class: "muted route" }, `route: ${trace.route}`)),
    answer && prose(answer.error ?? (answer.response || "(an empty reply)")),
    trace?.warnings.map((warning) => el("p", { class: "caution" }, warning)));
}

function planTable({ steps, rationales }) {
  const step = (text, place) =>
    el("td", {}, el("div", { class: "step" }, el("b", {}, `${place + 1}`), prose(text)));
  const whole = el("td", { rowspan: steps.length }, rationales.map(prose));
  // A reply that could not be split by step stands beside the whole plan.
  const finding = (place) =>
    rationales.length === steps.length ? el("td", {}, prose(rationales[place])) : !place && whole;
  return table(["Plan, made without the image", "Findings, made without the question"],
    steps.map((text, place) => el("tr", {}, step(text, place), finding(place))), "plan");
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

function reasoning(method, question) {
  const trace = method.answers.get(question)?.trace;
  if (!trace || (!trace.steps.length && trace.calls.length < 2 && !trace.reused?.length)) return null;
  const labelled = (label, text) => el("div", { class: "labelled" }, el("b", {}, label), prose(text));
  return el("div", { class: "reasoning" },
    el("h4", {}, mark(method, question), `How ${method.label} got there`),
    trace.steps.length > 0 && planTable(trace),
    trace.answer_format && labelled("Answer format", trace.answer_format),
    Object.entries(trace.candidates ?? {}).map(([path, text]) => labelled(`${path} said`, text)),
    callList(trace));
}

// `methods` starts with the chosen one. `related` are the others on the same image, pair or figure.
function questionView(question, methods, position, related, open) {
  const zoom = (event) => event.currentTarget.classList.toggle("zoomed");
  const relative = (other) =>
    el("button", { class: "relative", title: other.prompt, onclick: () => open(other) },
      picture(other, `Question ${other.id}`), mark(methods[0], other));
  const cards = methods.map((method, place) => answerCard(method, question, place === 0));
  const reasonings = methods.map((method) => reasoning(method, question));
  return el("div", { class: "question" },
    el("div", { class: "asked" },
      el("button", { class: "picture", title: "Enlarge", onclick: zoom },
        picture(question, "The question's image")),
      el("p", { class: "muted" }, [position, `id ${question.id}`, ...question.categories].join(" · ")),
      el("h3", {}, prose(question.prompt)),
      el("p", { class: "gold" }, "Correct answer: ", el("strong", {}, question.answer)),
      related.length > 0 && [
        el("p", { class: "muted" }, "In the same group"),
        el("div", { class: "related" }, related.slice(0, 12).map(relative)),
      ]),
    el("div", {},
      // However many methods there are, the chosen one's plan stays in view.
      cards.slice(0, 3), reasonings[0], cards.slice(3), reasonings.slice(1)));
}
