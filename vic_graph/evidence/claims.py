"""Which parts of an answer claim to be copied from the print."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from vic_graph.answers.answer import Answer
from vic_graph.answers.denials import cannot_tell, is_placeholder, says_absent
from vic_graph.answers.merging import stated
from vic_graph.answers.schemas import ResponseSchema, SchemaField
from vic_graph.answers.schemas.fields import fields_of, keys_of
from vic_graph.answers.schemas.shapes import Schema, variants, without_null
from vic_graph.evidence.finding import PageText
from vic_graph.evidence.relevance import quotes_a_label, without_quotes, words
from vic_graph.evidence.sentences import has_figures, values_in


def _any_of(*lists: str) -> re.Pattern[str]:
    """For text that is in lower case and has no accents."""
    return re.compile(rf"\b(?:{'|'.join(lists).replace(', ', '|')})\b")


_COMPUTED = _any_of(
    "how many, count, the number of (?!the|this|that|my|our|your), sum of, add up, altogether",
    "combined, average, mean",
    "difference, ratio, calculate, compute, ^estimate, roughly, approximately",
    "how (?:much (?:more|less)|long|old), colou?rs?, describe, explain, why",
    "summari[sz]e, translate",
    "combien de, wie viele, wieviele, cuant[oa]s, quant[oa]s, quant[ie], somme de",
    "couleur, farbe, kleur, colore, cor, 几, 多 少 个, 颜 色",
)
_COMPARED = _any_of(r"\w{2,}[^qruv ]est, most, least, maximum, minimum")
NAME = _any_of(
    "name, called, company, shop, store, vendor, seller, supplier, merchant, issuer, title",
    "nom, naam, nombre, nome, firma, 名",
)
ADDRESS = _any_of(
    "(?<!mail )(?<!web )(?<!ip )(?:add?resse?|adres|anschrift|direccion|indirizzo|endereco|地 址)"
)
_READ = _any_of("says?, reads?, written, printed, text, words?, label, filled, who, 写")
_VERDICT = re.compile(r"(?i)yes|no|true|false|oui|non|ja|nein|nee|s[ií]m?|não|是|否|\(?[a-h]\)?")
_PAGE_LINES = 4


@dataclass(frozen=True)
class Claim:
    """A leaf that may be printed."""

    path: str | None
    sought: str
    """The words that its label may have: the question's, or the field's."""
    values: Sequence[Any]
    """One, or those that a sentence states."""
    must_be_printed: bool = True
    is_optional: bool = False
    is_free_text: bool = False
    """Whether other words may take the place of its own."""
    entry: str | None = None
    """The path of the list's entry that it is part of."""


def claims_in(
    answer: Answer,
    question: str,
    schema: ResponseSchema | None,
    pages: Sequence[PageText],
    *,
    reasoned: bool = False,
) -> list[Claim]:
    if schema:
        return [*_in_object(answer, schema.shape, Claim(None, "", ()))]
    text = stated(answer.value, reasoned=reasoned).strip(" \n*`.!。")
    is_judged = (
        asks_for(_COMPUTED, question)
        or _VERDICT.fullmatch(re.split(r"\**[,!] ", text)[0])
        or any(gives_none(text) for gives_none in (says_absent, cannot_tell))
    )
    if is_judged:
        return []
    is_name = asks_for(NAME, question) or asks_for(ADDRESS, question)
    values = values_in(text, question, lambda v: any(p.find(v) for p in pages), is_name=is_name)
    if not values:
        return []
    is_labelled = any(page.best_label(question)[0] for page in pages)
    if re.fullmatch(r"\d\d?", values[0]) and not is_labelled:
        return []  # A count, asked for in a language that is not listed.
    asks_to_read = is_name or asks_for(_READ, question)
    is_copied = (
        has_figures(values[0])
        or (asks_to_read and sum(len(page.lines) for page in pages) >= _PAGE_LINES)
        or (is_labelled and quotes_a_label(question))
    )
    is_compared = asks_for(_COMPARED, question) and not is_labelled
    must = is_copied and not (is_compared or is_placeholder(text))
    return [Claim(None, question, values, must, is_free_text=True)]


def words_of(field: SchemaField) -> str:
    return f"{field.label}\n{field.description}"


def asks_for(kind: re.Pattern[str], sought: str) -> bool:
    return bool(kind.search(" ".join(words(without_quotes(sought)))))


def _in_object(answer: Answer, shape: Schema, outer: Claim) -> Iterator[Claim]:
    fields = {field.path: field for field in fields_of(shape)} if shape.get("properties") else {}
    for key, part in answer.fields.items():
        path = key if outer.path is None else f"{outer.path}.{key}"
        if field := fields.get(key):
            claim = Claim(path, words_of(field), (), True, field.optional)
            shapes = _shapes_along(shape, keys_of(key))
        else:
            claim, shapes = Claim(path, key, ()), [{}]
        if all(each.get("x-printed", True) for each in shapes):
            yield from _in_part(part, shapes[-1], claim, outer.entry)


def _in_part(part: Answer, shape: Schema, claim: Claim, entry: str | None) -> Iterator[Claim]:
    path, sought, value = claim.path, claim.sought, part.value
    if not shape.get("x-printed", True):
        return
    yield from _in_object(part, shape, Claim(path, sought, (), entry=entry))
    for number, item in enumerate(part.items):
        inner = Claim(f"{path}.{number}", sought, ())
        yield from _in_part(item, without_null(shape.get("items", {})), inner, inner.path)
    is_chosen = any(value in choice.get("enum", ()) for choice in variants(shape))
    is_default = "default" in shape and value == shape["default"]
    is_left_empty = value == "" and claim.is_optional
    if type(value) in (str, int, float) and not (is_chosen or is_left_empty):
        is_free = isinstance(value, str) and not {"pattern", "format", "maxLength"} & shape.keys()
        yield Claim(path, sought, [value], not is_default, claim.is_optional, is_free, entry)


def _shapes_along(shape: Schema, keys: Sequence[str]) -> list[Schema]:
    shapes = []
    for key in keys:
        marked = shape["properties"][key]
        shape = without_null(marked)
        shapes += [marked, shape]
    return shapes
