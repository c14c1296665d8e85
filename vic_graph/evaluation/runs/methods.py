"""The methods that a run compares: settings of the one graph, or the user's own code."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import Runnable

from vic_graph.errors import VicInputError
from vic_graph.settings import VicSettings
from vic_graph.strategies import STRATEGIES

Definition = dict[str, Any]
"""What defines a method, flat and as JSON."""

OwnCode = Runnable[Any, Any] | Callable[[dict[str, Any]], Any]
"""From the graph's input to {"answer": ...}."""

Methods = str | Sequence[str] | Mapping[str, str | VicSettings | dict[str, Any] | OwnCode]

METHODS: dict[str, Definition] = {
    **{name: {"strategy": name} for name in STRATEGIES},
    "vic-multi": {"strategy": "vic", "extraction": "multi"},
    "vic-parallel": {"strategy": "vic", "extraction": "parallel"},
    "vic-closer": {"strategy": "vic", "extraction": "closer"},
    "vic-noreflect": {"strategy": "vic", "reflect": False},
    "vic-sighted": {"strategy": "vic", "reuse_plans": False},
    "vic-evidence": {"strategy": "vic", "evidence": True},
    "vic-premises": {"strategy": "vic", "check_premises": True},
    "adaptive-evidence": {"strategy": "adaptive", "evidence": True},
}

_PLANNING = ("extraction", "reflect", "max_steps", "reuse_plans")


@dataclass(frozen=True)
class GraphMethod:
    settings: VicSettings
    planner_sees_image: bool = False


Method = GraphMethod | OwnCode


def choose_methods(methods: Methods, settings: VicSettings) -> dict[str, Method]:
    """Each method by its name, in the order given. `settings` is what they start from."""
    if not isinstance(methods, Mapping):
        names = methods.replace(",", " ").split() if isinstance(methods, str) else list(methods)
        if not all(isinstance(name, str) for name in names):
            raise VicInputError('Give your own methods names: methods={"mine": my_graph}.')
        methods = {name.lower(): name for name in names}
    if not methods:
        raise VicInputError(f"No method is named. Choose from {', '.join(METHODS)}.")
    return {checked_name(name): _method(name, each, settings) for name, each in methods.items()}


def checked_name(name: object) -> str:
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise VicInputError(f"A method's name is a line of text, not {name!r}.")
    return name


def _method(name: str, given: object, base: VicSettings) -> Method:
    if isinstance(given, Runnable) or (callable(given) and not isinstance(given, type)):
        return given
    if isinstance(given, str):
        if (given := given.lower()) not in METHODS:
            raise VicInputError(f"There is no method {given!r}. Choose from {', '.join(METHODS)}.")
        changes = METHODS[given]
    elif isinstance(given, VicSettings | dict):
        changes = VicSettings.model_validate(given).model_dump(exclude_unset=True)
    else:
        raise VicInputError(
            f"The method {name!r} is a {type(given).__name__}. Give a built-in method's name, "
            "a VicSettings, or a graph or function of your own."
        )
    settings = base.model_copy(update=changes)
    if settings.review_plan or settings.review_answer != "never":
        raise VicInputError(
            "Nobody reviews in an evaluation. Leave review_plan and review_answer off."
        )
    return GraphMethod(settings, planner_sees_image=given == "vic-sighted")


def definition_of(settings: VicSettings) -> Definition:
    """The settings' values. A prompt counts only where it was set by hand."""
    return {
        name: value
        for name, value in settings.model_dump(mode="json").items()
        if value is not None and (name in settings.model_fields_set or not name.endswith("_prompt"))
    }


def in_effect(definition: Definition) -> Definition:
    """With defaults for settings newer than the folder, less the thresholds that it never uses."""
    if "strategy" not in definition:
        return definition
    full = definition_of(VicSettings()) | definition
    if full["strategy"] == "adaptive":
        return full
    # A definition names models and prompts in its own way, so it is not validated.
    settings = VicSettings().model_copy(update=full)
    looks_closer = settings.extraction == "closer" and plans(settings.strategy)
    unused = ["on_doubt", "doubt_model"]
    unused += ["sure_above"] * (settings.confidence_source == "off")
    unused += ["max_views"] * (not (looks_closer or settings.evidence or settings.check_premises))
    return {name: value for name, value in full.items() if name.split()[0] not in unused}


def plans(strategy: str | None) -> bool:
    return strategy not in ("direct", "cot")


def without_planning(definition: Definition) -> Definition:
    """`direct` and `cot` are the same methods whatever is set for the paths that plan."""
    if plans(definition.get("strategy")):
        return definition
    return {
        name: VicSettings.model_fields[name].default if name in _PLANNING else value
        for name, value in definition.items()
        if name == f"{definition['strategy']}_prompt" or not name.endswith("_prompt")
    }
