// Which questions a selection keeps. Every count on the page comes from here, as its list does.

const ANY = "*";
const NO_SELECTION = { filter: "", sure: "", closer: "", doubt: "", field: "", category: "", search: "", question: "" };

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
  unsure: anyScored((row) => isUnsure(row.trace)),
  "not checked": anyScored((row) => row.trace?.confidence == null && !isUnsure(row.trace)),
  unparsed: anyScored((row) => row.extracted === null),
  errors: (own) => own.some((row) => "error" in row),
  warnings: anyScored((row) => row.trace?.warnings?.length),
};

// A closer look that names no field was for all of them.
function regionsOf(trace, path) {
  const named = (traced) => partsOf(traced ?? {}).flatMap(([, part]) => part.region ?? []);
  return named(trace).length ? named(trace.fields?.[path]) : trace?.regions;
}

// With a `field`, or ANY, each row becomes that field's own: its value, verdict and trace.
function rowsAbout(method, question, field) {
  if (!field) return rowsOf(method, question);
  return rowsOf(method, question).flatMap((row) => "error" in row ? row :
    Object.entries(row.fields ?? {}).filter(([path]) => field === ANY || field === path).map(([path, correct]) => {
      const traced = row.trace?.fields?.[path];
      return {
        repeat: row.repeat,
        correct,
        extracted: row.extracted && asText(fieldValues(row.extracted).get(path)),
        trace: { ...traced, regions: regionsOf(row.trace, path), warnings: row.trace?.warnings },
      };
    }));
}

const isSure = ({ trace }) => trace?.unsure === false;
const meets = (row, { sure, closer, doubt }) =>
  (!sure || isSure(row)) && (!closer || row.trace?.regions?.length) &&
  (!doubt || (doubt === ANY ? isUnsure(row.trace) : row.trace?.doubts?.includes(doubt)));

// Both methods' rows, for the whole answer or for each field that may put the question in the list.
const rowPairs = (method, against, question, field) =>
  (field === ANY ? question.fields : [field]).map((path) => [method, against].map((m) => rowsAbout(m, question, path)));

// The rows that put a question in the list, or null. "Sure" and "wrong" must hold of the same row.
function matchingRows(pairs, selection) {
  const { filter, sure, closer, doubt } = selection;
  const passing = pairs.filter((pair) => FILTERS[filter](...pair));
  const rows = passing.flatMap(([own]) => own)
    .filter((row) => meets(row, selection) && (filter in PAIRED || FILTERS[filter]([row])));
  return passing.length && (rows.length || !(sure || closer || doubt)) ? rows : null;
}

const countMatches = ({ method, ...selection }) =>
  method.run.questions.filter((q) => matchingRows(rowPairs(method, null, q, selection.field), selection)).length;
