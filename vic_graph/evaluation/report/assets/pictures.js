// A question's images and pages, with where each method looked closer and where it read a value.

function picture(name, alt) {
  const jpeg = byId(`image-${name}`)?.textContent;
  if (jpeg) return el("img", { decoding: "async", src: `data:image/jpeg;base64,${jpeg}`, alt });
  return el("span", { class: "no-image muted" }, alt && "No image");
}

// A trace and all of its fields and items, each as [path, its own trace].
const partsOf = (traced, path = []) => [
  [path.join("."), traced],
  ...Object.entries({ ...traced.fields, ...traced.items }).flatMap(([key, part]) => partsOf(part, [...path, key])),
];

const claimSources = (trace) => trace?.claims?.flatMap(({ sources }) => sources ?? []) ?? [];

// A row's regions and sources, each once, with the fields that were found there.
function boxesOf(row) {
  const boxes = new Map();
  const add = (kind, path, box) => {
    const key = asText([kind, box.image, box.box]);
    boxes.set(key, { ...box, kind, paths: [...(boxes.get(key)?.paths ?? []), path].filter(Boolean) });
  };
  for (const [path, { regions = [], region, sources = [] }] of partsOf(row?.trace ?? {})) {
    for (const each of region ? [region] : regions) add("region", path, each);
    for (const source of sources) add("source", path, source);
  }
  for (const source of claimSources(row?.trace)) add("source", "", source);
  return [...boxes.values()];
}

// An earlier version kept only a document's first page, and did not note how later numbers shift.
function thumbnailOf(image, row, question) {
  if (row.thumbnails) return row.thumbnails[image];
  const isOneEach = row.trace.images?.every((n) => n <= question.images.length);
  return image === 1 || isOneEach ? question.images[image - 1] : undefined;
}

const boxId = (method, { image, box }) => `source ${method.label} ${image} ${box}`;

function showSource(method, source) {
  const box = byId(boxId(method, source));
  box?.closest(".picture").classList.add("zoomed");
  box?.scrollIntoView({ block: "center" });
  box?.animate({ outlineWidth: ["10px", "1px"] }, 700);
}

function pictureWithBoxes(name, question, answers) {
  const outline = (method, { kind, paths, ...place }) => {
    const [left, top, right, bottom] = place.box;
    const inset = [top, 1 - right, 1 - bottom, left].map((side) => `${side * 100}%`).join(" ");
    const style = `inset: ${inset}; color: ${method.color}`;
    return kind === "source"
      ? el("span", { class: kind, style, id: boxId(method, place), title: [...paths, place.text].join(": ") })
      : el("span", { class: kind, style }, paths.length > 0 && el("b", {}, paths.join(", ")));
  };
  const [, page] = name.split("-");
  const image = picture(name, page ? `Page ${page}` : "The question's image");
  const onclick = () => frame.classList.toggle("zoomed") || frame.scrollIntoView({ block: "nearest" });
  const frame = el("button", { class: "picture", title: "Enlarge", onclick },
    image,
    page && el("small", {}, `page ${page}`),
    answers.toReversed().map(({ method, row }) =>
      boxesOf(row).filter((box) => thumbnailOf(box.image, row, question) === name).map((box) => outline(method, box))));
  // The frame must have the image's shape, or the boxes would be out of place.
  image.onload = () => {
    frame.style.setProperty("--ratio", image.naturalWidth / image.naturalHeight);
    frame.style.setProperty("--width", `${image.naturalWidth}px`);
  };
  return frame;
}

function boxKey({ method, row }, question) {
  const boxes = boxesOf(row);
  const kinds = { region: "looked closer (outlined)", source: "read its answer (shaded)" };
  const drawn = Object.keys(kinds).filter((kind) => boxes.some((box) => box.kind === kind));
  const lost = distinct(boxes.map((box) => box.image)).filter((image) => !thumbnailOf(image, row, question));
  return boxes.length > 0 && el("p", { class: "muted" }, swatch(method),
    `Where ${method.label} ${drawn.map((kind) => kinds[kind]).join(" and ")}`,
    lost.length > 0 && ` (not drawn: page ${lost.join(", ")})`);
}

function pictures(question, answers) {
  const pages = Object.values(Object.assign({}, ...answers.map(({ row }) => row?.thumbnails)));
  const names = distinct([...pages, ...question.images]);
  return [
    answers.map((answer) => boxKey(answer, question)),
    (names.length ? names : [""]).map((name) => pictureWithBoxes(name, question, answers)),
  ];
}
