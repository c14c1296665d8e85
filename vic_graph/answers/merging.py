"""Setting one reading of an answer against another: a repair, or a deeper look."""

from collections.abc import Collection

from vic_graph.answers.answer import Answer
from vic_graph.answers.comparing import same_value
from vic_graph.answers.denials import cannot_tell, is_placeholder, says_absent
from vic_graph.answers.spans import answer_span

_CONTRADICTED = 0.5
# A guess that was overruled lowers the rank of an answer, but cannot make it unsure by itself.
_OVERRULED_WEIGHT = 0.01


def stated(text: str, *, reasoned: bool = False) -> str:
    """The part of a text answer that is compared."""
    start, end = answer_span(text, reasoned=reasoned)
    return text[start:end]


def mark_repairs(first: Answer, repaired: Answer) -> Answer:
    """A model that is told to make an object fit will invent what it takes."""
    before = dict(first.walk())

    def marked(path: str | None, part: Answer) -> Answer:
        is_kept = part.fields or matches(part, before.get(path))
        return part if is_kept else part.doubted({"repaired": 0})

    return repaired.map(marked)


def merge(earlier: Answer, later: Answer, sure_above: float, asked: Collection[str] = ()) -> Answer:
    """Lay a deeper look over a glance. Of an object, it replaces only the fields that were asked.

    It never erases a value, and where it contradicts one that was sure, the result is unsure.
    """
    if not earlier.fields:
        is_same = same_value(stated(earlier.value), stated(later.value))
        if not is_same and _is_printed_and_surer(earlier, later):
            return earlier
        if _gives_no_value(stated(later.value)) and not _gives_no_value(stated(earlier.value)):
            return _contradicted(later)
        return later if is_same else _overruling(earlier, later, sure_above)
    asked, fields = set(asked), {}
    for path, field in earlier.fields.items():
        again = later.fields[path]
        if path in asked:
            fields[path] = _merged(field, again, sure_above)
        elif not _is_blank(again) and not same_value(field.value, again.value):
            fields[path] = _contradicted(field)
    return earlier.with_parts(fields)


def _merged(earlier: Answer, later: Answer, sure_above: float) -> Answer:
    if _is_blank(later) and not _is_blank(earlier):
        was_refused = {"rule_failed", "not_printed"}.intersection(earlier.doubts_at(0))
        return (later if was_refused else earlier).doubted({"looks_disagree": 0})
    if _is_printed_and_surer(earlier, later) and not matches(later, earlier):
        return earlier if earlier.doubts_at(sure_above) else _contradicted(earlier)
    if len(later.items) < len(earlier.items) or not earlier.fields.keys() <= later.fields.keys():
        return _contradicted(later)
    if earlier.is_leaf or len(later.items) > len(earlier.items):
        if not matches(later, earlier):
            return _overruling(earlier, later, sure_above)
        return later if earlier.doubts_at(sure_above) else earlier
    fields = {p: _merged(field, later.fields[p], sure_above) for p, field in earlier.fields.items()}
    items = [_merged(*pair, sure_above) for pair in zip(earlier.items, later.items, strict=True)]
    return later.with_parts(fields, items)


def _overruling(earlier: Answer, later: Answer, sure_above: float) -> Answer:
    if not earlier.doubts_at(sure_above):
        return _contradicted(later)
    allowed = round(1 - _OVERRULED_WEIGHT * (earlier.confidence or 0), 4)
    return later.doubted({"looks_disagree": max(allowed, sure_above)})


def matches(part: Answer, other: Answer | None) -> bool:
    """A list matches by its length, as each of its items is judged by itself."""
    if other is None:
        return False
    if part.items:
        return len(part.items) == len(other.items)
    return same_value(part.value, other.value)


def _contradicted(part: Answer) -> Answer:
    return part.doubted({"looks_disagree": _CONTRADICTED})


def _is_printed_and_surer(earlier: Answer, later: Answer) -> bool:
    return bool(earlier.sources) and (later.confidence or 0) < (earlier.confidence or 0)


def _is_blank(part: Answer) -> bool:
    value = part.value
    return value in (None, "", [], {}) or (isinstance(value, str) and _gives_no_value(value))


def _gives_no_value(text: str) -> bool:
    return is_placeholder(text) or says_absent(text) or cannot_tell(text)
