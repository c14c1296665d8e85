"""Opening a file to write to, with errors that name the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from vic_graph.errors import VicInputError


@contextmanager
def writing(path: Path, *suffixes: str, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Only a name with one of `suffixes` is taken, so that a slip cannot replace a run's files."""
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise VicInputError(f"Cannot write to {path}: name a file that ends in {suffixes[0]}.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
            yield file
    except OSError as error:
        raise VicInputError(f"Cannot write to {path}: {error.strerror}.") from error
