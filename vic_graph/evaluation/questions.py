"""What every benchmark is turned into, what grading makes of a reply, and both as JSON."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypedDict

RULES_VERSION = 3
"""Raise it when a reply or a gold answer is read differently: stored replies are then regraded."""

Kind = Literal[
    "yes_no", "choice", "integer", "float", "list", "text", "amount", "date", "name", "object"
]


@dataclass(frozen=True, slots=True)
class Expected:
    """The kind of answer that a question takes. All that a reply's reader may know."""

    kind: Kind
    choices: tuple[str, ...] = ()
    precision: int | None = None
    fields: tuple[tuple[str, Kind], ...] = ()
    """An object's dotted paths, each with the kind that grades it."""
    unit: str = ""
    """A number given in another unit is wrong."""
    month_first: bool = False
    """03/04/18 is in March."""


@dataclass(frozen=True, slots=True)
class Picture:
    """An image or a PDF that is read only when needed, so that a large data set stays on disk."""

    key: str
    """The same for questions that share the image, and on every machine."""
    read: Callable[[], bytes | str] = field(compare=False)
    """The file's bytes, or its URL."""


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    prompt: str
    """What the model is asked: the question, its options and the form of the answer.

    Empty where a schema is the whole question.
    """
    expected: Expected
    answer: str
    """The gold answer, spelled as the reader spells a reading ("yes", "B", "1200")."""
    group: str
    """Questions that share an image, a pair or a figure set: sampled and resampled whole."""
    categories: tuple[str, ...] = ()
    facts: Mapping[str, str] = field(default_factory=dict)
    """What the benchmark's own metrics need, such as a figure's id."""
    pictures: tuple[Picture, ...] = ()
    other_answers: tuple[str, ...] = ()
    text: str = ""
    """The question alone, for display."""
    chain: tuple[str, ...] = ()
    """The row's own plan."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """The row's other columns, as JSON values."""

    @property
    def answers(self) -> tuple[str, ...]:
        """Every accepted answer."""
        return (self.answer, *self.other_answers)

    @property
    def picture(self) -> Picture | None:
        """The first of `pictures`."""
        return self.pictures[0] if self.pictures else None


@dataclass(frozen=True, slots=True)
class Graded:
    question: Question
    extracted: str | None
    """None where the reply holds no answer."""
    correct: bool
    fields: Mapping[str, bool] = field(default_factory=dict)
    """The verdict on each field of an object."""
    score: float | None = None
    """From 0 to 1, where there is partial credit: a name's ANLS, or what a scorer gave."""


class Verdict(TypedDict):
    """What a run folder keeps of a `Graded`."""

    extracted: str | None
    correct: bool
    fields: NotRequired[dict[str, bool]]
    score: NotRequired[float]


Scorer = Callable[[Question, str], bool | float]
"""Grades a reply in place of the rules: right or wrong, or a score that is right from 0.5."""


def verdict_to_json(graded: Graded) -> Verdict:
    verdict = Verdict(extracted=graded.extracted, correct=graded.correct)
    if graded.fields:
        verdict["fields"] = dict(graded.fields)
    if graded.score is not None:
        verdict["score"] = graded.score
    return verdict


def graded_from_json(question: Question, row: Mapping[str, Any]) -> Graded:
    return Graded(
        question, row["extracted"], row["correct"], row.get("fields", {}), row.get("score")
    )


def question_to_json(question: Question) -> dict[str, Any]:
    """All but the pictures."""
    expected = question.expected
    optional = {
        "other_answers": list(question.other_answers),
        "text": question.text,
        "chain": list(question.chain),
        "extra": dict(question.extra),
    }
    return {
        "id": question.id,
        "prompt": question.prompt,
        "expected": {
            "kind": expected.kind,
            "choices": list(expected.choices),
            "precision": expected.precision,
            **({"fields": dict(expected.fields)} if expected.fields else {}),
            **({"unit": expected.unit} if expected.unit else {}),
            **({"month_first": True} if expected.month_first else {}),
        },
        "answer": question.answer,
        "group": question.group,
        "categories": list(question.categories),
        "facts": dict(question.facts),
        **{name: value for name, value in optional.items() if value},
    }


def question_from_json(record: Mapping[str, Any]) -> Question:
    expected = record["expected"]
    return Question(
        id=record["id"],
        prompt=record["prompt"],
        expected=Expected(
            expected["kind"],
            tuple(expected["choices"]),
            expected["precision"],
            tuple(expected.get("fields", {}).items()),
            expected.get("unit", ""),
            expected.get("month_first", False),
        ),
        answer=record["answer"],
        group=record["group"],
        categories=tuple(record["categories"]),
        facts=record["facts"],
        other_answers=tuple(record.get("other_answers", ())),
        text=record.get("text") or bare_question(record["prompt"]),
        chain=tuple(record.get("chain", ())),
        extra=record.get("extra", {}),
    )


def bare_question(prompt: str) -> str:
    """The question in a prompt of ours or of MathVista's, without hint, options and request."""
    if prompt.startswith("Hint:"):
        return prompt.partition("Question: ")[2].partition("\nChoices:")[0].strip() or prompt
    question, _, request = prompt.rpartition("\n")
    if request == "Answer with the option's letter.":
        return question.rpartition("\nA. ")[0] or question
    return question if question and request.startswith("Answer ") else prompt
