"""Setting one reading of an answer against another: a repair, or a deeper look."""

from collections.abc import Collection, Iterator

from vic_graph.answers.answer import Answer
from vic_graph.answers.comparing import same_value
from vic_graph.text.declining import cannot_tell, is_placeholder, says_absent

_CONTRADICTED = 0.5
# A guess that was overruled lowers the rank of an answer, but cannot make it unsure by itself.
_OVERRULED_WEIGHT = 0.01


def mark_repairs(first: Answer, repaired: Answer, *, was_too_long: bool) -> Answer:
    """A model that is told to make an object fit will invent, or leave out, what it takes."""
    before = dict(first.walk())

    def marked(path: str | None, part: Answer) -> Answer:
        if part.fields:
            return part
        if not matches(part, before.get(path)):
            return part.doubted({"repaired": 0})
        # Closing a list's brackets does not complete it, nor does dropping a second object.
        was_cut = "cut_off" in before[path].doubts_at(0) and (part.items or not was_too_long)
        return part.doubted({"cut_off": 0}) if was_cut else part

    return repaired.map(marked)


def merge(earlier: Answer, later: Answer, sure_above: float, asked: Collection[str] = ()) -> Answer:
    """Lay a deeper look over a glance. Of an object, it replaces only the fields that were asked.

    It never erases a value, and where it contradicts one that was sure, the result is unsure. But
    a printed value that was not asked for again keeps its rating: the views were not of it.
    """
    if not earlier.fields:
        is_same = same_value(earlier.value, later.value)
        if not is_same and _is_printed_and_surer(earlier, later):
            return earlier
        if _gives_no_value(later.value) and not _gives_no_value(earlier.value):
            return _contradicted(later)
        return later if is_same else _overruling(earlier, later, sure_above)
    asked, fields = set(asked), {}
    for path, field in earlier.fields.items():
        again = later.fields[path]
        if path in asked:
            fields[path] = _merged(field, again, sure_above)
        elif not (field.is_printed or _is_blank(again)) and not same_value(
            field.value, again.value
        ):
            fields[path] = _contradicted(field)
    return earlier.with_parts(fields)


def _merged(earlier: Answer, later: Answer, sure_above: float) -> Answer:
    if _is_blank(later) and not _is_blank(earlier):
        was_refused = {"rule_failed", "not_printed", "contradicted"}.intersection(
            earlier.doubts_at(0)
        )
        return (later if was_refused else earlier).doubted({"looks_disagree": 0})
    if _is_printed_and_surer(earlier, later) and not matches(later, earlier):
        return earlier if earlier.doubts_at(sure_above) else _contradicted(earlier)
    if len(later.items) < len(earlier.items) or not earlier.fields.keys() <= later.fields.keys():
        return _contradicted(later)
    if earlier.is_leaf:
        if not matches(later, earlier):
            return _overruling(earlier, later, sure_above)
        return later if earlier.doubts_at(sure_above) else earlier
    fields = {p: _merged(field, later.fields[p], sure_above) for p, field in earlier.fields.items()}
    items = list(later.items)
    for item, place in zip(earlier.items, _places_in(later, earlier), strict=True):
        items[place] = _merged(item, items[place], sure_above)
    merged = later.with_parts(fields, items)
    return merged if len(items) == len(earlier.items) else _overruling(earlier, merged, sure_above)


def _places_in(later: Answer, earlier: Answer) -> Iterator[int]:
    """Where each earlier item is in a later list, which may have more between them."""
    values = [{(path, leaf.text) for path, leaf in item.leaves()} for item in later.items]
    start, extra = 0, len(later.items) - len(earlier.items)
    for number, item in enumerate(earlier.items):
        own = {(path, leaf.text) for path, leaf in item.leaves()}
        shared = [len(own & other) for other in values[start : number + extra + 1]]
        start += shared.index(max(shared)) + 1
        yield start - 1


def _overruling(earlier: Answer, later: Answer, sure_above: float) -> Answer:
    # What the earlier look did not find may be on a page that only the later one had.
    was_missed = _is_blank(earlier) and later.is_printed
    if not (earlier.doubts_at(sure_above) or was_missed):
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
