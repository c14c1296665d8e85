"""`run.json`: how a folder's replies were asked for and graded."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from vic_graph.errors import VicInputError
from vic_graph.evaluation.runs.methods import (
    METHODS,
    Definition,
    in_effect,
    plans,
    without_planning,
)
from vic_graph.settings import VicSettings

FORMAT = 2
MANIFEST = "run.json"

# Format 1 stored every prompt's text. These digests tell its defaults from prompts set by hand.
_FORMAT_1_PROMPTS = {
    "plan_prompt": "8fb92d97d20c",
    "route_prompt": "fc04cb15d584",
    "extract_prompt": "2cc0a49dc595",
    "extract_step_prompt": "a4e94c5d9dd5",
    "reflect_prompt": "7ff4c454b387",
    "answer_prompt": "80b4ee37880a",
    "cot_prompt": "ce3799aa40d3",
    "direct_prompt": "e3b0c44298fc",
    "reconcile_prompt": "49a3e5c12f9b",
}


class Manifest(BaseModel):
    """The seed, server, model and planner are None until a method has needed them."""

    format: int = FORMAT
    first_format: int = FORMAT
    """The format in which the folder was begun."""
    benchmark: str
    seed: int | None = None
    server: bool | None = None
    model: str | None = None
    planner: str | None = None
    aliases: dict[str, str] = {}
    """The model that each alias in use meant."""
    judge: str | None = None
    scorer: str | None = None
    rules: int = 1
    """The version of the grading rules behind the stored verdicts."""
    sampling: dict[str, Any] = {}
    """The options that change a model's replies, such as {"model temperature": 0}."""
    response_format: dict[str, Any] | None = None
    settings: Definition = {}
    """What the built-in methods start from."""
    default_prompts: dict[str, str] = {}
    """A digest of each prompt that serves where none is set."""
    methods: list[str]
    definitions: dict[str, Definition] = {}
    same_code: dict[str, str] = {}
    """A function's later fingerprints, each with the one that it is recorded under."""
    repeats: dict[str, int] = {}
    notes: list[str] = []

    def sampling_of(self, role: str) -> dict[str, Any]:
        return {name: value for name, value in self.sampling.items() if name.startswith(f"{role} ")}

    def complete(self, own: Definition) -> Definition:
        """A method's own definition, with what it takes from the folder and from the defaults."""
        shared: Definition = {"response_format": self.response_format}
        shared["server"] = self.server or None
        if "function" not in own and "predictions" not in own:
            own = without_planning(in_effect(own))
            if "model" not in own:
                shared |= {"model": self.model, **self.sampling_of("model")}
            uses_planner = plans(own.get("strategy")) or own.get("check_premises")
            if uses_planner and self._plans_with_another_model():
                shared |= {"planner": self.planner, **self.sampling_of("planner")}
        return {name: value for name, value in (shared | own).items() if value is not None}

    def _plans_with_another_model(self) -> bool:
        options = [list(self.sampling_of(role).values()) for role in ("model", "planner")]
        return self.planner != self.model or options[0] != options[1]


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise VicInputError(
            f"{folder} has no {MANIFEST}. Name a folder that `vic eval --out` wrote."
        )
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] <= FORMAT:
            return Manifest(**(_from_format_1(stored) if stored["format"] == 1 else stored))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise VicInputError(f"{path} is damaged, or was not written by `vic eval`.") from error
    raise VicInputError(
        f"{folder} has format {stored['format']}, and this version reads up to {FORMAT}. "
        "Upgrade vic-graph."
    )


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


def settings_as_begun(folder: Path, settings: VicSettings) -> VicSettings:
    """In a folder begun in format 1, a prompt set to the standard text still counts as not set."""
    if not (folder / MANIFEST).is_file() or read_manifest(folder).first_format > 1:
        return settings
    return VicSettings(**_without_standard_prompts(settings.model_dump(exclude_unset=True)))


def _without_standard_prompts(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in settings.items()
        if name not in _FORMAT_1_PROMPTS or digest(value) != _FORMAT_1_PROMPTS[name]
    }


def _from_format_1(stored: Mapping[str, Any]) -> dict[str, Any]:
    settings = _without_standard_prompts(stored.get("settings", {}))
    definitions = {name: settings | METHODS.get(name, {}) for name in stored["methods"]}
    if "auto" in definitions:
        definitions["auto"]["router"] = stored.get("router")
    return {
        "first_format": 1,
        "definitions": definitions,
        "default_prompts": _FORMAT_1_PROMPTS,
        **stored,
        "settings": settings,
    }
