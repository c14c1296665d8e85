"""What a benchmark has to say about itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.tables import Row, read_table, some_of
from vic_graph.evaluation.questions import Graded, Question


@dataclass(frozen=True)
class Benchmark:
    name: str
    headline: str
    """The key of the metric that leads."""
    metrics: Callable[[Sequence[Graded]], dict[str, float]]
    """Always the same keys. A share of nothing is 0."""
    rows: Callable[[Path], Iterator[Row]]
    """The rows of a file or a folder, in any of the benchmark's layouts."""
    question: Callable[[Row], Question | None]
    """None leaves the row out. An empty `group` stands for the row's image."""
    image: Callable[[Row], str | None]
    """The path of an image that the row does not hold itself. None: the row is text only."""
    image_folders: tuple[str, ...] = ()
    """Where the download keeps its images, beside the questions file."""
    decodes_images: bool = False
    """Check each image to its last pixel, and not only its header."""
    details: Callable[[Sequence[Graded]], dict[str, dict[str, float]]] = lambda graded: {}
    """Breakdowns of the benchmark's own, for `--json`."""


def rows_in(data: Path, *patterns: str) -> Iterator[Row]:
    for file in files_in(data, *patterns):
        yield from read_table(file)


def files_in(data: Path, *patterns: str) -> list[Path]:
    """`data` itself, or in a folder the files of the first pattern that has any."""
    if not data.is_dir():
        return [data]
    for pattern in patterns:
        # Office and macOS leave lock and metadata files beside the real ones.
        files = sorted(f for f in data.glob(pattern) if not f.name.startswith((".", "~$")))
        if len(files) > 1 and not pattern.endswith(".parquet"):
            names = some_of([file.name for file in files])
            raise VicInputError(f"{data} holds several tables ({names}). Name one with --data.")
        if files:
            return files
    raise VicInputError(
        f"{data} holds no questions file (looked for {', '.join(dict.fromkeys(patterns))}). "
        "Name the file with --data."
    )


def exports(split: str = "") -> tuple[str, ...]:
    """Patterns for the shards of a Hugging Face split, and for a VLMEvalKit file."""
    return (f"{split}*.parquet", f"data/{split}*.parquet", "*.tsv", "*.parquet")
