// The question browser. Its whole state is in the address, so links, reloads and Back work.

const LIST_PAGE = 60;

const SWITCHES = { sure: "sure", closer: "looked closer" };
const ORDERS = { "": "In the data's order", surest: "Surest first", "least-sure": "Least sure first" };

// Each menu's [value, text] options. The first is its default.
function menusOf(method) {
  const rows = [...method.rows.values()].flat();
  const sorted = (values, text = String) => distinct(values).sort().map((value) => [value, text(value)]);
  const doubts = sorted(rows.flatMap((row) => row.trace?.doubts ?? []), doubtText);
  const fields = method.fields.map(([path]) => [path, path]);
  return {
    doubt: [["", "With or without a doubt"], ...(method.acceptance ? [[ANY, "Any doubt"], ...doubts] : [])],
    field: [["", "The whole answer"], ...(fields.length ? [[ANY, "Any field"], ...fields] : [])],
    category: [["", "Every category"], ...sorted(method.run.questions.flatMap((q) => q.categories))],
    order: Object.entries(ORDERS).slice(0, method.acceptance ? undefined : 1),
  };
}

class QuestionBrowser {
  constructor(runs) {
    this.methods = runs.flatMap((run) => run.methods);
    this.searchTexts = new Map();
    byId("method").append(...this.methods.map(({ label }) => el("option", { value: label }, label)));
    byId("method").onchange = ({ target: { value: method } }) =>
      // Choosing the method that was the reference turns the pair round.
      this.narrow({ method, against: (method === this.against?.label ? this.method : this.against)?.label });
    byId("reference").onchange = ({ target }) => this.narrow({ against: target.value });
    for (const menu of ["doubt", "field", "category", "order"]) {
      byId(menu).onchange = ({ target }) => this.narrow({ [menu]: target.value });
    }
    byId("search").oninput = ({ target }) =>
      this.go({ search: target.value, question: "" }, Boolean(this.selection.search));
    byId("list").onscroll = ({ target: list }) => {
      const isNearEnd = list.scrollTop + 2 * list.clientHeight > list.scrollHeight;
      if (isNearEnd) this.listUpTo(list.children.length + LIST_PAGE);
    };
    byId("export").append(downloadButton("questions", () =>
      this.matches.map((question) => questionRecord(question, this.pair))));
    document.addEventListener("keydown", (event) => this.press(event));
    window.addEventListener("popstate", () => this.followAddress());
    this.draw();
  }

  // For an address that came from outside, as a shared link does.
  followAddress() {
    this.draw();
    if (!location.hash) return;
    byId("questions").scrollIntoView();
    // On a phone, the question lies below the menus and the list.
    const isNamed = new URLSearchParams(location.hash.slice(1)).has("question");
    const isStacked = byId("detail").offsetLeft === byId("list").offsetLeft;
    if (isNamed && isStacked) byId("detail").scrollIntoView();
  }

  // Writes changes into the address, and draws what it then says.
  go(changes, replace = false) {
    const { method, against, selection, question } = this;
    const state = { method: method.label, against: against?.label, ...selection, question: question?.id, ...changes };
    const hash = `#${new URLSearchParams(Object.entries(state).filter(([, v]) => v || v === 0))}`;
    history[replace || hash === location.hash ? "replaceState" : "pushState"](null, "", hash);
    this.draw();
  }

  // The question stays if it is still in the list.
  narrow(changes) {
    this.go(changes);
    if (changes.order || !this.matches.includes(this.question)) this.go({ question: this.matches[0]?.id }, true);
  }

