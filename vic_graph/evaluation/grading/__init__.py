"""Rules that read the answer out of a reply. They never see the gold answer.

They look, in order, for a JSON object's answer field; a correction ("Wait, no, it's C"); the last
"Final answer:", `\\boxed{}` or `<answer>`; the last "the answer is" or the like; and a verdict,
option or number that is not announced. They know English and a little Chinese, skip reasoning
blocks, and read a long reply's first and last 10,000 characters.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase as LETTERS

from vic_graph.evaluation.grading import corrections, passages, rivals, spelling
from vic_graph.evaluation.grading.choices import opening_choice, read_choice, without_echo
from vic_graph.evaluation.grading.dates import read_date
from vic_graph.evaluation.grading.free_text import anls, read_name, read_text, same_text
from vic_graph.evaluation.grading.numbers import Mention, read_list, spelled, without_given_scale
from vic_graph.evaluation.grading.stated_number import opening_number, read_number
from vic_graph.evaluation.grading.structure import answer_in_json
from vic_graph.evaluation.grading.yes_no import first_verdict, read_yes_no
from vic_graph.evaluation.questions import Expected
from vic_graph.text.currencies import CURRENCY
from vic_graph.text.declining import declines
from vic_graph.text.numbers import read_amount

__all__ = ["ABSENT", "read_answer", "same_answer"]

ABSENT = "<ABSENT>"
"""The answer to a question about something that is not there."""

_NUMERIC = ("integer", "float", "amount")
_CURRENCY_CODE = re.compile(rf"(?i)(?=[a-z]){CURRENCY}\.?(?=\d)")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d\b(?![.,]\d))")


def read_answer(reply: str, expected: Expected, question: str = "") -> str | None:
    """The answer that a reply gives, spelled one way ("yes", "B", "1200"), or None.

    The question helps to tell the number that was asked for from others.
    """
    reply = spelling.visible(reply)
    if (answer := answer_in_json(reply, question)) is not None:
        reply = answer
    text = spelling.plain(reply)
    if expected.choices:
        expected = replace(expected, choices=tuple(map(spelling.plain, expected.choices)))
        text = without_echo(text, expected.choices)
    if expected.kind in _NUMERIC:
        text = without_given_scale(_CURRENCY_CODE.sub("", text), question)
    text = passages.without_confidence(text)
    return _Reader(expected, question, spelling.bold(reply)).read(text)


def same_answer(reading: str, gold: str, expected: Expected) -> bool:
    match expected.kind:
        case "choice":  # Two options can have the same text.
            return expected.choices[LETTERS.index(reading)] == expected.choices[LETTERS.index(gold)]
        case "text":
            return same_text(reading, gold)
        case "name":
            return anls(reading, gold) > 0
        case "date":
            return reading == read_date(gold, expected.month_first)
        case _:
            return reading == gold


@dataclass(frozen=True)
class _Reader:
    expected: Expected
    question: str
    bold: Sequence[str]

    def read(self, text: str) -> str | None:
        """A later correction outranks all that came before it."""
        if not (correction := corrections.last_correction(text)):
            reading = self._uncorrected(text)
            if self.expected.kind in ("text", "name"):
                return reading
            is_disputed = self._announced(rivals.afterthought(text)) not in (None, reading)
            return None if is_disputed else reading
        reader = replace(self, bold=())
        earlier = reader._uncorrected(correction.before)
        later = reader._uncorrected(correction.after)
        if earlier is None:
            return (later if correction.retracts else None) or self._uncorrected(text)
        if later is None and correction.says_no and self.expected.kind == "yes_no":
            return "no" if earlier == "yes" else None
        if later and (later == earlier or corrections.commits(correction.after)):
            return later
        if not correction.retracts or corrections.confirms(correction.after):
            return earlier
        # A number in a second look may be a detail, where a verdict or an option is not.
        return None if self.expected.kind in _NUMERIC else later

    def _uncorrected(self, text: str) -> str | None:
        if finals := passages.after_final_answer(text):
            # What comes before a final answer is working, and its answers are to other questions.
            reading = self._announced(finals) or self._unannounced(finals[0])
            if reading or declines(finals[0]):
                return reading
            return self._announced(passages.after_answer(text.partition("\n")[0]))
        for part in dict.fromkeys([passages.own_turn(text), text]):
            own = rivals.without_reported_answers(part)
            if reading := self._announced(passages.after_answer(own)):
                is_disputed = self._announced(rivals.disputing(own)) not in (None, reading)
                return self._announced(rivals.last_word(own)) or (None if is_disputed else reading)
            if reading := self._unannounced(own, self.bold):
                return reading
        return None

    def _announced(self, candidates: list[str]) -> str | None:
        for passage in candidates:
            line = passage.partition("\n")[0]
            match self.expected.kind:
                case "yes_no":
                    reading = first_verdict(line)
                case "choice":
                    reading = opening_choice(line, self.expected.choices)
                case "integer" | "float":
                    reading = self._spelled(opening_number(line, self.question))
                case "amount":
                    reading = _amount(line) or self._spelled(opening_number(line, self.question))
                case "list":
                    reading = read_list("".join(line.partition("]")[:2]))
                case _:
                    reading = self._unannounced(line)
            if reading or declines(line):
                return reading
        return None

    def _unannounced(self, text: str, bold: Sequence[str] = ()) -> str | None:
        match self.expected.kind:
            case "yes_no":
                return read_yes_no(text, bold)
            case "choice":
                return read_choice(text, self.expected.choices, bold)
            case "integer" | "float":
                return self._spelled(read_number(text, bold, self.question))
            case "amount":
                pointed = _DECIMAL_COMMA.sub(".", text)
                return _amount(text) or self._spelled(read_number(pointed, bold, self.question))
            case "date":
                month_first = self.expected.month_first
                return read_date(text, month_first) or read_date(" and ".join(bold), month_first)
            case "name":
                return read_name(text, bold, self.question)
            case "list":
                return read_list(text)
            case _:
                return read_text(text, bold)

    def _spelled(self, number: Mention | None) -> str | None:
        return number.spelled(self.expected.precision, self.expected.unit) if number else None


def _amount(text: str) -> str | None:
    """Money has spellings of its own, such as 1.200,50 and (5.00)."""
    if declines(text) or not re.search(r"\d", text):
        return None
    return None if (amount := read_amount(text)) is None else spelled(amount)
