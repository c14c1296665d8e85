"""The methods that a run compares, as settings of the one graph."""

from collections.abc import Sequence
from typing import Any

from vic_graph.errors import VicInputError
from vic_graph.settings import VicSettings

METHODS: dict[str, dict[str, Any]] = {
    "direct": {"strategy": "direct"},
    "cot": {"strategy": "cot"},
    "vic": {"strategy": "vic"},
    "auto": {"strategy": "auto"},
    "mutual": {"strategy": "mutual"},
    "vic-multi": {"strategy": "vic", "extraction": "multi"},
    "vic-parallel": {"strategy": "vic", "extraction": "parallel"},
    "vic-noreflect": {"strategy": "vic", "reflect": False},
}


def choose_methods(names: str | Sequence[str], settings: VicSettings) -> dict[str, VicSettings]:
    """Each named method's settings, in the order given."""
    spelled = names.replace(",", " ").split() if isinstance(names, str) else names
    chosen = [name.lower() for name in spelled]
    unknown = [name for name in chosen if name not in METHODS]
    if unknown or not chosen:
        problem = f"There is no method {unknown[0]!r}" if unknown else "No method is named"
        raise VicInputError(f"{problem}. Choose from {', '.join(METHODS)}.")
    if settings.review_plan:
        raise VicInputError("Nobody reviews plans in an evaluation. Leave review_plan off.")
    return {name: settings.model_copy(update=METHODS[name]) for name in chosen}


def most_calls(settings: VicSettings) -> int:
    """How many model calls one question can take."""
    vic = 2 + (1 if settings.extraction == "single" else settings.max_steps)
    return {"direct": 1, "cot": 1, "vic": vic, "auto": vic + 1, "mutual": vic + 2}[
        settings.strategy
    ]


Definition = dict[str, Any]
"""What defines a method, flat and as JSON."""

_PLANNING = ("extraction", "reflect", "max_steps", "reuse_plans")


def definition_of(settings: VicSettings) -> Definition:
    """The settings' values. A prompt counts only where it was set by hand."""
    return {
        name: value
        for name, value in settings.model_dump(mode="json", exclude_none=True).items()
        if name in settings.model_fields_set or not name.endswith("_prompt")
    }


def default_definition() -> Definition:
    return definition_of(VicSettings())


def without_planning(definition: Definition) -> Definition:
    """`direct` and `cot` are the same methods whatever is set for the paths that plan."""
    if (strategy := definition["strategy"]) not in ("direct", "cot"):
        return definition
    defaults = default_definition()
    return {
        name: defaults[name] if name in _PLANNING else value
        for name, value in definition.items()
        if name == f"{strategy}_prompt" or not name.endswith("_prompt")
    }
