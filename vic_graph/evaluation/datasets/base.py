"""What a benchmark has to say about itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from vic_graph.evaluation.datasets.source import Source
from vic_graph.evaluation.datasets.tables import Row
from vic_graph.evaluation.questions import Graded, Question


@dataclass(frozen=True)
class HubFiles:
    """Where a Hugging Face data set keeps the split that is evaluated, as glob patterns."""

    repo: str
    questions: str
    images: tuple[str, ...] = ()
    """Those that lie beside the questions, and that scoring does without."""
    text_only: tuple[str, ...] = ()
    """The questions with no image, which only scoring takes."""


@dataclass(frozen=True)
class Benchmark:
    name: str
    headline: str
    """The key of the metric that leads."""
    metrics: Callable[[Sequence[Graded]], dict[str, float]]
    """Always the same keys. A share of nothing is 0."""
    rows: Callable[[Source], Iterator[Row]]
    """The rows, in any of the benchmark's layouts."""
    question: Callable[[Row], Question]
    """An empty `group` stands for the row's image."""
    image: Callable[[Row], str | list[object] | None]
    """The path of an image that the row does not hold itself, or the cells of all its images.

    None: the row is text only.
    """
    title: str = ""
    """Its name in print."""
    hub: HubFiles | None = None
    image_folders: tuple[str, ...] = ()
    """Where the download keeps its images, beside the questions file."""
    decodes_images: bool = False
    """Check each image to its last pixel, and not only its header."""
    details: Callable[[Sequence[Graded]], dict[str, dict[str, float]]] = lambda graded: {}
    """Breakdowns of the benchmark's own, for `--json`."""
    finish: Callable[[list[Question]], list[Question]] = lambda questions: questions
    """Settles what only the whole data set shows."""
