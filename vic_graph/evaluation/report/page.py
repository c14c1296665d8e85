"""The report as one HTML file. Text from users and models enters it only as JSON."""

import base64
import hashlib
import io
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from string import Template

from PIL import Image

from vic_graph.evaluation.analysis.comparison import RunSummary
from vic_graph.evaluation.analysis.results import Folder
from vic_graph.evaluation.report.files import writing
from vic_graph.evaluation.report.page_data import run_data
from vic_graph.evaluation.runs.folder import THUMBNAILS

_SCRIPTS = (
    "common",
    "spreadsheet",
    "plot",
    "summary",
    "pictures",
    "question",
    "filters",
    "browser",
    "main",
)
# Images that add up to more are made smaller, so that a large run still opens quickly.
_IMAGE_BYTES = 30_000_000
# A wrong answer's image is the one that gets read, so it may take so many times the bytes.
_WRONG_WEIGHT = 10
_SMALLEST_SIDE = 96


def write_page(summaries: Sequence[RunSummary], out: Folder | None) -> Path:
    folder = summaries[0].run.path if len(summaries) == 1 else Path()
    path = folder / "report.html" if out is None else Path(out).expanduser()
    with writing(path, ".html", ".htm") as file:
        file.writelines(_page(summaries))
    return path


def _page(summaries: Sequence[RunSummary]) -> Iterator[str]:
    """The page in pieces, as a large run's text and images would not fit in memory."""
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    style = _asset("page.css") + _asset("browser.css")
    yield Template(_asset("page.html")).substitute(style=style, script_digest=digest)
    yield '<script type="application/json" id="data">['
    for place, summary in enumerate(summaries):
        yield f'{"," if place else ""}{{"summary":{_json(run_data(summary))},"rows":['
        for number, row in enumerate(summary.run.rows()):
            yield ("," if number else "") + _json(row)
        yield "]}"
    yield f"]</script>\n<script>{script}</script>\n"
    # Images come last, and as text: the page works before they are read, and decodes few.
    for name, jpeg in _images(summaries):
        yield f'<script type="text/plain" id="image-{name}">{jpeg}</script>\n'
    yield "</body>\n</html>\n"


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


def _json(value: object) -> str:
    text = json.dumps(value, separators=(",", ":"))
    if "NaN" in text or "Infinity" in text:  # Python writes them as numbers, which JSON forbids.
        text = json.dumps(json.loads(text, parse_constant=lambda _: None))
    # With no "<" left, no text can close the element that holds it.
    return text.replace("<", "\\u003c")


def _images(summaries: Sequence[RunSummary]) -> Iterator[tuple[str, str]]:
    """Each distinct image's name, and its JPEG in base64."""
    wrong = {
        digest
        for summary in summaries
        for method in summary.methods
        for id, right in method.results.right.items()
        if right < 1
        for digest in summary.run.all_images[id]
    }
    paths = {
        path.stem: path
        for summary in summaries
        for path in sorted((summary.run.path / THUMBNAILS).glob("*.jpg"))
        if path.stem.replace("-", "").isalnum()  # The name goes into an attribute.
    }
    weights = {name: _WRONG_WEIGHT if name.partition("-")[0] in wrong else 1 for name in paths}
    bytes_left, weight_left = _IMAGE_BYTES, sum(weights.values())
    # Those that need least go first, and leave the rest of their share to the others.
    for name in sorted(paths, key=lambda name: paths[name].stat().st_size / weights[name]):
        # A damaged thumbnail is left out, and the page says that there is no image.
        with suppress(OSError):
            jpeg = _within(paths[name].read_bytes(), bytes_left * weights[name] / weight_left)
            bytes_left = max(0, bytes_left - len(jpeg))
            yield name, base64.b64encode(jpeg).decode()
        weight_left -= weights[name]


def _within(jpeg: bytes, most_bytes: float) -> bytes:
    """Scaled to about so many bytes."""
    if len(jpeg) <= most_bytes:
        return jpeg
    file = io.BytesIO()
    with Image.open(io.BytesIO(jpeg)) as image:
        side = max(_SMALLEST_SIDE, round(max(image.size) * math.sqrt(most_bytes / len(jpeg))))
        image.thumbnail((side, side))
        image.save(file, "JPEG", quality=60)
    return file.getvalue()
