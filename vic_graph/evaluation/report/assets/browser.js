// The question browser: filters, the list and the keyboard.

const LIST_PAGE = 60;

const isRight = (answer) => answer?.correct === true;
const isWrong = (answer) => answer?.correct === false;

// Each is given the chosen method's answer and the reference's.
const FILTERS = {
  all: () => true,
  fixed: (own, other) => isRight(own) && isWrong(other),
  broken: (own, other) => isWrong(own) && isRight(other),
  "both right": (own, other) => isRight(own) && isRight(other),
  "both wrong": (own, other) => isWrong(own) && isWrong(other),
  right: isRight,
  wrong: isWrong,
  unparsed: (own) => own?.extracted === null,
  errors: (own) => outcome(own) === "error",
  warnings: (own) => own?.trace?.warnings.length > 0,
};
const PAIRED = ["fixed", "broken", "both right", "both wrong"];
const UNPAIRED = ["right", "wrong"];

class QuestionBrowser {
  constructor(runs) {
    this.methods = runs.flatMap((run) => run.methods);
    this.searchTexts = new Map();
    for (const run of runs) run.has = new Set(run.questions);
    byId("method").append(...this.options(this.methods));
    byId("method").onchange = ({ target }) =>
      this.choose({ method: this.methods[target.value], filter: this.filter, keep: true });
    for (const id of ["reference", "category", "search"]) byId(id).oninput = () => this.refresh();
    byId("list").onscroll = ({ target: list }) => {
      const isNearEnd = list.scrollTop + 2 * list.clientHeight > list.scrollHeight;
      if (isNearEnd) this.listUpTo(list.children.length + LIST_PAGE);
    };
    document.addEventListener("keydown", (event) => this.press(event));
    const vic = this.methods.find((method) => method.name.startsWith("vic"));
    this.choose({ method: vic ?? this.methods.at(-1) });
  }

  options(methods) {
    return methods.map((m) => el("option", { value: this.methods.indexOf(m) }, m.label));
  }

  // `keep` holds on to the search and the category.
  choose({ method, filter = "all", category, keep = false }) {
    const { run } = method;
    const others = this.methods.filter(
      (other) => other !== method && run.questions.some((question) => other.run.has.has(question)));
    const categories = [...new Set(run.questions.flatMap((question) => question.categories))].sort();
    const wanted = keep ? byId("category").value : category;
    Object.assign(this, { method, others, filter });
    byId("method").value = this.methods.indexOf(method);
    byId("reference").replaceChildren(...this.options(others));
    if (others.includes(run.direct)) byId("reference").value = this.methods.indexOf(run.direct);
    byId("against").hidden = !others.length;
    byId("category").replaceChildren(el("option", { value: "" }, "Every category"),
      ...categories.map((name) => el("option", { value: name }, name)));
    byId("category").value = categories.includes(wanted) ? wanted : "";
    byId("category").hidden = !categories.length;
    if (!keep) byId("search").value = "";
    this.refresh();
  }

  searchText(question) {
    if (!this.searchTexts.has(question)) {
      const said = this.methods.map((method) => {
        const { response, error, trace } = method.answers.get(question) ?? {};
        return [response, error, trace?.steps, trace?.rationales, trace?.warnings];
      });
      const text = [question.id, question.prompt, said].flat(Infinity).join("\n");
      this.searchTexts.set(question, text.toLowerCase());
    }
    return this.searchTexts.get(question);
  }

  refresh() {
    const { method } = this;
    const reference = (this.reference = this.methods[byId("reference").value]);
    const category = byId("category").value;
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = method.run.questions.filter((question) =>
      (!category || question.categories.includes(category)) &&
      words.every((word) => this.searchText(question).includes(word)));
    const passing = (name) =>
      found.filter((q) => FILTERS[name](method.answers.get(q), reference?.answers.get(q)));
    const names = Object.keys(FILTERS).filter((n) => !(reference ? UNPAIRED : PAIRED).includes(n));
    if (!names.includes(this.filter)) this.filter = "all";
    const hadFocus = byId("filters").contains(document.activeElement);
    byId("filters").replaceChildren(...names.map((name) =>
      el("button",
        { "data-filter": name, "aria-pressed": name === this.filter, onclick: () => this.show(name) },
        `${name} `, el("b", {}, number(passing(name).length)))));
    if (hadFocus) byId("filters").querySelector("[aria-pressed=true]").focus();
    this.matches = passing(this.filter);
    byId("list").replaceChildren();
    this.select(Math.max(0, this.matches.indexOf(this.current)));
  }

  show(filter) {
    this.filter = filter;
    this.refresh();
  }

  // The list grows as it is scrolled, so that thousands of questions open at once.
  listUpTo(length) {
    const list = byId("list");
    const { method, reference } = this;
    for (let place = list.children.length; place < Math.min(length, this.matches.length); place++) {
      const question = this.matches[place];
      list.append(el("li", { role: "option", id: `match-${place}`, onclick: () => this.select(place) },
        picture(question, ""),
        el("span", { class: "prompt", dir: "auto" }, question.prompt.split("\n")[0]),
        el("span", { class: "marks muted" },
          reference && [mark(reference, question), "›"], mark(method, question))));
    }
  }

  select(place) {
    const list = byId("list");
    if (!this.matches.length) {
      byId("detail").replaceChildren(el("p", { class: "empty muted" }, "No question matches."));
      return;
    }
    this.place = Math.min(Math.max(place, 0), this.matches.length - 1);
    this.listUpTo(this.place + LIST_PAGE);
    const item = list.children[this.place];
    list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    list.setAttribute("aria-activedescendant", item.id);
    item.setAttribute("aria-selected", true);
    const lowest = item.offsetTop + item.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), item.offsetTop);
    this.current = this.matches[this.place];
    this.display(this.current, `${number(this.place + 1)} of ${number(this.matches.length)}`);
  }

  display(question, position) {
    const methods = [...new Set([this.method, this.reference, ...this.others])].filter(
      (method) => method?.run.has.has(question));
    const related = this.method.run.questions.filter(
      (other) => other.group === question.group && other !== question);
    const open = (other) => {
      const place = this.matches.indexOf(other);
      if (place < 0) this.display(other, "outside the filter");
      else this.select(place);
    };
    byId("detail").replaceChildren(questionView(question, methods, position, related, open));
    byId("detail").scrollTop = 0;
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target === byId("search")) {
      if (["Enter", "ArrowDown"].includes(event.key)) byId("list").focus();
      return;
    }
    const [next, previous] = [1, -1].map((step) => () => this.select(this.place + step));
    const actions = {
      j: next,
      k: previous,
      f: () => this.show("fixed"),
      b: () => this.show("broken"),
      a: () => this.show("all"),
      "/": () => byId("search").focus(),
      ...(event.target === byId("list") && { ArrowDown: next, ArrowUp: previous }),
    };
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
    byId("questions").scrollIntoView();
  }
}
