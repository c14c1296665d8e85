"""With a scripted model: what is placed on upright and tilted pages, and how long reading takes.

python -m benchmarks.reading [tune]    # needs VIC_DATA
"""

import json
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pypdfium2
from PIL import Image

from benchmarks.halves import folder_of, receipts
from vic_graph import ask
from vic_graph.testing import FakeVisionModel, rated_reply
from vic_graph.text.dates import read_dates
from vic_graph.text.numbers import read_amount

TILTS = (0, 3, -8)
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


def tilted(path: Path, degrees: int) -> list[Any]:
    """The file itself, or its pages as scans."""
    if not degrees:
        return [path]
    if path.suffix == ".pdf":
        pages = [page.render(scale=2).to_pil() for page in pypdfium2.PdfDocument(path)]
    else:
        pages = [Image.open(path).convert("RGB")]
    smooth = Image.Resampling.BICUBIC
    return [page.rotate(degrees, smooth, expand=True, fillcolor="white") for page in pages]


def counts(pages: list[Any], values: Values) -> dict[str, float]:
    types = {k: {"type": "string" if isinstance(v, str) else "number"} for k, v in values.items()}
    schema = {"type": "object", "properties": types, "required": list(values)}
    model = FakeVisionModel(lambda _: rated_reply(json.dumps(values), 0.99))
    start = time.process_time()
    result = ask(
        None, *pages, model=model, response_format=schema, strategy="direct", evidence=True
    )
    total = values.get("total", values.get("amount"))
    figure = f"{total:.2f}" if isinstance(total, float) else str(total)
    rows = [row for call in model.calls for row in call.text.lower().replace(",", ".").splitlines()]
    return {
        "files": 1,
        "total in the row of its label": any("tota" in row and figure in row for row in rows),
        "values": len(result.fields),
        "placed": sum(bool(field["sources"]) for field in result.fields.values()),
        "doubted": sum(bool(field["doubts"]) for field in result.fields.values()),
        "CPU seconds": time.process_time() - start,
    }


def main(half: str = "test") -> None:
    counts([Image.new("RGB", (99, 99))], {"total": 1})  # Loads OCR.
    for name, labelled in {"invoices": [*invoices()], "receipts": [*receipt_values(half)]}.items():
        for degrees in TILTS:
            sums: Counter[str] = Counter()
            for path, values in labelled:
                sums.update(counts(tilted(path, degrees), values))
            figures = ", ".join(f"{label}: {round(sum, 1)}" for label, sum in sums.items())
            print(f"{name} at {degrees} degrees. {figures}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
