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
  unsure: anyScored((row) => row.trace?.unsure),
  unparsed: anyScored((row) => row.extracted === null),
  errors: (own) => own.some((row) => "error" in row),
  warnings: anyScored((row) => row.trace?.warnings?.length),
};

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
        trace: { ...traced, regions: traced?.region ? [traced.region] : [], warnings: row.trace?.warnings },
      };
    }));
}

const isSure = ({ trace }) => trace?.unsure === false;
const meets = (row, { sure, closer, doubt }) =>
  (!sure || isSure(row)) && (!closer || row.trace?.regions?.length) &&
  (!doubt || (doubt === ANY ? row.trace?.unsure : row.trace?.doubts?.includes(doubt)));

// The rows that put a question in the list, or null. "Sure" and "wrong" must hold of the same row.
function matchingRows(own, other, selection) {
  const { filter, sure, closer, doubt } = selection;
  if (!FILTERS[filter](own, other)) return null;
  const rows = own.filter((row) => meets(row, selection) && (filter in PAIRED || FILTERS[filter]([row])));
  return rows.length || !(sure || closer || doubt) ? rows : null;
}

const countMatches = ({ method, ...selection }) =>
  method.run.questions.filter((q) => matchingRows(rowsAbout(method, q, selection.field), [], selection)).length;
