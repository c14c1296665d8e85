"""With a scripted model: how many right fields are sure, and how many planted errors are doubted.

python -m benchmarks.planted_errors [tune]    # needs VIC_DATA

The model repeats its error at every look, so only the print can show it. The rules were tuned on
the "tune" documents, which include those of `answers`. The rest were kept back.
"""

import csv
import hashlib
import json
import random
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from benchmarks.halves import SEED, folder_of, receipts
from vic_graph import VicResult, ask
from vic_graph.evidence.ocr import read_picture
from vic_graph.testing import FakeCall, FakeVisionModel

OCR_CACHE = Path(tempfile.gettempdir(), "vic-planted-errors")
LABELLED = Path(__file__).with_suffix(".jsonl")
"""More whole readings by the schema of `answers`. They are model-labelled."""
KEPT_INVOICES = (
    "FlipkartInvoice",
    "QualityHosting",
    "SammyMaystoneLinesTest",
    "free_fiber",
    "saeco",
)
INVOICE_FIELDS = {
    "issuer": "vendor",
    "invoice_number": "invoice_number",
    "date": "date",
    "date_due": "due_date",
    "currency": "currency",
    "iban": "iban",
    "amount_tax": "tax",
    "amount": "total",
}
DATE_FORMATS = "%d/%m/%Y %d/%m/%y %m/%d/%Y %d/%b/%Y %d/%b/%y %Y/%m/%d %b/%d/%Y %d%m%Y %Y%m%d"
Values = dict[str, Any]


class Document(NamedTuple):
    group: str
    image: Path
    values: Values
    others: dict[str, float]
    """Amounts that it prints beside the total, by their label."""


class Error(NamedTuple):
    kind: str
    path: str
    values: Values


# The documents


def documents(half: str) -> Iterator[Document]:
    whole = [("answers", row) for row in rows_in(folder_of("answers") / "objects.jsonl")]
    tuned_on = {row["image"] for _, row in whole} | {row["image"] for row in prose_answers()}
    whole = whole if half == "tune" else []
    whole += [("whole objects", row) for row in rows_in(LABELLED) if row["half"] == half]
    for group, row in whole:
        image = folder_of(row["image"])
        yield Document(group, image, row["answer"], other_amounts(image))
    for image in sorted(folder_of("invoices").glob("*.pdf")):
        if (image.stem in KEPT_INVOICES) != (half == "tune"):
            labels = json.loads(image.with_suffix(".json").read_bytes())[0]
            values = {field: labels[key] for key, field in INVOICE_FIELDS.items() if key in labels}
            values["vendor"] = values["vendor"].partition(" - ")[0]
            yield Document("invoices", image, values, other_amounts(image))
    for name, labels in receipts(half).items():
        if half == "tune" or f"receipts/img/{name}" not in tuned_on:
            image = folder_of("receipts") / "img" / name
            values = {"vendor": labels["company"], "address": labels.get("address")}
            values |= {"date": iso_date(labels["date"]), "total": last_amount(labels["total"])}
            known = {field: value for field, value in values.items() if value}
            yield Document("receipts", image, known, other_amounts(image))


def other_amounts(image: Path) -> dict[str, float]:
    """From the data set's own labels or transcript, and not from our reader."""
    if image.suffix == ".pdf":
        labels = json.loads(image.with_suffix(".json").read_bytes())[0]
        return {"subtotal": labels["amount_untaxed"]} if "amount_untaxed" in labels else {}
    with (folder_of("receipts") / "box" / f"{image.stem}.csv").open(errors="replace") as file:
        boxes = [(int(r[1]), int(r[5]), ",".join(r[8:])) for r in csv.reader(file) if r]
    amounts = {}
    for name, label in {"cash": r"^CASH\b(?! (BILL|SALE))", "subtotal": "SUB.?TOTAL|EXCL"}.items():
        for top, bottom, _ in (box for box in boxes if re.search(label, box[2])):
            row = " ".join(
                text for above, below, text in boxes if top < (above + below) / 2 < bottom
            )
            if name not in amounts and (amount := last_amount(row)):
                amounts[name] = amount
    return amounts


def prose_answers() -> list[Values]:
    """Those about documents, with the claims that a large model listed."""
    rows = rows_in(folder_of("answers") / "text.jsonl")
    return [row for row in rows if row["image"].startswith(("invoices", "receipts", "forms"))]


