"""`vic ask --each`: one question about many files, and a JSON line for each."""

import json
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from vic_graph.cli.progress import show
from vic_graph.errors import VicError, VicInputError
from vic_graph.graph import VicGraph
from vic_graph.redaction import redacted, secrets_of

PICTURE = re.compile(r"[^.].*\.(avif|bmp|gif|hei[cf]|jfif|jpe?g|pdf|png|tiff?|webp)", re.I)
_BAR_WIDTH = 30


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
    question = inputs.get("question")
    files = {_identity(file): file for file in _files(inputs["images"])}
    done = _resume(out.expanduser(), files, question, fields) if out else {}
    if stale := sum(done[file] != setup for file in files.keys() & done):
        show("Warning", f"{stale} in {out} came from another model, schema or setting, and stay.")
    todo = [file for identity, file in files.items() if identity not in done]
    runs: list[Any] = [{**inputs, "images": [file]} for file in todo]

    failed = unsure = 0
    destination = out.expanduser().open("a") if out else nullcontext(sys.stdout)
    with destination as lines, _stopping_at_once():
        _draw_bar(0, len(todo))
        results = graph.batch_as_completed(
            runs, {"max_concurrency": concurrency}, return_exceptions=True
        )
        for count, (index, result) in enumerate(results, 1):
            _clear_bar()
            line = {"file": todo[index], **_outcome(result, question=question, setup=setup)}
            print(json.dumps(line), file=lines, flush=True)
            if "error" in line:
                failed += 1
                show("Failed", f"{line['file']}: {line['error']}")
            else:
                unsure += bool(line["trace"]["unsure"])
            _draw_bar(count, len(todo))
    _clear_bar()
    counts = {"unsure": unsure, "failed": failed, "done before": len(files) - len(todo)}
    notes = "".join(f", {count} {name}" for name, count in counts.items() if count)
    show("Files", f"{len(todo) - failed} answered{notes}")
    return int(failed > 0)


@contextmanager
def _stopping_at_once() -> Iterator[None]:
    """On Ctrl-C, a batch would otherwise pay for the runs in flight, and then drop them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*_: object) -> None:
        _clear_bar()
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


def _identity(file: str) -> str:
    return file if re.match(r"\w+://|data:", file) else os.path.realpath(file)


def _resume(
    out: Path, files: Mapping[str, str], question: str | None, fields: Sequence[str]
) -> dict[str, str | None]:
    """The setup of each file that has its answer. Lines to be tried again are removed."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.touch()
        written = out.read_bytes().splitlines(keepends=True)
    except OSError as error:
        raise VicInputError(f"Cannot write to {out}: {error.strerror}.") from error
    kept = []
    done: dict[str, str | None] = {}
    for number, text in enumerate(written, 1):
        try:
            line = json.loads(text)
            file, trace = _identity(line["file"]), None if "error" in line else line["trace"]
            is_ours = not trace or (trace["question"], [*trace["fields"]]) == (question, fields)
        except (ValueError, LookupError, TypeError):
            was_cut = not text.endswith(b"\n") and b'{"file": '.startswith(text[:9])
            if was_cut or not text.strip():
                continue
            is_ours = False
        if not is_ours:
            raise VicInputError(
                f"Line {number} of {out} is no answer to this question and schema. "
                "Name another file with --out."
            )
        done |= {file: trace.get("setup")} if trace else {}
        kept += [text.rstrip() + b"\n"] if trace or file not in files else []
    if kept != written:
        (new := out.with_name(f"{out.name}.new")).write_bytes(b"".join(kept))
        new.replace(out)
    return done


def _outcome(result: Any, **asked: str | None) -> dict[str, Any]:
    if isinstance(result, Exception):
        kind = "" if isinstance(result, VicError) else f"{type(result).__name__}: "
        return {"error": redacted(f"{kind}{result}", secrets_of([]))}
    answered = {key: result[key] for key in ("answer", "structured_response") if key in result}
    return answered | {"trace": asked | result["trace"]}


def _draw_bar(done: int, total: int) -> None:
    if sys.stderr.isatty() and total:
        filled = "#" * (_BAR_WIDTH * done // total)
        print(f"[{filled:<{_BAR_WIDTH}}] {done}/{total}", end="\r", file=sys.stderr, flush=True)


def _clear_bar() -> None:
    if sys.stderr.isatty():
        print("\x1b[K", end="", file=sys.stderr, flush=True)
