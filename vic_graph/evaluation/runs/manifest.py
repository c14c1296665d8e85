"""`run.json`: how a folder's replies were asked for and graded."""

import hashlib
from typing import Any

from pydantic import BaseModel

from vic_graph.evaluation.runs.methods import (
    Definition,
    in_effect,
    plans,
    without_planning,
)

FORMAT = 2
MANIFEST = "run.json"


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


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]
