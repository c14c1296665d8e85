"""How a node speaks to its model: with the default prompts, or those for a very small model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from vic_graph.models import model_name
from vic_graph.models.calls import Request
from vic_graph.prompts import small as small_prompts
from vic_graph.settings import VicSettings

_UNDER_A_BILLION = re.compile(r"(?<![a-z0-9])\d{3}m(?![a-z0-9])", re.IGNORECASE)
_TAKE_MAX_TOKENS = ("local-vision", "openai-chat")
_DEFAULTS = VicSettings()


def settings_of(state: Mapping[str, Any]) -> VicSettings:
    """The settings that `prepare` resolved for this turn."""
    return VicSettings.model_validate(state["resolved_settings"])


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def section(title: str, lines: Sequence[str]) -> str:
    return "\n".join([f"{title}:", *lines]) if lines else ""


@dataclass(frozen=True)
class Voice:
    node: str
    model: BaseChatModel
    state: Mapping[str, Any]

    @property
    def small(self) -> bool:
        style: str = self.state["resolved_settings"]["prompt_style"]
        if style == "auto":
            return bool(_UNDER_A_BILLION.search(model_name(self.model)))
        return style == "small"

    def prompt(self, field: str) -> str:
        """A prompt that the user changed is always used as written."""
        text: str = self.state["resolved_settings"][field]
        unchanged = text == getattr(_DEFAULTS, field)
        return small_prompts.PROMPTS.get(field, text) if self.small and unchanged else text

    def blind(self, text: str) -> Request:
        """A call with no image."""
        field = f"{self.node}_prompt"
        instructions = self.prompt(field)
        messages: list[BaseMessage] = []
        if instructions == small_prompts.PROMPTS[field]:
            for question, reply in small_prompts.EXAMPLES[self.node]:
                asked = small_prompts.quoted(question, instructions)
                messages += [HumanMessage(asked), AIMessage(reply)]
            text = small_prompts.quoted(text, instructions)
        elif instructions:
            messages.append(SystemMessage(instructions))
        return self._request([*messages, HumanMessage(text)])

    def looking(self, *parts: str, final: bool = False) -> Request:
        """A call that opens with the images, so that a turn's calls share a cached prefix."""
        images = [dict(picture) for picture in self.state["pictures"]]
        if self.state["resolved_settings"]["cache_breakpoint"]:
            images[-1]["extras"] = {"prompt_cache_breakpoint": {"mode": "explicit"}}
        messages: list[BaseMessage] = [
            HumanMessage([*images, {"type": "text", "text": paragraphs(*parts)}])
        ]
        if final and self.state["host_instructions"]:
            messages.insert(0, SystemMessage(paragraphs(*self.state["host_instructions"])))
        return self._request(messages, streamed=final)

    def _request(self, messages: list[BaseMessage], *, streamed: bool = False) -> Request:
        bounded = self.small and self.model._llm_type in _TAKE_MAX_TOKENS
        options = {"max_tokens": small_prompts.MAX_TOKENS[self.node]} if bounded else {}
        return Request(self.node, self.model, messages, options, streamed)