  // Whatever the address lacks, or names wrongly, gets its default.
  draw() {
    const address = new URLSearchParams(location.hash.slice(1));
    const named = (methods, key) => methods.find(({ label }) => label === address.get(key));
    const method = named(this.methods, "method") ??
      this.methods.find(({ name }) => /^(vic|adaptive)/.test(name)) ?? this.methods.at(-1);
    const { run, rivals } = method;
    const against = named(rivals, "against") ?? rivals.find((m) => m === run.reference) ?? rivals[0];
    const filters = Object.keys(FILTERS).filter((name) =>
      name in PAIRED ? against : name !== "not checked" || name in method.counts);
    const menus = (method.menus ??= menusOf(method));
    const search = address.get("search") ?? "";
    const selection = { filter: filters.find((name) => name === address.get("filter")) ?? "all", search };
    for (const name in SWITCHES) selection[name] = address.get(name) ? "yes" : "";
    for (const name in menus) selection[name] = menus[name].find(([value]) => value === address.get(name))?.[0] ?? "";
    if (method !== this.method || against !== this.against || asText(selection) !== asText(this.selection)) {
      Object.assign(this, { method, against, selection, pair: against ? [method, against] : [method] });
      this.drawControls(menus);
      this.drawList(filters);
    }
    const id = address.get("question");
    this.question = id ? run.byId.get(id) : run.byId.get(search.trim()) ?? this.matches[0];
    this.drawQuestion(id, address.get("repeat"));
  }

  drawControls(menus) {
    const { method, against, selection } = this;
    const offer = (id, options, chosen) => {
      byId(id).replaceChildren(...options.map(([value, text]) => el("option", { value }, text)));
      byId(id).value = chosen;
    };
    byId("method").value = method.label;
    offer("reference", method.rivals.map(({ label }) => [label, label]), against?.label);
    byId("against").hidden = !against;
    for (const [name, options] of Object.entries(menus)) {
      offer(name, options, selection[name]);
      byId(name).hidden = options.length < 2;
    }
    if (byId("search").value !== selection.search) byId("search").value = selection.search;
    const comparison = method.comparisons.get(against);
    byId("pair").replaceChildren(...(comparison ? [el("div", {},
      el("p", {}, "Over the whole run: ", el("strong", {}, comparison.sentence), `, ${comparison.points[0]} points, `, evidence(comparison)),
      howTheyDiffer(method, against, comparison))] : []));
  }

  searchText(question) {
    if (!this.searchTexts.has(question)) {
      const said = [this.method, ...this.method.rivals].flatMap((method) => rowsOf(method, question)).map(
        ({ response, error, trace }) => [response, error, trace?.steps, trace?.rationales, trace?.warnings,
          trace?.claims?.map(({ text, finding }) => [text, finding])]);
      const text = [question.id, question.prompt || question.answers, said].flat(Infinity).join("\n");
      this.searchTexts.set(question, text.toLowerCase());
    }
    return this.searchTexts.get(question);
  }

  drawList(filters) {
    const { method, against, selection } = this;
    const { category, field, search, order } = selection;
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    const found = distinct([method.run.byId.get(search.trim()), ...method.run.questions])
      .filter((question) => question && (!category || question.categories.includes(category)) &&
        words.every((word) => this.searchText(question).includes(word)))
      .map((question) => [question, rowPairs(method, against, question, field)]);
    const passing = (changes, wanted = { ...selection, ...changes }) =>
      found.map(([question, pairs]) => [question, matchingRows(pairs, wanted)]).filter(([, rows]) => rows);
    const pill = (name, text, isPressed, changes, count) =>
      el("button", { "data-filter": name, "aria-pressed": isPressed, onclick: () => this.narrow(changes) },
        `${text} `, el("b", {}, number(count)));
    const focused = document.activeElement.dataset.filter;
    byId("filters").replaceChildren(...filters.map((filter) =>
      pill(filter, filter, filter === selection.filter, { filter }, passing({ filter }).length)));
    byId("switches").replaceChildren(...Object.entries(SWITCHES).flatMap(([name, text]) => {
      const [isOn, count] = [Boolean(selection[name]), passing({ [name]: "yes" }).length];
      return isOn || count || method.acceptance ? pill(name, `and ${text}`, isOn, { [name]: isOn ? "" : "yes" }, count) : [];
    }));
    document.querySelector(`[data-filter="${focused}"]`)?.focus();

    const confidence = ({ trace } = {}) => trace?.confidence ?? -1;
    // A question with no answer is neither sure nor unsure, so it comes last in both orders.
    const lacksAnswer = (row) => !row || "error" in row;
    const inOrder = (a, b) =>
      lacksAnswer(a) - lacksAnswer(b) || (confidence(a) - confidence(b)) * (order === "surest" ? -1 : 1);
    this.listedRows = new Map(passing({}).map(([question, rows]) => [question, rows.sort(inOrder)[0]]));
    this.matches = [...this.listedRows.keys()];
    if (order) this.matches.sort((a, b) => inOrder(this.listedRows.get(a), this.listedRows.get(b)));
    byId("list").replaceChildren();
  }

