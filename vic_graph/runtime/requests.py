"""The one builder of requests: it puts images, prompts and limits together for one model."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, cast

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from vic_graph.images.blocks import Picture
from vic_graph.models import CallOptions, ModelHandle, Reply
from vic_graph.prompts import small, standard
from vic_graph.prompts.composing import paragraphs, section
from vic_graph.runtime.calls import Request
from vic_graph.runtime.image_blocks import picture_blocks
from vic_graph.settings import VicSettings, settings_of
from vic_graph.views.cropping import View


def conversation(state: Mapping[str, Any]) -> str:
    """What a call that answers knows of the turns before."""
    return paragraphs(
        section("Conversation so far", state["recent_turns"]),
        section(
            "Images of this conversation that you are not shown", state.get("unseen_images", [])
        ),
    )


class Focus(NamedTuple):
    """What the call for one field gets: its own excerpt, and perhaps one view and nothing else."""

    printed: str
    view: View | None = None


@dataclass(frozen=True)
class RequestBuilder:
    node: str
    model: ModelHandle
    settings: VicSettings
    pictures: Sequence[Picture] = ()
    among_others: bool = False
    """Whether the conversation has images besides these, so that even one needs its number."""
    views: Sequence[View] = ()
    as_tiles: bool = True
    """Whether a grid of views may reach the embedded model as the tiles of their image."""
    host_instructions: Sequence[str] = ()
    logprobs: bool = False
    streamed: bool = False
    printed: str = ""
    """The paragraph that quotes what was read from the pictures."""
    by_field: Mapping[str, Focus] = field(default_factory=dict)

    @classmethod
    def of(cls, node: str, model: ModelHandle, state: Mapping[str, Any]) -> Self:
        pictures, others = state.get("pictures", ()), bool(state.get("unseen_images"))
        return cls(node, model, settings_of(state), pictures, others)

    @property
    def small(self) -> bool:
        style = self.settings.prompt_style
        return (self.model.profile.prompt_style if style == "auto" else style) == "small"

    def prompt(self, field: str) -> str:
        """A prompt that was set is always used as written."""
        text: str = getattr(self.settings, field)
        is_set = field in self.settings.model_fields_set
        return small.PROMPTS.get(field, text) if self.small and not is_set else text

    def about(self, path: str) -> Self:
        """For the call that asks for one field or part of one, or with "" for a text answer."""
        owners = (each for each in self.by_field if f"{path}.".startswith(f"{each}."))
        printed, view = self.by_field.get(next(owners, path), Focus(self.printed))
        if view is None:
            return replace(self, printed=printed)
        alone = [cast(Picture, view.block)]
        return replace(self, printed=printed, pictures=alone, views=(), among_others=False)

    def pixels_only(self) -> Self:
        by_field = {path: Focus("", focus.view) for path, focus in self.by_field.items()}
        return replace(self, printed="", by_field=by_field)

    def blind(self, text: str, *more_instructions: str) -> Request:
        """A planner's call: its node's prompt, and no image."""
        field = f"{self.node}_prompt"
        instructions = self.prompt(field)
        if instructions == small.PROMPTS[field]:
            return self.by_example(instructions, text)
        return self.instructed(paragraphs(instructions, *more_instructions), text)

    def instructed(self, instructions: str, text: str) -> Request:
        system = [SystemMessage(instructions)] if instructions else []
        return self._request([*system, HumanMessage(text)])

    def by_example(self, instruction: str, text: str) -> Request:
        """For a very small model: its node's worked examples as turns, then the text."""
        messages: list[BaseMessage] = []
        for question, reply in small.EXAMPLES[self.node]:
            messages += [HumanMessage(small.quoted(question, instruction)), AIMessage(reply)]
        return self._request([*messages, HumanMessage(small.quoted(text, instruction))])

    def text_only(self, text: str) -> Request:
        return self._request([HumanMessage(text)])

    def looking(self, *parts: str, schema: dict[str, Any] | None = None) -> Request:
        """A call that opens with the images, so that a turn's calls share a cached prefix."""
        blocks = picture_blocks(
            self.pictures,
            self.views,
            among_others=self.among_others,
            as_tiles=self.as_tiles and self.model.profile.takes_tiles,
            captions=not self.small,
            cache_breakpoint=self.settings.cache_breakpoint,
        )
        text = paragraphs(
            self.printed,
            self.prompt("closer_prompt") if self.views else "",
            *parts,
            self._format(schema) if schema else "",
        )
        messages: list[BaseMessage] = [HumanMessage([*blocks, {"type": "text", "text": text}])]
        if self.host_instructions:
            messages.insert(0, SystemMessage(paragraphs(*self.host_instructions)))
        return self._request(messages, schema)

    def continuing(self, request: Request, reply: Reply, text: str) -> Request:
        """The same call again, after the model's reply and one more message."""
        turns = [AIMessage(reply.text or "(nothing)"), HumanMessage(text)]
        return replace(request, messages=[*request.messages, *turns])

    def _format(self, schema: dict[str, Any]) -> str:
        if self.model.takes_schema(schema):
            return standard.FILL_FIELDS
        spelled = json.dumps(schema, ensure_ascii=False)
        return f"{standard.FILL_FIELDS} It must fit this JSON Schema:\n{spelled}"

    def _request(
        self, messages: list[BaseMessage], schema: dict[str, Any] | None = None
    ) -> Request:
        limit = small.MAX_TOKENS.get(self.node, small.MAX_ANSWER_TOKENS)
        limit += small.MAX_FIELD_TOKENS * _count_fields(schema) if schema else 0
        options = CallOptions(
            node=self.node,
            max_tokens=limit if self.small else None,
            logprobs=self.logprobs,
            schema=schema if schema and self.model.takes_schema(schema) else None,
        )
        return Request(self.model, messages, options, self.streamed)


def _count_fields(schema: dict[str, Any]) -> int:
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    return sum(map(_count_fields, inner)) or 1
