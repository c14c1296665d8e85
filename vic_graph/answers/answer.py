"""The one type of an answer, from the reply that gave it to the trace that reports it."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from vic_graph.answers.schemas.fields import fields_of, path_of, value_at, with_values
from vic_graph.answers.schemas.shapes import Schema, without_null
from vic_graph.trace import RATING_DOUBTS, Doubt, Source


@dataclass(frozen=True)
class Answer:
    """A tree. A text answer is one leaf, an object has `fields`, and a list has `items`.

    A part's path is None for the whole, and otherwise such as "total" or "lines.1.amount".
    """

    value: Any
    doubts: Mapping[Doubt, float] = field(default_factory=dict)
    """Each doubt of this part itself, with the highest confidence that it allows."""
    sources: Sequence[Source] = ()
    fields: Mapping[str, "Answer"] = field(default_factory=dict)
    """By dotted path, as in the trace: an object inside an object is no part of its own."""
    items: Sequence["Answer"] = ()

    @classmethod
    def of(cls, value: Any, shape: Schema) -> Self:
        """A value in no doubt, with a leaf for each field of its shape, shown or not."""
        shape = without_null(shape)
        if isinstance(value, list):
            return cls(value, items=[cls.of(item, shape.get("items", {})) for item in value])
        if not isinstance(value, dict):
            return cls(value)
        if shape.get("properties"):
            shapes = {each.path: each.schema for each in fields_of(shape)}
        else:
            shapes = {path_of([key]): {} for key in value}
        return cls(value, fields={p: cls.of(value_at(value, p), s) for p, s in shapes.items()})

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        fields = {path: cls.from_json(part) for path, part in stored["fields"].items()}
        items = [cls.from_json(part) for part in stored["items"]]
        return cls(stored["value"], stored["doubts"], stored["sources"], fields, items)

    def to_json(self) -> dict[str, Any]:
        return {
            "value": self.value,
            "doubts": dict(self.doubts),
            "sources": list(self.sources),
            "fields": {path: part.to_json() for path, part in self.fields.items()},
            "items": [part.to_json() for part in self.items],
        }

    @property
    def text(self) -> str:
        """As the graph's `answer`: the reply, or the object's JSON."""
        value = self.value
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    @property
    def is_leaf(self) -> bool:
        return not (self.fields or self.items)

    @property
    def is_printed(self) -> bool:
        return any(part.sources for _, part in self.walk())

    @property
    def confidence(self) -> float | None:
        """That of its least sure part, or None if one could not be rated."""
        doubts = [doubt for _, part in self.walk() for doubt in part.doubts.items()]
        if any(name == "unrated" for name, _ in doubts):
            return None
        return float(min((allowed for _, allowed in doubts), default=1))

    def doubts_at(self, threshold: float) -> list[Doubt]:
        """Why it is unsure at this threshold. Empty if it is sure."""
        return list(
            dict.fromkeys(
                doubt
                for _, part in self.walk()
                for doubt, allowed in part.doubts.items()
                if allowed < threshold or doubt not in RATING_DOUBTS
            )
        )

    def doubted(self, *doubts: Mapping[Doubt, float]) -> Self:
        """With these doubts too. Of two figures for one doubt, the lower holds."""
        merged = dict(self.doubts)
        for doubt, allowed in (each for more in doubts for each in more.items()):
            merged[doubt] = min(allowed, merged.get(doubt, 1.0))
        return replace(self, doubts=merged)

    def without(self, *doubts: Doubt) -> Self:
        return replace(self, doubts={d: a for d, a in self.doubts.items() if d not in doubts})

    def doubted_throughout(self, doubts: Mapping[Doubt, float]) -> "Answer":
        return self.map_leaves(lambda _, leaf: leaf.doubted(doubts))

    def walk(self, path: str | None = None) -> Iterator[tuple[str | None, "Answer"]]:
        """The whole, then every part, each with its path."""
        yield path, self
        for key, part in self.fields.items():
            yield from part.walk(_joined(path, key))
        for index, item in enumerate(self.items):
            yield from item.walk(_joined(path, index))

    def leaves(self) -> Iterator[tuple[str | None, "Answer"]]:
        return ((path, part) for path, part in self.walk() if part.is_leaf)

    def map(self, change: "Change", path: str | None = None) -> "Answer":
        """With `change(path, part)` in place of each part, innermost first."""
        fields = {key: part.map(change, _joined(path, key)) for key, part in self.fields.items()}
        items = [part.map(change, _joined(path, n)) for n, part in enumerate(self.items)]
        return change(path, self.with_parts(fields, items))

    def map_leaves(self, change: "Change") -> "Answer":
        return self.map(lambda path, part: change(path, part) if part.is_leaf else part)

    def with_parts(self, fields: Mapping[str, "Answer"], items: Sequence["Answer"] = ()) -> Self:
        """With these parts in place of its own, and a value to match."""
        changed = {p: f.value for p, f in fields.items() if f.value is not self.fields[p].value}
        value = with_values(self.value, changed) if changed else self.value
        if any(new.value is not old.value for new, old in zip(items, self.items, strict=True)):
            value = [item.value for item in items]
        return replace(self, value=value, fields={**self.fields, **fields}, items=items)

    def with_value(self, value: Any, shape: Schema) -> "Answer":
        """The same doubts and sources on a value that validation or a person has rewritten."""
        return self._carried_to(Answer.of(value, shape))

    def _carried_to(self, new: "Answer") -> "Answer":
        if self.fields.keys() != new.fields.keys() or len(self.items) != len(new.items):
            return new.doubted(*(part.doubts for _, part in self.walk()))
        # A set, or a validator that sorts, changes the order of items.
        by_text = {item.text: item for item in self.items}
        items = [
            (old if old.text == item.text else by_text.get(item.text, old))._carried_to(item)
            for old, item in zip(self.items, new.items, strict=True)
        ]
        fields = {path: self.fields[path]._carried_to(part) for path, part in new.fields.items()}
        return Answer(new.value, self.doubts, self.sources, fields, items)


Change = Callable[[str | None, Answer], Answer]


def _joined(path: str | None, key: str | int) -> str:
    return str(key) if path is None else f"{path}.{key}"
