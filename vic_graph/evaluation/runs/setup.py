"""What must stay the same for a folder's rows to be comparable."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from langchain_core.language_models import BaseChatModel

from vic_graph.errors import VicInputError
from vic_graph.evaluation.questions import Question
from vic_graph.evaluation.runs.folder import question_to_json
from vic_graph.settings import VicSettings

# Named one by one, because a model's other fields hold keys and addresses.
_SAMPLING_FIELDS = (
    "temperature",
    "top_p",
    "top_k",
    "seed",
    "max_tokens",
    "max_output_tokens",
    "max_new_tokens",
    "reasoning",
    "reasoning_effort",
    "thinking_budget",
    "thinking_level",
)


class FolderRefusedError(VicInputError):
    def __init__(self, folder: Path, reason: str) -> None:
        super().__init__(
            f"Cannot go on in {folder}: {reason}. Run it as before, or choose another --out."
        )


class Setup(TypedDict):
    benchmark: str
    data: str
    """A fingerprint of all the questions and images, sampled or not."""
    seed: int
    server: bool
    model: str | None
    """None until a server's traces have named it; the planner too."""
    planner: str | None
    judge: str | None
    router: str | None
    """None where the `auto` method is not run."""
    sampling: dict[str, Any]
    settings: dict[str, Any]


def fingerprint(questions: Sequence[Question]) -> str:
    digest = hashlib.sha256()
    for question in questions:
        image = question.picture and question.picture.key
        digest.update(json.dumps([question_to_json(question), image], sort_keys=True).encode())
    return digest.hexdigest()


def sampling(**models: BaseChatModel | None) -> dict[str, Any]:
    """The options that change a model's replies, such as {"model temperature": 0}."""
    return {
        f"{role} {name}": json.loads(json.dumps(value, default=str))
        for role, model in models.items()
        for name in _SAMPLING_FIELDS
        if (value := getattr(model, name, None)) is not None
    }


def check_same_setup(folder: Path, stored: Mapping[str, Any], setup: Setup) -> None:
    now: Mapping[str, Any] = setup
    if stored["benchmark"] == now["benchmark"] and stored["data"] != now["data"]:
        raise FolderRefusedError(folder, "its data differs: a question, answer or image changed")
    if stored["server"] != now["server"]:
        raise FolderRefusedError(
            folder, f"it was run {'with' if stored['server'] else 'without'} --server"
        )
    # These may be unknown so far, on either side.
    known = [name for name in ("model", "planner", "router") if stored[name] and now[name]]
    for name in ("benchmark", *known, "judge", "seed"):
        if stored[name] != now[name]:
            raise FolderRefusedError(
                folder, f"its {name} is {_shown(stored[name])}, not {_shown(now[name])}"
            )
    # A setting that is newer than the folder had its default there.
    defaults = VicSettings().model_dump(mode="json")
    before, after = (defaults | each["settings"] | each["sampling"] for each in (stored, now))
    for name in before | after:
        if before.get(name) != after.get(name):
            change = f"was {_shown(before.get(name))}, and is now {_shown(after.get(name))}"
            change = "has changed" if name.endswith("_prompt") else change
            raise FolderRefusedError(folder, f"its settings differ: {name} {change}")


def _shown(value: object) -> str:
    return "none" if value is None else str(value)
