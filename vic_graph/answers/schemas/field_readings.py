"""The values that a short reply may give a field, lists and mappings included."""

from collections.abc import Iterator

from vic_graph.answers.schemas import short_answers
from vic_graph.answers.schemas.fields import SchemaField
from vic_graph.answers.schemas.shapes import variants
from vic_graph.answers.schemas.short_answers import Reading, bare, says_not_shown


def field_readings(reply: str, field: SchemaField) -> Iterator[Reading]:
    shape = field.schema
    yield from short_answers.readings(reply, shape, field.label, field.description)
    text = bare(reply, field.label)
    for choice in variants(shape):
        if (kind := choice.get("type")) not in ("array", "object") or not text:
            continue
        inner = choice.get("items" if kind == "array" else "additionalProperties")
        inner = inner if isinstance(inner, dict) else {}
        parts = short_answers.split_items(text.strip("{}"), inner)
        if says_not_shown(text):
            if field.optional:
                return
            parts = []
        pairs = [part.partition(":")[::2] if kind == "object" else ("", part) for part in parts]
        read = [
            next(short_answers.readings(part, inner, "", field.description), None)
            for _, part in pairs
        ]
        if len(found := [reading for reading in read if reading]) == len(pairs):
            values = [reading.value for reading in found]
            names = [bare(name) for name, _ in pairs]
            values = list(dict.fromkeys(values)) if choice.get("uniqueItems") else values
            value = values if kind == "array" else dict(zip(names, values, strict=True))
            yield Reading(value, " ".join(filter(None, (reading.warning for reading in found))))
