"""All that differs between models: one table, in which a quirk is one entry."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from vic_graph.images.limits import MAX_REQUEST_BYTES
from vic_graph.models.sizes import SizeLimit
from vic_graph.models.strict_schemas import suits_claude

_ASSUMED = SizeLimit(area=1024 * 1024)
_ASSUMED_VIEW = SizeLimit(long_side=2048, short_side=1024)


@dataclass(frozen=True)
class BoxFormat:
    """How one family of models writes a box."""

    key: Literal["box", "box_2d", "bbox_2d"]
    scale: int | None
    """The coordinate of the image's far edges, or None for pixels."""
    y_first: bool = False
    sees: SizeLimit | None = None
    """For pixels: how the provider shrinks an image before the model measures it."""

    @property
    def request(self) -> str:
        edges = "ymin, xmin, ymax, xmax" if self.y_first else "x1, y1, x2, y2"
        unit = f"scaled from 0 to {self.scale}" if self.scale else "in pixels"
        return (
            f'Reply with a JSON list of {{"label": "...", "{self.key}": [{edges}]}}. '
            f"A box is {unit}, counted from the image's top left corner."
        )


@dataclass(frozen=True)
class Profile:
    """What a model can do, and how to ask it. The defaults suit an unknown model."""

    prompt_style: Literal["standard", "small"] = "standard"
    token_limit: Literal["max_tokens", "max_tokens_in_body", "num_predict"] | None = None
    """How a reply's token limit is passed, or None where none is."""
    logprobs: bool = False
    """Whether it is worth asking for log-probabilities."""
    sees: SizeLimit = _ASSUMED
    """What the model makes out of an image."""
    view_sees: SizeLimit = _ASSUMED
    """The same for a closer view, which is sent with `view_options`."""
    view_options: Mapping[str, Any] = field(default_factory=dict)
    """The keys of an image's block that ask for the provider's highest detail."""
    view_size: SizeLimit = _ASSUMED_VIEW
    """A closer view is scaled down to this before it is sent."""
    sizes_known: bool = False
    """Whether these sizes are documented or stated, and not our estimates."""
    max_request_bytes: int = MAX_REQUEST_BYTES
    """Of all the image files in one request, before base64."""
    most_views: int | None = None
    """Where a small view costs as much as a page: how many are worth sending."""
    boxes: BoxFormat | None = None
    """None where the model cannot point."""
    writes_json: bool = True
    structured_output: Literal["openai", "responses", "gemini", "anthropic", "ollama"] | None = None
    """The API through which a JSON Schema is sent, or None where the prompt must hold it."""
    suits_schema: Callable[[dict[str, Any]], bool] = lambda schema: True
    """Whether that API can hold this schema."""
    strict_constraints: bool = True
    """Whether OpenAI's strict mode takes bounds, patterns and formats for this model."""
    many_images: tuple[int, int] | None = None
    """In a request with more than this many images, the longest side that any may have."""
    keeps_block_order: bool = True
    """False where the API takes a message's images apart from its texts."""
    omits_opening_tag: bool = False
    """Whether its chat template opens the reasoning, so that a reply only closes it."""
    embedded: bool = False
    takes_tiles: bool = False
    """Whether a grid of views takes the place of the model's own tiling of their image."""

    @property
    def takes_schema(self) -> bool:
        return self.structured_output is not None


def _sizes(sees: SizeLimit, view_sees: SizeLimit | None = None) -> dict[str, Any]:
    view_sees = view_sees or sees
    return {"sees": sees, "view_sees": view_sees, "view_size": view_sees, "sizes_known": True}


def _claude(sees: SizeLimit) -> dict[str, Any]:
    return {**_sizes(sees), "boxes": BoxFormat("box", None, sees=sees)}


def _gpt_patches(count: int, long_side: int = 2048) -> SizeLimit:
    return SizeLimit.of_patches(count, 32, long_side)


def _tiles(count: int) -> SizeLimit:
    return SizeLimit(area=256 * 256 * count)


_GPT_HIGH, _GPT_ORIGINAL = _gpt_patches(2500), _gpt_patches(10_000, 6000)
_ORIGINAL_DETAIL = {"view_options": {"extras": {"detail": "original"}}}
BoxFormatName = Literal["xyxy_1000", "yxyx_1000", "xyxy_pixels"]
BOX_FORMATS: Mapping[BoxFormatName, BoxFormat] = {
    "xyxy_1000": BoxFormat("bbox_2d", 1000),
    "yxyx_1000": BoxFormat("box_2d", 1000, y_first=True),
    "xyxy_pixels": BoxFormat("bbox_2d", None),
}
_SMOLVLM = r"(?:smolvlm|smoldocling|idefics3)"
_MILLIONS = r"(?<![a-z0-9])\d{3}m(?![a-z0-9])"
# A family that follows instructions, or a size of two billion parameters or more.
_CAPABLE = r"(?:qwen|internvl|gemma-?[3-9]|pixtral|(?<![\d.])(?:[2-9]|\d{2,3})(?:\.\d)?b\b)"
_NOT_OPENAIS_OWN = r"(?!.*\b(?:gpt-\d|o\d\b))"
_REASONS = {"logprobs": False, "token_limit": None}  # Reasoning would use up a small limit.

