"""One question's outcome, which draws itself in a notebook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, Self

from vic_graph.images import ImageBlock, is_image_block, thumbnail
from vic_graph.parsing.conversation import text_of
from vic_graph.trace import Call, Route

# Inline and colourless, to suit light and dark themes. The classes keep MathJax off "$5 to $6".
_CARD = (
    '<div class="tex2jax_ignore mathjax_ignore" style="display:flex;flex-wrap:wrap;gap:16px;'
    'max-width:900px;padding:14px;border:1px solid #8886;border-radius:8px;font-family:sans-serif">'
)
_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere;text-align:left;vertical-align:top"
_CELL = f"{_TEXT};padding:4px 12px 4px 0;border-top:1px solid #8884"


@dataclass(frozen=True, kw_only=True)
class VicResult:
    """The answer to a question, with the fields of its trace."""

    question: str
    images: list[ImageBlock] = field(repr=False)
    """As the model saw them."""
    answer: str
    route: Route
    steps: list[str]
    answer_format: str
    rationales: list[str]
    candidates: dict[str, str] = field(default_factory=dict)
    calls: list[Call] = field(repr=False)
    reused: list[Call] = field(repr=False)
    warnings: list[str]

    def __str__(self) -> str:
        return self.answer

    def _repr_html_(self) -> str:
        pictures = "".join(
            f'<img alt="Image {number}" style="display:block;max-width:220px;margin-bottom:6px" '
            f'src="data:{small["mime_type"]};base64,{small["base64"]}">'
            for number, small in enumerate((thumbnail(image, 440) for image in self.images), 1)
        )
        rows = "".join(
            f'<tr style="background:none"><td style="{_CELL};opacity:.75">{escape(label)}</td>'
            f'<td style="{_CELL}">{escape(text)}</td></tr>'
            for label, text in self._rows()
        )
        notes = [f"{self.route}: {cost(self.calls)}", *(f"⚠ {text}" for text in self.warnings)]
        return (
            f'{_CARD}<div>{pictures}</div><div style="flex:1;min-width:260px">'
            f"{_paragraph(self.question, 'font-weight:600')}"
            f'<table style="width:100%;margin:0;border-collapse:collapse">{rows}</table>'
            f"{_paragraph(self.answer, 'font-size:1.2em;border-left:3px solid #4a8;padding:0 8px')}"
            f"{''.join(_paragraph(note, 'font-size:.85em;opacity:.75') for note in notes)}"
            "</div></div>"
        )

    def _rows(self) -> list[tuple[str, str]]:
        steps = [f"{number}. {step}" for number, step in enumerate(self.steps, 1)]
        if len(steps) == len(self.rationales):
            rows = list(zip(steps, self.rationales, strict=True))
        else:
            rows = [("\n".join(steps), "\n".join(self.rationales))]
        return rows + [(f"{path} says", answer) for path, answer in self.candidates.items()]

    @classmethod
    def _from_output(cls, output: Mapping[str, Any]) -> Self:
        turn = output["messages"][-2]
        images = [block for block in turn.content if is_image_block(block)]
        return cls(
            question=text_of(turn), images=images, answer=output["answer"], **output["trace"]
        )


def cost(calls: Sequence[Call]) -> str:
    """Such as "3 calls, 412 tokens in, 57 out, 2.1 s"."""
    parts = [f"{len(calls)} call{'' if len(calls) == 1 else 's'}"]
    if all(call["input_tokens"] is not None for call in calls):
        parts.append(f"{sum(call['input_tokens'] or 0 for call in calls):,} tokens in")
        parts.append(f"{sum(call['output_tokens'] or 0 for call in calls):,} out")
    return ", ".join([*parts, f"{sum(call['seconds'] for call in calls):.1f} s"])


def _paragraph(text: str, style: str) -> str:
    return f'<div style="{_TEXT};margin:8px 0;{style}">{escape(text)}</div>'
