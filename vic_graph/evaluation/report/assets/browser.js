// The question browser. Its whole state is in the address, so links, reloads and Back work.

const LIST_PAGE = 60;

const anyScored = (test) => (rows) => scored(rows).some(test);
const readings = (rows) =>
  distinct(scored(rows).map((row) => `${row.correct} ${row.extracted}`.toLowerCase())).sort().join("\n");

// Each is given a question's rows, one for each repeat, of the chosen method and of the other.
const PAIRED = {
  fixed: (own, other) => shareRight(own) > shareRight(other),
  broken: (own, other) => shareRight(own) < shareRight(other),
  differing: (own, other) => readings(own) && readings(other) && readings(own) !== readings(other),
  "both right": (own, other) => shareRight(own) === 1 && shareRight(other) === 1,
  "both wrong": (own, other) => shareRight(own) === 0 && shareRight(other) === 0,
};
const FILTERS = {
  all: () => true,
  answered: anyScored(() => true),
  right: (own) => shareRight(own) === 1,
  wrong: (own) => shareRight(own) < 1,
  ...PAIRED,
  unsure: anyScored((row) => row.trace?.unsure),
  unparsed: anyScored((row) => row.extracted === null),
  errors: (own) => own.some((row) => "error" in row),
  warnings: anyScored((row) => row.trace?.warnings?.length),
};

class QuestionBrowser {
  constructor(runs) {
    this.methods = runs.flatMap((run) => run.methods);
    this.searchTexts = new Map();
    byId("method").append(...this.methods.map(({ label }) => el("option", { value: label }, label)));
    byId("method").onchange = ({ target: { value: method } }) =>
      // Choosing the method that was the reference turns the pair round.
      this.narrow({ method, against: (method === this.against?.label ? this.method : this.against)?.label });
    byId("reference").onchange = ({ target }) => this.narrow({ against: target.value });
    byId("category").onchange = ({ target }) => this.narrow({ category: target.value });
    byId("search").oninput = ({ target }) =>
      this.go({ search: target.value, question: "" }, Boolean(this.search));
    byId("list").onscroll = ({ target: list }) => {
      const isNearEnd = list.scrollTop + 2 * list.clientHeight > list.scrollHeight;
      if (isNearEnd) this.listUpTo(list.children.length + LIST_PAGE);
    };
    byId("export").append(downloadButton("questions", () =>
      this.matches.map((question) => questionRecord(question, this.pair))));
    document.addEventListener("keydown", (event) => this.press(event));
    window.addEventListener("popstate", () => this.draw());
    this.draw();
  }

  // Writes changes into the address, and draws what it then says.
  go(changes, replace = false) {
    const { method, against, filter, category, search, question } = this;
    const state = {
      method: method.label, against: against?.label, filter, category, search, question: question?.id,
      ...changes,
    };
    const hash = `#${new URLSearchParams(Object.entries(state).filter(([, v]) => v || v === 0))}`;
    history[replace || hash === location.hash ? "replaceState" : "pushState"](null, "", hash);
    this.draw();
  }

  // The question stays if it is still in the list.
  narrow(changes) {
    this.go(changes);
    if (!this.matches.includes(this.question)) this.go({ question: this.matches[0]?.id }, true);
  }

  // Whatever the address lacks, or names wrongly, gets its default.
  draw() {
    const address = new URLSearchParams(location.hash.slice(1));
    const named = (methods, key) => methods.find(({ label }) => label === address.get(key));
    const method = named(this.methods, "method") ??
      this.methods.find(({ name }) => /^(vic|adaptive)/.test(name)) ?? this.methods.at(-1);
    const { run, rivals } = method;
    const against = named(rivals, "against") ?? rivals.find((m) => m === run.reference) ?? rivals[0];
    const filters = Object.keys(FILTERS).filter((name) => against || !(name in PAIRED));
    const categories = distinct(run.questions.flatMap((question) => question.categories)).sort();
    const filter = filters.find((name) => name === address.get("filter")) ?? "all";
    const category = categories.find((name) => name === address.get("category")) ?? "";
    const search = address.get("search") ?? "";
    const selection = { method, against, filter, category, search };
    if (Object.entries(selection).some(([key, value]) => this[key] !== value)) {
      Object.assign(this, selection, { pair: against ? [method, against] : [method] });
      this.drawControls(categories);
      this.drawList(filters);
    }
    const id = address.get("question");
    this.question = id ? run.byId.get(id) : run.byId.get(search.trim()) ?? this.matches[0];
    this.drawQuestion(id, address.get("repeat"));
  }