def rows_in(path: Path) -> list[Values]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def iso_date(label: str) -> str | None:
    for form in DATE_FORMATS.split():
        with suppress(ValueError):
            return datetime.strptime(re.sub(r"\W+", "/", label), form).date().isoformat()
    return None


def last_amount(text: str) -> float | None:
    amounts = re.findall(r"\d+\.\d\d?", text.replace(",", ""))
    return float(amounts[-1]) if amounts else None


# The errors


def errors_in(document: Document) -> Iterator[Error]:
    """One of each kind that the document allows."""
    right, dice = document.values, random.Random(f"{SEED}{document.image.name}")
    for kind, changes in [*field_changes(document, dice), *list_changes(right, dice)]:
        wrong = deepcopy(right)
        for path, value in changes.items():
            *outer, last = (int(key) if key.isdigit() else key for key in path.split("."))
            (wrong[outer[0]][outer[1]] if outer else wrong)[last] = value
        if wrong != right:
            yield Error(kind, next(iter(changes)), wrong)


def field_changes(document: Document, dice: random.Random) -> Iterator[tuple[str, Values]]:
    right = {field: value for field, value in document.values.items() if value}
    figures = [f for f in ("total", "date", "invoice_number", "tax", "address") if f in right]
    field = dice.choice([f for f in figures if re.search(r"\d", str(right[f]))])
    yield "A wrong digit", {field: with_a_wrong_digit(right[field], dice)}
    for label, amount in document.others.items():
        yield f"The {label} as the total", {"total": amount}
    if "due_date" in right:
        yield "Two dates swapped", {"due_date": right["date"], "date": right["due_date"]}
    if fields := [f for f in ("tax", "iban", "due_date", "total") if f in right]:
        yield "Null for a printed value", {dice.choice(fields): None}
    if "currency" in right:
        yield "Another currency", {"currency": "EUR" if right["currency"] == "USD" else "USD"}
    if "total" in right:
        kind, factor = dice.choice([("Another sign", -1), ("Another separator", 100)])
        yield kind, {"total": round(right["total"] * factor, 2)}
    if "invoice_number" in right:
        yield "Leading zeros dropped", {"invoice_number": right["invoice_number"].lstrip("0")}
    if "date" in right and (day := date.fromisoformat(right["date"])).day <= 12:
        yield "Day and month swapped", {"date": date(day.year, day.day, day.month).isoformat()}


def list_changes(right: Values, dice: random.Random) -> Iterator[tuple[str, Values]]:
    if not (entries := right.get("line_items")):
        return
    yield "An empty list", {"line_items": []}
    if entries[1:]:
        at = dice.randrange(len(entries))
        yield "A row left out", {"line_items": entries[:at] + entries[at + 1 :]}
    if several := [n for n, each in enumerate(entries) if each["amount"] != each["unit_price"]]:
        at = dice.choice(several)
        yield "A unit price as the amount", {f"line_items.{at}.amount": entries[at]["unit_price"]}
    for field in ("quantity", "amount"):
        values = [entry[field] for entry in entries]
        if unlike := [n for n in range(1, len(values)) if values[n] != values[n - 1]]:
            at = dice.choice(unlike)
            yield "Another row's figure", {f"line_items.{at}.{field}": values[at - 1]}


def with_a_wrong_digit(value: str | float, dice: random.Random) -> str | float:
    text = value if isinstance(value, str) else f"{value:.2f}"
    while True:
        at = dice.choice([found.start() for found in re.finditer(r"\d", text)])
        wrong = text[:at] + dice.choice("0123456789".replace(text[at], "")) + text[at + 1 :]
        if iso_date(wrong) or not re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return wrong if isinstance(value, str) else float(wrong)


# Asking


def read(image: Image.Image) -> Any:
    """OCR, kept on disk. Delete the folder after a change to the reader."""
    path = OCR_CACHE / f"{hashlib.sha256(image.tobytes()).hexdigest()}.json"
    if not path.exists():
        OCR_CACHE.mkdir(exist_ok=True)
        path.write_text(json.dumps(read_picture(image)["lines"]))
    return json.loads(path.read_text())


