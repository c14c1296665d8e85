const runs = loadRuns();
const questionBrowser = new QuestionBrowser(runs);

function browse(selection) {
  questionBrowser.choose(selection);
  byId("questions").scrollIntoView();
  byId("list").focus({ preventScroll: true });
}

document.title = `VIC report: ${runs.map((run) => run.label).join(", ")}`;
for (const benchmark of new Set(runs.map((run) => run.benchmark))) {
  const alike = runs.filter((run) => run.benchmark === benchmark);
  byId("summary").append(benchmarkSection(alike, browse));
}
// The images follow this script in the file.
document.addEventListener("DOMContentLoaded", () => questionBrowser.refresh());
