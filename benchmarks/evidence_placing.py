"""With a scripted model: how many true values get a source, and how many wrong ones a doubt.

python -m benchmarks.evidence_placing [tune]    # needs VIC_DATA
"""

import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.evidence_tables import percent
from benchmarks.halves import SEED, folder_of, receipts
from vic_graph import ask
from vic_graph.answers.values import read_amount, read_dates
from vic_graph.testing import FakeVisionModel, rated_reply

INVOICE_FIELDS = re.compile(r"amount.*|date.*|invoice_number|iban|vat|partner_(name|street|zip)")
Values = dict[str, Any]


def invoices() -> Iterator[tuple[Path, Values]]:
    for path in sorted(folder_of("invoices").glob("*.pdf")):
        (labels, *_) = json.loads(path.with_suffix(".json").read_text())
        yield path, {name: labels[name] for name in filter(INVOICE_FIELDS.fullmatch, labels)}


def receipt_values(half: str) -> Iterator[tuple[Path, Values]]:
    for image, labels in receipts(half).items():
        values: Values = {name: text for name, text in labels.items() if text}
        if (total := read_amount(labels["total"])) is not None:
            values["total"] = float(total)
        if dates := read_dates(labels["date"]):
            values["date"] = dates[0].isoformat()
        yield folder_of("receipts") / "img" / image, values


def with_a_wrong_digit(value: str | float, dice: random.Random) -> str | float:
    text = value if isinstance(value, str) else f"{value:.2f}"
    while True:
        at = dice.choice([found.start() for found in re.finditer(r"\d", text)])
        wrong = text[:at] + dice.choice("0123456789".replace(text[at], "")) + text[at + 1 :]
        if read_dates(wrong) or not re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return wrong if isinstance(value, str) else float(wrong)


def fields(path: Path, values: Values) -> list[dict[str, Any]]:
    types = {k: {"type": "string" if isinstance(v, str) else "number"} for k, v in values.items()}
    schema = {"type": "object", "properties": types, "required": list(values)}
    model = FakeVisionModel(lambda _: rated_reply(json.dumps(values), 0.99))
    result = ask(None, path, model=model, response_format=schema, strategy="direct", evidence=True)
    return [{"image": path.name, "name": name, **field} for name, field in result.fields.items()]


def main(half: str = "test") -> None:
    dice = random.Random(SEED)
    for name, labelled in {"invoices": invoices(), "receipts": receipt_values(half)}.items():
        true, wrong = [], []
        for path, values in labelled:
            true += fields(path, values)
            numbered = {key: value for key, value in values.items() if re.search(r"\d", str(value))}
            wrong += fields(path, {k: with_a_wrong_digit(v, dice) for k, v in numbered.items()})
        print(name, "placed:", percent(true, lambda field: bool(field["sources"])))
        print(name, "doubted:", percent(wrong, lambda field: "not_printed" in field["doubts"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
