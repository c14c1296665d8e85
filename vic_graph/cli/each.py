"""`vic ask --each`: one question about many files, and a JSON line for each."""

import hashlib
import os
import re
import signal
import sys
import threading
from base64 import b64decode
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from langchain_core.runnables import RunnableLambda

from vic_graph.cli.answer_file import AnswerFile, Line, identity, open_answers
from vic_graph.cli.progress import clear_bar, draw_bar, show
from vic_graph.errors import VicError, VicInputError
from vic_graph.graph import VicGraph
from vic_graph.images import load_image
from vic_graph.images.sources import describe
from vic_graph.models.redaction import redacted, secrets_of
from vic_graph.models.stopping import StopRule

PICTURE = re.compile(r"[^.].*\.(avif|bmp|gif|hei[cf]|jfif|jpe?g|pdf|png|tiff?|webp)", re.I)


def ask_each(
    graph: VicGraph,
    inputs: Mapping[str, Any],
    fields: Sequence[str],
    setup: str,
    out: Path | None,
    concurrency: int,
) -> int:
    """The exit status is 1 if any file failed.

    `fields` are the schema's paths, and `setup` a fingerprint of the model, settings and schema.
    """
    sources = _by_name(_files(inputs["images"]))
    opened = out and open_answers(out, sources, inputs.get("question"), fields)
    counts: Counter[str] = Counter()
    with opened or nullcontext(AnswerFile(sys.stdout)) as answers, _stopping_at_once():
        batch = _Batch(graph, inputs, setup, sources, answers)
        draw_bar(0, len(sources))
        results = RunnableLambda(batch.answer).batch_as_completed(
            list(sources), {"max_concurrency": concurrency}
        )
        for done, (_, (outcome, line)) in enumerate(results, 1):
            clear_bar()
            counts[outcome] += 1
            if line:
                answers.add(line)
            if outcome == "failed":
                show("Failed", f"{line['file']}: {line['error']}")
            elif outcome == "answered":
                is_unrated = "unrated" in line["trace"]["doubts"]
                counts["not checked" if is_unrated else "unsure"] += bool(line["trace"]["unsure"])
            elif outcome == "done before":
                counts["stale"] += line["trace"].get("setup") != setup
                counts["by date"] += "sha256" not in line
            draw_bar(done, len(sources))
    clear_bar()
    _sum_up(counts, out)
    if batch.why_stopped:
        raise VicError(batch.why_stopped)
    return int(counts["failed"] > 0)


@dataclass
class _Batch:
    graph: VicGraph
    inputs: Mapping[str, Any]
    setup: str
    sources: Mapping[str, str]
    answers: AnswerFile
    stop_rule: StopRule = field(default_factory=StopRule)
    why_stopped: str | None = None

    def answer(self, name: str) -> tuple[str, Line]:
        """What became of a file, and its line."""
        if self.why_stopped:
            return "not asked", {}
        try:
            image = load_image(self.sources[name])
            sha256 = hashlib.sha256(b64decode(image["base64"])).hexdigest()
            if earlier := self.answers.answer_to(name, sha256):
                is_own = identity(earlier["file"]) == identity(name)
                return "done before", earlier if is_own else earlier | {"file": name}
            inputs: Any = {**self.inputs, "images": [image]}
            result = self.graph.invoke(inputs)
        except Exception as error:
            return "failed", {"file": name, "error": self._note_failure(name, error)}
        self.stop_rule.note_success()
        answered = {key: result[key] for key in ("answer", "structured_response") if key in result}
        trace = {"question": self.inputs.get("question"), "setup": self.setup, **result["trace"]}
        return "answered", {"file": name, "sha256": sha256, **answered, "trace": trace}

    def _note_failure(self, name: str, error: Exception) -> str:
        kind = "" if isinstance(error, VicError) else f"{type(error).__name__}: "
        reason = redacted(f"{kind}{error}", secrets_of([]))
        if isinstance(error, VicInputError):  # A bad file says nothing of the provider.
            return reason
        is_first_try = identity(name) not in self.answers.failed
        if why := self.stop_rule.note_failure(error, name, is_first_try=is_first_try):
            self.why_stopped = f"{why} {reason}"
        return reason


def _sum_up(counts: Counter[str], out: Path | None) -> None:
    if stale := counts["stale"]:
        show("Warning", f"{stale} in {out} came from another model, schema or setting, and stay.")
    if by_date := counts["by date"]:
        show("Warning", f"{by_date} in {out} have no sha256, and were matched by path and date.")
    others = ("unsure", "not checked", "failed", "done before", "not asked")
    notes = "".join(f", {counts[name]} {name}" for name in others if counts[name])
    show("Files", f"{counts['answered']} answered{notes}")


@contextmanager
def _stopping_at_once() -> Iterator[None]:
    """On Ctrl-C, a batch would otherwise pay for the runs in flight, and then drop them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*_: object) -> None:
        clear_bar()
        print("vic: stopped.", file=sys.stderr, flush=True)
        os._exit(130)

    before = signal.signal(signal.SIGINT, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _files(names: Sequence[str]) -> Iterator[str]:
    for name in names:
        if not os.path.isdir(name):  # noqa: PTH112 (Path raises on a long URL)
            yield name
            continue
        entries = sorted(Path(name).iterdir())
        pictures = [path for path in entries if PICTURE.fullmatch(path.name) and path.is_file()]
        if not pictures:
            raise VicInputError(f"The folder {name} holds no image or PDF of its own.")
        if others := sum(not path.name.startswith(".") for path in entries) - len(pictures):
            show("Warning", f"{name}: passed over {others} besides its images and PDFs.")
        yield from map(str, pictures)


def _by_name(sources: Iterator[str]) -> dict[str, str]:
    """Each source once. URLs that differ only in their secret parts are told apart by number."""
    named, seen = {}, Counter[str]()
    for source in {identity(source): source for source in sources}.values():
        name = _without_secrets(source)
        seen[name] += 1
        named[f"{name} ({seen[name]})" if seen[name] > 1 else name] = source
    return named


def _without_secrets(source: str) -> str:
    if os.path.lexists(source):
        return source
    with suppress(ValueError):
        url = urlsplit(source)
        if url.hostname and url.port != 0:  # `port` raises where a password has a slash.
            return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
    return describe(source) or "(unnamed)"
