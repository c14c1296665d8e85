"""The report as one HTML file. Text from users and models enters it only as JSON."""

import base64
import hashlib
import io
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from PIL import Image

from vic_graph.errors import VicInputError
from vic_graph.evaluation.analysis.comparison import Folder, MethodSummary, RunSummary, Scores
from vic_graph.evaluation.report import wording
from vic_graph.evaluation.runs.folder import ResultRow, Run

_SCRIPTS = ("common.js", "plot.js", "summary.js", "question.js", "browser.js", "main.js")
# Thumbnails that add up to more are made smaller, so that a large run still opens quickly.
_IMAGE_BYTES = 30_000_000
_THUMBNAIL_SIDE, _SMALLEST_SIDE = 384, 96


def write_page(summaries: Sequence[RunSummary], out: Folder | None) -> Path:
    folder = summaries[0].run.path if len(summaries) == 1 else Path()
    path = folder / "report.html" if out is None else Path(out)
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise VicInputError(f"Cannot write the report to {path}: name a file that ends in .html.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(_page(summaries))
    except OSError as error:
        raise VicInputError(f"Cannot write the report to {path}: {error.strerror}.") from error
    return path


def _page(summaries: Sequence[RunSummary]) -> Iterator[str]:
    """The page in pieces, as a large run's text and images would not fit in memory."""
    script = "\n".join(map(_asset, _SCRIPTS))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    style = _asset("page.css") + _asset("browser.css")
    yield Template(_asset("page.html")).substitute(style=style, script_digest=digest)
    yield '<script type="application/json" id="data">['
    for place, summary in enumerate(summaries):
        yield f'{"," if place else ""}{{"summary":{_json(_summary(summary))},"rows":['
        for number, row in enumerate(summary.run.rows()):
            yield ("," if number else "") + _json(_row(row))
        yield "]}"
    yield f"]</script>\n<script>{script}</script>\n"
    # Images come last, and as text: the page works before they are read, and decodes few.
    for name, jpeg in _images([summary.run for summary in summaries]):
        yield f'<script type="text/plain" id="image-{name}">{jpeg}</script>\n'
    yield "</body>\n</html>\n"


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


def _json(value: object) -> str:
    # With no "<" left, no text can close the element that holds it.
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _summary(summary: RunSummary) -> dict[str, Any]:
    run = summary.run
    return {
        "label": summary.label,
        "benchmark": run.benchmark,
        "setting": wording.setting(summary),
        "cautions": wording.cautions(summary),
        "legend": wording.legend(summary),
        "directFrom": summary.direct_from,
        "metricNames": [wording.metric_name(name) for name in summary.metric_names],
        "costNames": wording.COST_NAMES,
        "methods": [_method(method) for method in summary.methods],
        "baseline": {"name": wording.BASELINE, **_scores(summary.baseline)},
        "questions": [
            {
                "id": id,
                "prompt": question.prompt,
                "answer": question.answer,
                "categories": question.categories,
                "group": question.group,
                "image": run.images[id],
            }
            for id, question in run.questions.items()
        ],
    }


def _scores(scores: Scores) -> dict[str, Any]:
    accuracy = scores.metrics.get("accuracy")
    return {
        "metrics": {
            wording.metric_name(name): wording.metric(name, estimate)
            for name, estimate in scores.metrics.items()
        },
        "accuracy": accuracy and asdict(accuracy),
        "categories": list(scores.categories.items()),
    }


def _method(method: MethodSummary) -> dict[str, Any]:
    cost, difference = method.cost, method.against_direct
    return {
        "name": method.name,
        **_scores(method.scores),
        "answered": method.answered,
        "unparsed": method.unparsed,
        "errors": method.errors,
        "costs": wording.cost(cost),
        "cost": cost and {"calls": cost.calls, "tokens": cost.tokens, "seconds": cost.seconds},
        "difference": difference
        and {
            **asdict(difference),
            "verdict": difference.verdict,
            "sentence": wording.verdict(method.name, difference),
            "points": wording.points(difference),
            "p": wording.p_value(difference.p),
        },
    }


def _row(row: ResultRow) -> dict[str, Any]:
    if "error" in row:
        return {"id": row["id"], "method": row["method"], "error": row["error"]}
    return dict(row)


def _images(runs: Sequence[Run]) -> Iterator[tuple[str, str]]:
    """Each distinct image's name, and its JPEG in base64."""
    paths = {
        run.images[id]: path for run in runs for id in run.questions if (path := run.thumbnail(id))
    }
    room = _IMAGE_BYTES / max(1, sum(path.stat().st_size for path in paths.values()))
    side = max(_SMALLEST_SIDE, round(_THUMBNAIL_SIDE * math.sqrt(room)))
    for name, path in paths.items():
        # A damaged thumbnail is left out, and the page says that there is no image.
        with suppress(OSError):
            jpeg = path.read_bytes() if room >= 1 else _smaller(path, side)
            yield name, base64.b64encode(jpeg).decode()


def _smaller(path: Path, side: int) -> bytes:
    file = io.BytesIO()
    with Image.open(path) as image:
        image.thumbnail((side, side))
        image.save(file, "JPEG", quality=60)
    return file.getvalue()
