"""Where rows come from: a file, a folder of files, or memory."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.tables import Row, read_table, row_of, some_of

_IN_MEMORY = Path("the data")
"""Names rows from memory in messages. Their images are found from the working directory."""


@dataclass(frozen=True)
class Source:
    path: Path
    encoding: str | None = None
    records: Iterable[object] | None = None
    files: tuple[Path, ...] = ()
    """The folder's tables, where they need not be looked for."""

    @classmethod
    def of(cls, data: Any, encoding: str | None = None) -> "Source":
        """From a path, a DataFrame, or dicts such as a list or a `datasets.Dataset` gives."""
        if isinstance(data, str | os.PathLike):
            path = Path(data).expanduser()
            if not path.exists():
                raise VicInputError(
                    f"{path} does not exist. Give --data a questions file or its folder."
                )
            try:
                "".encode(encoding or "utf-8")
            except LookupError:
                raise VicInputError(
                    f"There is no encoding {encoding!r}. Give --encoding one such as cp1252."
                ) from None
            return cls(path, encoding)
        if hasattr(data, "iloc"):
            data = (data.reset_index() if data.index.name else data).to_dict("records")
        if isinstance(data, Mapping | bytes) or not (
            isinstance(data, Iterable) or hasattr(data, "__getitem__")
        ):
            raise VicInputError(
                f"Cannot read rows from a {type(data).__name__}. Give a path, a list of dicts, "
                "a DataFrame or one split of a datasets.Dataset."
            )
        return cls(_IN_MEMORY, records=data)

    def rows(self, *patterns: str, keys: Collection[str] = ("question",)) -> Iterator[Row]:
        """In a folder, the rows of the first pattern that has files. A header has one of `keys`."""
        if self.records is not None:
            for number, record in enumerate(self.records, 1):
                yield row_of(self.path, number, record)
            return
        for file in self.files or self._find(patterns):
            yield from read_table(file, keys, self.encoding)

    def _find(self, patterns: Collection[str]) -> list[Path]:
        if not self.path.is_dir():
            return [self.path]
        for pattern in patterns:
            # Office and macOS leave lock and metadata files beside the real ones.
            files = sorted(f for f in self.path.glob(pattern) if not f.name.startswith((".", "~$")))
            if len(files) > 1 and not pattern.endswith(".parquet"):
                names = some_of([file.name for file in files])
                raise VicInputError(
                    f"{self.path} holds several tables ({names}). Name one with --data."
                )
            if files:
                return files
        raise VicInputError(
            f"{self.path} holds no questions file (looked for "
            f"{', '.join(dict.fromkeys(patterns))}). Name the file with --data."
        )


def exports(split: str = "") -> tuple[str, ...]:
    """Patterns for the shards of a Hugging Face split, and for a VLMEvalKit file."""
    return (f"{split}*.parquet", f"data/{split}*.parquet", "*.tsv", "*.parquet")
