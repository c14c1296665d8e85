const runs = loadRuns();

function browse({ method, against = questionBrowser.against, ...selection }) {
  questionBrowser.go({ ...NO_SELECTION, method: method.label, against: against?.label, ...selection });
  byId("questions").scrollIntoView();
  byId("list").focus({ preventScroll: true });
}

document.title = `VIC report: ${runs.map((run) => run.label).join(", ")}`;
for (const benchmark of distinct(runs.map((run) => run.benchmark))) {
  const alike = runs.filter((run) => run.benchmark === benchmark);
  byId("summary").append(benchmarkSection(alike, browse));
}
// Not links, which would replace the selection that the address holds.
for (const button of document.querySelectorAll("nav button")) {
  button.onclick = () => byId(button.value).scrollIntoView();
}

const questionBrowser = new QuestionBrowser(runs);
// The images follow this script in the file, so the list is drawn again once they are there.
document.addEventListener("DOMContentLoaded", () => {
  byId("list").replaceChildren();
  questionBrowser.followAddress();
});