def schema_for(values: Values) -> Values:
    schema = json.loads((folder_of("answers") / "invoice.schema.json").read_bytes())
    shapes = {field: schema["properties"][field] for field in values}
    if values.get("total", 0) is None:
        shapes["total"] = {"anyOf": [shapes["total"], {"type": "null"}]}
    return schema | {"properties": shapes, "required": list(shapes)}


def scripted(reply: str, claims: list[Values] | None = None) -> FakeVisionModel:
    """It has no log-probabilities, gives this reply at every look, and bears out every claim."""
    keys = ("text", "main", "step", "printed")
    listed = [{key: claim[key] for key in keys} for claim in claims or ()]

    def respond(call: FakeCall) -> str | None:
        if call.node == "list_claims":
            return json.dumps({"claims": listed})
        # The fallback bears out each claim.
        is_inner = call.node in ("plan", "extract", "extract_closer", "weigh_claims")
        return None if is_inner or '"findings"' in call.text else reply

    return FakeVisionModel(respond)


def asked(question: str | None, image: Path, model: FakeVisionModel, **more: Any) -> VicResult:
    settings = {"strategy": "adaptive", "evidence": True, "reader": read} | more
    return ask(question, image, model=model, **settings)


def filled(image: Path, values: Values) -> VicResult:
    return asked(None, image, scripted(json.dumps(values)), response_format=schema_for(values))


def parts_of(fields: Values, outer: str = "") -> Iterator[tuple[str, Values]]:
    for name, field in fields.items():
        yield outer + name, field
        for number, item in enumerate(field.get("items", ())):
            yield from parts_of(item["fields"], f"{outer}{name}.{number}.")


def leaves_of(values: Values, outer: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if not isinstance(value, list):
            yield outer + name, value
        for number, item in enumerate(value if isinstance(value, list) else ()):
            yield from leaves_of(item, f"{outer}{name}.{number}.")


def outcomes(half: str) -> Iterator[tuple[str, str, bool]]:
    """A table's name, its row, and whether one case went well."""
    for document in documents(half):
        result = filled(document.image, document.values)
        fields, given = dict(parts_of(result.fields)), dict(leaves_of(json.loads(result.answer)))
        for path, value in leaves_of(document.values):
            is_sure = not fields[path]["unsure"] and given[path] == value
            yield "Right fields that are sure and unchanged", document.group, is_sure
            yield "Right fields that are unchanged", document.group, given[path] == value
            if not is_sure:
                is_two_ways = fields[path]["doubts"] == ["unchecked"]
                yield "Of the unsure ones, those that read two ways", document.group, is_two_ways
        yield "Right objects that are sure", document.group, not result.unsure
        for kind, path, wrong in errors_in(document):
            is_doubted = dict(parts_of(filled(document.image, wrong).fields))[path]["unsure"]
            yield "Errors in objects that are doubted on the faulty field", kind, is_doubted
        yield from short_answers(document)
    for row in prose_answers() if half == "tune" else ():
        model = scripted(row["answer"], row["claims"])
        result = asked(row["question"], folder_of(row["image"]), model)
        name = "Right, and sure" if row["right"] else "Wrong, and doubted"
        yield "Prose answers", name, result.unsure != row["right"]


def short_answers(document: Document) -> Iterator[tuple[str, str, bool]]:
    def is_unsure(amount: float) -> bool:
        text, step = f"{amount:.2f}", "Read the total."
        claim = {"text": f"The total is {text}.", "main": True, "step": step, "printed": text}
        return bool(asked("What is the total?", document.image, scripted(text, [claim])).unsure)

    if document.group == "receipts" and (total := document.values.get("total")):
        yield "Right short answers that are sure", "The total", not is_unsure(total)
        for label, amount in document.others.items():
            if amount != total:
                yield "Wrong short answers that are doubted", f"The {label}", is_unsure(amount)


def main(half: str = "test") -> None:
    tables: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for table, row, went_well in outcomes(half):
        tables[table][row].append(went_well)
    for table, rows in sorted(tables.items()):
        print(f"\n{table}")
        for row, cases in [*sorted(rows.items()), ("All", [c for r in rows.values() for c in r])]:
            print(f"  {row:<28}{sum(cases):>4} of {len(cases):<4}{sum(cases) / len(cases):>7.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
