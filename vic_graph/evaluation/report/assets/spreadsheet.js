// CSV downloads. A record is a list of [column, value].

// spreadsheet.py has the same rule. A plain number such as -3 is no formula.
const FORMULA = /^(?![+-]\d+(\.\d+)?$)([\t\r]|\s*[=+\-@＝＋－＠])/;

function csvCell(value) {
  if (value == null || typeof value === "number" || typeof value === "boolean") return value ?? "";
  const text = asText(value);
  return `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

function downloadButton(name, records) {
  const onclick = () => {
    const rows = records().map((record) => new Map(record));
    const columns = distinct(rows.flatMap((row) => [...row.keys()]));
    const lines = [columns, ...rows.map((row) => columns.map((column) => row.get(column)))];
    // Excel needs the byte order mark to read UTF-8.
    const text = ["\ufeff", ...lines.map((line) => `${line.map(csvCell).join(",")}\r\n`)];
    const href = URL.createObjectURL(new Blob(text, { type: "text/csv" }));
    el("a", { href, download: `${name}.csv` }).click();
  };
  return el("button", { class: "link download", onclick }, `Download ${name}.csv`);
}

const estimateCells = (name, { value, interval }) =>
  [[name, value], [`${name} low`, interval?.[0]], [`${name} high`, interval?.[1]]];

const summaryRecord = (method) => [
  ["run", method.run.label],
  ["method", method.name],
  ...Object.entries(method.metrics).flatMap(([name, estimate]) => estimateCells(name, estimate)),
  ...method.fields.flatMap(([path, estimate]) => estimateCells(`field ${path}`, estimate)),
  ...Object.entries({ ...method.counts, auroc: method.auroc, ...method.cost }),
];

function verdictRecord(method, comparison) {
  const { against, verdict, n, fixed, broke, p, correctedFor, how } = comparison;
  return [
    ...Object.entries({ run: method.run.label, method: method.name, against, verdict }),
    ...estimateCells("difference", comparison),
    ...Object.entries({ p, comparisons: correctedFor, n, fixed, broke, "how they differ": how }),
  ];
}

function questionRecord(question, methods) {
  const cells = (method) => rowsOf(method, question).flatMap((row) => {
    const { response, extracted, correct, error, trace } = row;
    const owner = row.repeat ? `${method.label} repeat ${row.repeat}` : method.label;
    const fields = question.fields.flatMap((path) => [
      [`${path}.correct`, row.fields?.[path]],
      [`${path}.confidence`, trace?.fields?.[path]?.confidence],
    ]);
    return [...Object.entries({ response, extracted, correct, confidence: trace?.confidence, error }), ...fields]
      .map(([column, value]) => [`${owner} ${column}`, value]);
  });
  return [
    ["id", question.id],
    ["question", question.text],
    ["answer", question.answers.join(" | ")],
    ["category", question.categories.join(" | ")],
    ...methods.flatMap(cells),
    ...question.extra.map(([column, value]) => [`extra.${column}`, value]),
  ];
}