  // The list grows as it is scrolled, so that thousands of questions open at once.
  listUpTo(length) {
    const list = byId("list");
    const { method, against } = this;
    for (let place = list.children.length; place < Math.min(length, this.matches.length); place++) {
      const question = this.matches[place];
      const onclick = () => this.go({ question: question.id });
      const trace = this.listedRows.get(question)?.trace;
      const rating = trace?.confidence == null ? trace?.unsure && "not checked" : confidenceText(trace.confidence);
      const { field } = this.selection;
      list.append(el("li", { role: "option", id: `match-${place}`, onclick },
        picture(question.images[0], ""),
        el("span", { class: "prompt", dir: "auto" }, el("small", {}, question.id), " ",
          question.text || [...fieldValues(question.answers[0]).values()].join(" · ")),
        el("span", { class: "listed muted" },
          el("span", { class: "marks" }, against && [mark(against, question, field), "›"], mark(method, question, field)),
          rating && el("span", { class: `confidence${isUnsure(trace) ? " unsure" : ""}` }, rating))));
    }
  }

  drawQuestion(id, askedRepeat) {
    const { question, pair, method, matches } = this;
    const list = byId("list");
    const place = matches.indexOf(question);
    this.listUpTo(place + 1 + LIST_PAGE);
    list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    if (place >= 0) {
      const item = list.children[place];
      list.setAttribute("aria-activedescendant", item.id);
      item.setAttribute("aria-selected", true);
      const lowest = item.offsetTop + item.offsetHeight - list.clientHeight;
      list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), item.offsetTop);
    }
    if (!question) {
      const problem = id ? `No question has the id ${id}.` : "No question matches.";
      byId("detail").replaceChildren(el("p", { class: "empty muted" }, problem));
      return;
    }
    // Of several repeats, the one that put the question in the list.
    const rows = rowsOf(method, question);
    const isTelling = (row) => PAIRED[this.selection.filter]?.([row], [rowInRepeat(this.against, question, repeatOf(row))].filter(Boolean));
    const telling = rows.find(isTelling) ?? this.listedRows.get(question);
    byId("detail").replaceChildren(questionView(question, {
      pair,
      others: method.rivals.filter((m) => !pair.includes(m) && m.run.byId.has(question.id)),
      repeat: askedRepeat ? Number(askedRepeat) : repeatOf(telling ?? rows[0] ?? {}),
      position: place < 0 ? "outside the filter" : `${number(place + 1)} of ${number(matches.length)}`,
      go: (changes) => this.go(changes),
    }));
    byId("detail").scrollTop = 0;
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // In a menu, a letter picks the option that starts with it.
    if (event.target.closest("select") && event.key !== "Escape") return;
    if (event.key === "Escape") document.querySelectorAll(".zoomed").forEach((frame) => frame.click());
    if (event.target === byId("search")) {
      if (["Enter", "ArrowDown"].includes(event.key)) byId("list").focus();
      return;
    }
    const [next, previous] = [1, -1].map((step) => () => {
      const question = this.matches[this.matches.indexOf(this.question) + step];
      // A key that is held down would fill the history.
      if (question) this.go({ question: question.id }, event.repeat);
    });
    const show = (filter) => () => this.narrow({ filter });
    const actions = {
      j: next,
      k: previous,
      f: show("fixed"),
      b: show("broken"),
      w: show("wrong"),
      s: () => this.narrow({ sure: this.selection.sure ? "" : "yes" }),
      a: () => this.narrow({ filter: "all", sure: "", closer: "", doubt: "" }),
      "/": () => byId("search").focus(),
      ...(event.target === byId("list") && { ArrowDown: next, ArrowUp: previous }),
    };
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
    byId("questions").scrollIntoView();
  }
}
