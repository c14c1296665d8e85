"""Which lines of the pages shown could not be overruled by a page that was left out.

Whether a question asks for the highest of many figures cannot be told from its words. But then
the label of any one of them, such as "Fee", is on other pages too.
"""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from vic_graph.evidence.lines import Line, text_of
from vic_graph.evidence.relevance import words

_LONG_WORD = 4


def unrivalled_lines(
    shown: Mapping[int, Sequence[Sequence[Line]]],
    left_out: Sequence[str],
    sought: Sequence[str],
    context: str,
) -> Iterator[str]:
    """Each line whose label is in no line that was left out, as "37: Monthly rent 912.50".

    A row's label is the words sought that it has, or else that the row above has. Where "invoice
    4711" is sought, a page with only another invoice is no rival.
    """
    asked = words(" ".join([*sought, context]))
    named = [(noun, n) for noun, n in pairwise(asked) if _is_long(noun) and n.isdigit()]
    pages = [
        {frozenset(words(line)).intersection(asked) for line in text.splitlines()}
        for text in left_out
    ]
    for number, rows in shown.items():
        in_rows = [set(words(text_of(row))) for row in rows]
        own = [(noun, n) for noun, n in named if _holds(in_rows, n)]
        alike = (p for p in pages if not any(_holds(p, a) and not _holds(p, n) for a, n in own))
        rivals = {line for page in alike for line in page}
        for wanted in ({*filter(str.isalpha, words(text))} for text in sought):
            for row, (above, beside) in zip(rows, pairwise([set(), *in_rows]), strict=True):
                if _is_unrivalled(wanted & beside or wanted & above, rivals):
                    yield from (f"{number}: {line['text']}" for line in row)


def _is_unrivalled(label: set[str], rivals: Iterable[frozenset[str]]) -> bool:
    # Short words may be there by chance, so a label with no other is rivalled by any of them.
    needed = set(filter(_is_long, label))
    return bool(label) and not any(needed <= line if needed else label & line for line in rivals)


def _holds(lines: Iterable[Container[str]], word: str) -> bool:
    return any(word in line for line in lines)


def _is_long(word: str) -> bool:
    return len(word) >= _LONG_WORD or word >= "\u3040"  # A Chinese character is a word.
