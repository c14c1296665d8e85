"""The one builder of requests: it puts images, prompts and limits together for one model."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, cast

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from vic_graph.images.blocks import Picture
from vic_graph.models import CallOptions, ModelHandle, Reply
from vic_graph.prompts import standard
from vic_graph.prompts.composing import paragraphs
from vic_graph.prompts.style import Style
from vic_graph.runtime.calls import Request
from vic_graph.runtime.image_blocks import picture_blocks
from vic_graph.settings import VicSettings
from vic_graph.views.cropping import View

_TOKENS_A_FIELD = 64


class Focus(NamedTuple):
    """What the call for one field gets: its own excerpt, and perhaps one view and nothing else."""

    printed: str
    view: View | None = None


@dataclass(frozen=True)
class RequestBuilder:
    label: str
    """What the trace calls these calls."""
    model: ModelHandle
    style: Style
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

    def prompt(self, setting: str) -> str:
        """A prompt that was set is always used as written."""
        text: str = getattr(self.settings, setting)
        is_set = setting in self.settings.model_fields_set
        return text if is_set else self.style.prompts.get(setting, text)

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

    def with_logprobs(self) -> Self:
        return replace(self, logprobs=self.model.gives_logprobs)

    def blind(self, instructions: str, text: str) -> Request:
        """A call with no image."""
        system = [SystemMessage(instructions)] if instructions else []
        return self._request([*system, HumanMessage(text)])

    def by_example(self, instruction: str, text: str) -> Request:
        """A call with no image, after the style's worked examples as turns."""

        def quoted(text: str) -> HumanMessage:
            # The instruction comes last, since a very small model obeys whatever it read last.
            return HumanMessage(f'"{" ".join(text.split())}"\n{instruction}')

        examples = self.style.examples[self.label]
        turns = [turn for asked, reply in examples for turn in (quoted(asked), AIMessage(reply))]
        return self._request([*turns, quoted(text)])

    def looking(self, *parts: str, schema: dict[str, Any] | None = None) -> Request:
        """A call that opens with the images, so that a turn's calls share a cached prefix."""
        blocks = picture_blocks(
            self.pictures,
            self.views,
            among_others=self.among_others,
            as_tiles=self.as_tiles and self.model.profile.takes_tiles,
            captions=self.style.captions,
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
        shown = [*self.pictures, *(view.block for view in self.views)]
        size = sum(len(block["base64"]) for block in shown)
        return replace(self._request(messages, schema), image_bytes=size)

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
        limit = self.style.max_tokens.get(self.label, self.style.max_answer_tokens)
        if limit and schema:
            limit += _TOKENS_A_FIELD * _count_fields(schema)
        options = CallOptions(
            node=self.label,
            max_tokens=limit,
            logprobs=self.logprobs,
            schema=schema if schema and self.model.takes_schema(schema) else None,
        )
        return Request(self.model, messages, options, self.streamed)


def _count_fields(schema: dict[str, Any]) -> int:
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    return sum(map(_count_fields, inner)) or 1