  drawControls(categories) {
    const { method, against } = this;
    const offer = (id, values, chosen) => {
      byId(id).replaceChildren(...values.map((value) => el("option", { value }, value || "Every category")));
      byId(id).value = chosen;
    };
    byId("method").value = method.label;
    offer("reference", method.rivals.map(({ label }) => label), against?.label);
    offer("category", ["", ...categories], this.category);
    byId("against").hidden = !against;
    byId("category").hidden = !categories.length;
    if (byId("search").value !== this.search) byId("search").value = this.search;
    const comparison = method.comparisons.get(against);
    byId("pair").replaceChildren(...(comparison ? [el("div", {},
      el("p", {}, el("strong", {}, comparison.sentence), `: ${comparison.points[0]} points, `, evidence(comparison)),
      howTheyDiffer(method, against, comparison))] : []));
  }

  searchText(question) {
    if (!this.searchTexts.has(question)) {
      const said = [this.method, ...this.method.rivals].flatMap((method) => rowsOf(method, question)).map(
        ({ response, error, trace }) => [response, error, trace?.steps, trace?.rationales, trace?.warnings]);
      const text = [question.id, question.prompt || question.answers, said].flat(Infinity).join("\n");
      this.searchTexts.set(question, text.toLowerCase());
    }
    return this.searchTexts.get(question);
  }

  drawList(filters) {
    const { method, against, category } = this;
    const words = this.search.toLowerCase().split(/\s+/).filter(Boolean);
    const byItsId = method.run.byId.get(this.search.trim());
    const found = distinct([byItsId, ...method.run.questions]).filter((question) =>
      question && (!category || question.categories.includes(category)) &&
      words.every((word) => this.searchText(question).includes(word)));
    const passing = (name) => found.filter((q) => FILTERS[name](rowsOf(method, q), rowsOf(against, q)));
    const hadFocus = byId("filters").contains(document.activeElement);
    byId("filters").replaceChildren(...filters.map((filter) =>
      el("button",
        { "data-filter": filter, "aria-pressed": filter === this.filter, onclick: () => this.narrow({ filter }) },
        `${filter} `, el("b", {}, number(passing(filter).length)))));
    if (hadFocus) byId("filters").querySelector("[aria-pressed=true]").focus();
    this.matches = passing(this.filter);
    byId("list").replaceChildren();
  }

  // The list grows as it is scrolled, so that thousands of questions open at once.
  listUpTo(length) {
    const list = byId("list");
    const { method, against } = this;
    for (let place = list.children.length; place < Math.min(length, this.matches.length); place++) {
      const question = this.matches[place];
      const onclick = () => this.go({ question: question.id });
      list.append(el("li", { role: "option", id: `match-${place}`, onclick },
        picture(question.images[0], ""),
        el("span", { class: "prompt", dir: "auto" }, el("small", {}, question.id), " ",
          question.text || [...fieldValues(question.answers[0]).values()].join(" · ")),
        el("span", { class: "marks muted" },
          against && [mark(against, question), "›"], mark(method, question))));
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
    const telling = rows.find((row) => {
      const other = rowInRepeat(this.against, question, repeatOf(row));
      return FILTERS[this.filter]([row], other ? [other] : []);
    });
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
      a: show("all"),
      "/": () => byId("search").focus(),
      ...(event.target === byId("list") && { ArrowDown: next, ArrowUp: previous }),
    };
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
    byId("questions").scrollIntoView();
  }
}
