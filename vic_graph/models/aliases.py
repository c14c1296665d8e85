"""The models of one graph: its default, its planner, and those that a run may choose by alias."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from vic_graph.errors import VicInputError
from vic_graph.models.handle import ModelHandle, ModelLike, handle_for
from vic_graph.models.names import embedded_model, named_in_environment


@dataclass(frozen=True)
class Models:
    model: ModelHandle
    planner: ModelHandle
    """`model` itself where no planner was given."""
    has_planner: bool
    aliases: Mapping[str, ModelHandle]

    def choose(self, alias: str | None) -> ModelHandle:
        """The model that a run asks for. A run can name nothing but an alias."""
        if alias is None:
            return self.model
        if alias in self.aliases:
            return self.aliases[alias]
        known = f"Choose from: {', '.join(self.aliases)}." if self.aliases else "There are none."
        raise VicInputError(
            f"Unknown model alias {alias!r}. A run chooses among the aliases that the graph was "
            f"built with, in models= or VIC_MODELS. {known}"
        )


def load_models(
    model: ModelLike | ModelHandle | None = None,
    planner: ModelLike | ModelHandle | None = None,
    models: Mapping[str, ModelLike | ModelHandle] | None = None,
) -> Models:
    """A graph's models, with defaults from the environment."""
    models = {} if models is None else models
    if not isinstance(models, Mapping) or not all(isinstance(a, str) and a.strip() for a in models):
        raise VicInputError('models is a dict from aliases to models, such as {"strong": model}.')
    aliases = {alias: handle_for(each) for alias, each in models.items()}
    if model is None:
        model = named_in_environment() or next(iter(aliases), None) or embedded_model()
        # VIC_PLANNER is part of the default: code that names its model gets no surprise planner.
        planner = planner or os.environ.get("VIC_PLANNER") or None
    looking = _resolve(model, aliases)
    planning = looking if planner is None else _resolve(planner, aliases)
    return Models(looking, planning, planner is not None, aliases)


def aliases_from_environment() -> dict[str, str]:
    """The aliases in VIC_MODELS, such as "fast=openai:a,strong=openai:b"."""
    aliases: dict[str, str] = {}
    for entry in filter(str.strip, os.environ.get("VIC_MODELS", "").split(",")):
        alias, _, name = (part.strip() for part in entry.partition("="))
        if not (alias and name) or ":" in alias or "=" in name.replace("?tiles=", ""):
            raise VicInputError(
                f"Cannot read {entry.strip()!r} in VIC_MODELS. "
                "Write alias=provider:name, with commas between them."
            )
        if aliases.setdefault(alias, name) != name:
            raise VicInputError(f"VIC_MODELS gives the alias {alias!r} to two models.")
    return aliases


def _resolve(model: ModelLike | ModelHandle, aliases: Mapping[str, ModelHandle]) -> ModelHandle:
    if isinstance(model, str) and model in aliases:
        return aliases[model]
    try:
        return handle_for(model)
    except VicInputError as error:
        if aliases and str(error).startswith("Unknown model"):
            raise VicInputError(f"{error} Or use an alias: {', '.join(aliases)}.") from None
        raise
