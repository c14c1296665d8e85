"""The `--out` file of `vic ask --each`: what it has answered, and adding to it."""

import json
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from vic_graph.errors import VicInputError

Line = dict[str, Any]


@dataclass
class AnswerFile:
    """Where new lines go, and the lines that were there at the start."""

    stream: IO[str]
    written_at: float = 0
    by_file: dict[str, Line] = field(default_factory=dict)
    """The last answer for each `identity`."""
    by_content: dict[str, Line] = field(default_factory=dict)
    failed: set[str] = field(default_factory=set)

    def answer_to(self, file: str, sha256: str) -> Line | None:
        """The file's own last line if that still holds, or else any line on the same content."""
        line = self.by_file.get(identity(file))
        if line and "sha256" not in line:  # Release 0.2 wrote none, so the file's date must do.
            with suppress(OSError):
                if Path(file).stat().st_mtime <= self.written_at:
                    return line
        return line if line and line.get("sha256") == sha256 else self.by_content.get(sha256)

    def add(self, line: Line) -> None:
        if line != self.by_file.get(identity(line["file"])):
            print(json.dumps(line), file=self.stream, flush=True)


def identity(file: str) -> str:
    """The same for every spelling of a path."""
    return file if "://" in file else os.path.realpath(file)


@contextmanager
def open_answers(
    out: Path, files: Collection[str], question: str | None, fields: Sequence[str]
) -> Iterator[AnswerFile]:
    """Lock and read the file. It loses a line that was cut short, and the errors of `files`."""
    with ExitStack() as stack:
        try:
            path = Path(os.path.realpath(out.expanduser()))
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(path.with_name(f".{path.name}.lock"), blocking=False))
            answers = AnswerFile(stack.enter_context(path.open("a")), path.stat().st_mtime)
            written = path.read_bytes().splitlines(keepends=True)
        except Timeout:
            raise VicInputError(
                f"{out} is in use by another process. Wait for it, or choose another --out."
            ) from None
        except OSError as error:
            raise VicInputError(f"Cannot write to {out}: {error.strerror}.") from error

        kept, asked = [], set(map(identity, files))
        for text, line in _lines(out, written, question, fields):
            file = identity(line["file"])
            if "error" not in line:
                answers.by_file[file] = answers.by_content[line.get("sha256", "")] = line
            elif file in asked:
                answers.failed.add(file)
                continue
            kept.append(text.rstrip() + b"\n")
        if kept != written:
            with path.open("r+b") as same_file:  # In place, which keeps its mode, owner and links.
                same_file.write(b"".join(kept))
                same_file.truncate()
        yield answers


def _lines(
    out: Path, written: Sequence[bytes], question: str | None, fields: Sequence[str]
) -> Iterator[tuple[bytes, Line]]:
    """Each whole line, as it stands and as it reads. A file of anything else is refused."""
    for number, text in enumerate(written, 1):
        try:
            line = json.loads(text)
            is_ours = isinstance(line["file"], str) and (
                "error" in line
                or (line["trace"]["question"], [*line["trace"]["fields"]]) == (question, fields)
            )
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
        yield text, line
