"""What every benchmark is turned into, and what grading makes of a reply."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["yes_no", "choice", "integer", "float", "list", "text"]


@dataclass(frozen=True, slots=True)
class Expected:
    """The kind of answer that a question takes. All that a reply's reader may know."""

    kind: Kind
    choices: tuple[str, ...] = ()
    precision: int | None = None


@dataclass(frozen=True, slots=True)
class Picture:
    """An image that is read only when needed, so that a large data set stays on disk."""

    key: str
    """The same for questions that share the image, and on every machine."""
    read: Callable[[], bytes] = field(compare=False)


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    prompt: str
    """What the model is asked: the question, its options and the form of the answer."""
    expected: Expected
    answer: str
    """The gold answer, spelled as the reader spells a reading ("yes", "B", "1200")."""
    group: str
    """Questions that share an image, a pair or a figure set: sampled and resampled whole."""
    categories: tuple[str, ...] = ()
    facts: Mapping[str, str] = field(default_factory=dict)
    """What the benchmark's own metrics need, such as a figure's id."""
    picture: Picture | None = None


@dataclass(frozen=True, slots=True)
class Graded:
    question: Question
    extracted: str | None
    """None where the reply holds no answer."""
    correct: bool