# Each pattern is searched for in "<api> <name> effort=<reasoning effort>", in lower case.
# Every entry that matches applies, and a later one overrides an earlier one.
_TABLE: tuple[tuple[str, Mapping[str, Any]], ...] = (
    # By the API through which the model is reached.
    (r"^openai ", {"token_limit": "max_tokens", "logprobs": True, "structured_output": "openai"}),
    # Ollama's /v1 ignores max_completion_tokens, to which ChatOpenAI renames the limit.
    (rf"^openai {_NOT_OPENAIS_OWN}", {"token_limit": "max_tokens_in_body"}),
    (r"^responses ", {"token_limit": "max_tokens", "structured_output": "responses"}),
    (r"^(?:openai|responses) .*\bgpt-[5-9]", {"max_request_bytes": 35_000_000}),
    (r"^anthropic-chat ", {"max_request_bytes": 22_000_000}),
    (r"^chat-google-generative-ai ", {"structured_output": "gemini"}),
    (r"^anthropic-chat .*claude-[a-z]+-(?:4-[5-9]\b|[5-9])", {"structured_output": "anthropic"}),
    (
        r"^chat-ollama ",
        {
            "token_limit": "num_predict",
            "logprobs": True,
            "structured_output": "ollama",
            "keeps_block_order": False,
        },
    ),
    (
        r"^local-vision ",
        {"token_limit": "max_tokens", "logprobs": True, "embedded": True},
    ),
    (
        rf"^local-vision (?:.*(?:{_SMOLVLM}|{_MILLIONS})|(?!.*{_CAPABLE}))",
        {"writes_json": False, "takes_tiles": True},
    ),
    (r"^fake-vision ", {"logprobs": True}),
    # By the model's name, whoever serves it.
    (r"\bft:", {"strict_constraints": False}),
    (r"-thinking\b|\bqvq\b", {"omits_opening_tag": True}),
    (_MILLIONS, {"prompt_style": "small"}),
    (r"\bgpt-(?:4|5\b)|\bo\d\b", _sizes(SizeLimit(long_side=2048, short_side=768))),
    (r"\b(?:gpt-5-(?:mini|nano)|gpt-4\.1-nano|o4-mini)", _sizes(_gpt_patches(1536))),
    (r"\bgpt-(?:5\.[23]\b|4\.1-mini)", _sizes(_gpt_patches(6144))),
    (r"\bgpt-(?:5\.[4-9]|[6-9])", {**_sizes(_GPT_HIGH), "boxes": BoxFormat("box", 999)}),
    (r"^(?:openai|responses) .*\bgpt-5\.4", _sizes(_GPT_HIGH, _GPT_ORIGINAL) | _ORIGINAL_DETAIL),
    (r"\bgpt-(?:5\.[5-9]|[6-9])", _sizes(_GPT_ORIGINAL) | _ORIGINAL_DETAIL),
    # These shrink nothing, and refuse over 30,000 patches. A view stops at twice a glance's sides.
    (r"\bgpt-(?:5\.[6-9]|[6-9])", _sizes(_gpt_patches(30_000, 65_535), _gpt_patches(16_384, 6000))),
    # GPT-5.1 to 5.4 reason only when asked to.
    (r"\b(?:o\d\b|gpt-(?:5(?!\.[1-4]\b)|[6-9]))(?!.* effort=none$)", _REASONS),
    (r"^(?:openai|responses) .* effort=(?!none$).", _REASONS),
    (
        r"gemini",
        {
            **_sizes(SizeLimit(area=1120 * 32 * 32)),
            # How many pixels a token stands for is our estimate, so it is sent more.
            "view_size": SizeLimit(long_side=3072),
            "most_views": 3,
            "logprobs": False,
            "boxes": BOX_FORMATS["yxyx_1000"],
        },
    ),
    (
        r"^chat-google-generative-ai .*gemini-[3-9]",
        {
            "view_sees": SizeLimit(area=2240 * 32 * 32),
            "view_options": {"media_resolution": "MEDIA_RESOLUTION_ULTRA_HIGH"},
        },
    ),
    (r"claude", {"logprobs": False, "suits_schema": suits_claude, "many_images": (20, 2000)}),
    (r"claude", _claude(SizeLimit.of_patches(1568, 28, 1568))),
    (r"claude-[a-z]+-(?:4[-.][7-9]\b|[5-9])", _claude(SizeLimit.of_patches(4784, 28, 2576))),
    (r"qwen-?2[._]5-?vl", {"boxes": BOX_FORMATS["xyxy_pixels"]}),
    (r"qwen-?3(?:-?vl|\.[5-9])", {"boxes": BOX_FORMATS["xyxy_1000"]}),
    (_SMOLVLM, {"sees": _tiles(1), "view_sees": _tiles(1)}),
    (_SMOLVLM, {"view_size": SizeLimit(long_side=2048, short_side=512)}),
    *((rf"{_SMOLVLM}.*\?tiles={count} ", {"sees": _tiles(count)}) for count in (5, 10, 17)),
)


def profile_for(api: str, name: str, reasoning_effort: str | None = None) -> Profile:
    """`api` is "openai" or "responses" for OpenAI's two, else LangChain's type of chat model."""
    described = f"{api} {name} effort={reasoning_effort or ''}".lower()
    fields: dict[str, Any] = {}
    for pattern, entry in _TABLE:
        if re.search(pattern, described):
            fields |= entry
    return Profile(**fields)


def overridden(profile: Profile, stated: Mapping[str, Any]) -> Profile:
    """A profile with the keywords of `with_profile` laid over it."""
    fields = {name: stated[name] for name in ("writes_json", "logprobs") if name in stated}
    if "structured_output" in stated:
        fields["structured_output"] = None
    if "max_side" in stated or "max_pixels" in stated:
        sees = SizeLimit(stated.get("max_pixels", math.inf), stated.get("max_side", math.inf))
        fields |= {**_sizes(sees), "view_options": {}}
    boxes = BOX_FORMATS.get(stated["boxes"]) if "boxes" in stated else profile.boxes
    if boxes and "sees" in fields:
        boxes = replace(boxes, sees=fields["sees"])
    return replace(profile, **fields, boxes=boxes)
