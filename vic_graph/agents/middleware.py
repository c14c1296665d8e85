"""Middleware that readies an agent's images, and examines them before it answers."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from itertools import takewhile
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AnyMessage
from langchain_core.runnables import Runnable
from langgraph.runtime import Runtime

from vic_graph.agents import hosting
from vic_graph.agents.hosting import HostState, Invoking, built_with, new_log, with_note
from vic_graph.conversation.messages import describe_unseen, recent_turns, text_of
from vic_graph.conversation.numbering import ConversationImages, attachments_in, is_picture_block
from vic_graph.conversation.relaying import ImageRelay
from vic_graph.conversation.turn import BadQuestionError
from vic_graph.errors import BadImageError, VicError, VicModelError
from vic_graph.images import pdf
from vic_graph.images.blocks import stated_type
from vic_graph.images.formats import PDF
from vic_graph.run import Run
from vic_graph.runtime import Calls, InThread, Update, calls
from vic_graph.settings import VicSettings, run_settings, stored_settings

_NOTE_OPENING = "[Not from the user: a vision model's report on the images of this turn.]"
# Any other error is in the set-up, and is for the developer to see.
_NOTED_ERRORS = (BadImageError, BadQuestionError, VicModelError)


class ImageMiddleware(AgentMiddleware[Any, Any]):
    """Send the agent's model each image, and each page of a PDF, as a PNG or JPEG with no metadata.

    Use it beside the tool. `VicMiddleware` does this too. The stored conversation is not changed.

    Args:
        graph: What `create_vic_graph` returned. Its `trust_inputs` and `max_image_side` apply.
    """

    def __init__(self, graph: Runnable[Any, Any]) -> None:
        self.graph = graph
        built = built_with(graph)
        self._defaults: VicSettings = built.defaults if built else VicSettings()
        self._relay = ImageRelay(
            max_side=self._defaults.max_image_side,
            trust_inputs=bool(built and built.trust_inputs),
        )

    def wrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], ModelResponse[Any]],
    ) -> ModelResponse[Any]:
        return handler(self._rewritten(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(await asyncio.to_thread(self._rewritten, request))

    def _rewritten(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        return request.override(messages=self._converted(request))

    def _converted(
        self, request: ModelRequest[Any], refused_ids: Collection[str | None] = ()
    ) -> list[AnyMessage]:
        context = request.runtime.context if request.runtime else None
        can_search = run_settings(self._defaults, context).evidence
        return self._relay.convert(request.messages, refused_ids, can_search=can_search)


class VicMiddleware(ImageMiddleware):
    """Run the graph once for a user turn that asks about images, before the agent's model.

    The findings and the answer join the user's message in each model request of that turn. They
    never enter the stored conversation. The agent's state gains `vic_trace` and, with a schema,
    `vic_response`: each is None after a turn that the graph did not answer.

    If a turn's images are unusable, the agent's model gets the reason in their place.

    Args:
        graph: What `create_vic_graph` returned.
        follow_ups: Also run for a turn of text alone, if one text-only call finds that it is about
            an earlier image.
    """

    state_schema = HostState

    def __init__(self, graph: Runnable[Any, Any], *, follow_ups: bool = False) -> None:
        super().__init__(graph)
        self.follow_ups = follow_ups

    def before_agent(self, state: HostState, runtime: Runtime[Any]) -> Any:
        return calls.run(self._examine(state, runtime.context, log := new_log()), log)

    async def abefore_agent(self, state: HostState, runtime: Runtime[Any]) -> Any:
        return await calls.arun(self._examine(state, runtime.context, log := new_log()), log)

    def _examine(self, state: HostState, context: object, log: calls.CallLog) -> Calls[Update]:
        messages, spent = state["messages"], {}
        if not self._asks_about_images(messages, context):
            return _noted("")
        if (built := built_with(self.graph)) and not any(attachments_in(_user_turn(messages))):
            settings = stored_settings(run_settings(self._defaults, context))
            run: Run[Any] = Run({"resolved_settings": settings, "stage": ""}, built, log)
            if not (yield from _is_about_earlier_images(run, messages)):
                return _noted("") | {"vic_is_off_topic": True}
            spent = run.spent()
        try:
            output = yield Invoking(self.graph, {"messages": messages})
        except _NOTED_ERRORS as error:
            return _noted_failure(error, state)
        trace = output["trace"] | {key: spent[key] + output["trace"][key] for key in spent}
        kept = {"vic_trace": trace, "vic_response": hosting.response_of(output)}
        return _noted(hosting.report_of(output)) | kept

    def _asks_about_images(self, messages: Sequence[AnyMessage], context: object) -> bool:
        turn = _user_turn(messages)
        has_text = any(map(text_of, turn))
        attachments = attachments_in(messages if self.follow_ups and has_text else turn)
        blocks = (block for *_, block in attachments if is_picture_block(block))
        # Without the extra, the agent's provider is left to read a PDF.
        readable = (block for block in blocks if stated_type(block) != PDF or pdf.is_installed())
        return (has_text or self._has_schema(context)) and any(readable)

    def _has_schema(self, context: object) -> bool:
        """A schema is a question in itself."""
        if not (built := built_with(self.graph)):
            return False
        settings = run_settings(built.defaults, context)
        return bool(settings.response_schema or built.response_format)

    def _rewritten(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        state: Mapping[str, Any] = request.state
        messages = self._converted(request, set(state.get("vic_refused_ids", [])))
        note = state.get("vic_note", "")
        return request.override(messages=with_note(messages, note and f"{_NOTE_OPENING}\n{note}"))


def _is_about_earlier_images(run: Run[Any], messages: Sequence[AnyMessage]) -> Calls[bool]:
    trusted = run.resources.trust_inputs
    images = yield InThread(lambda: ConversationImages(messages, trusted=trusted).images)
    told = describe_unseen(messages, images), recent_turns(messages, images)
    return (yield from run.planner.is_about_images(*told))


def _noted(note: str) -> dict[str, Any]:
    return {"vic_note": note, "vic_trace": None, "vic_response": None, "vic_is_off_topic": False}


def _noted_failure(error: VicError, state: HostState) -> dict[str, Any]:
    update = _noted(f"The images could not be examined. {error}")
    if isinstance(error, BadImageError):
        ids = [message.id for message in _user_turn(state["messages"])]
        update["vic_refused_ids"] = state.get("vic_refused_ids", []) + ids
    return update


def _user_turn(messages: Sequence[AnyMessage]) -> Sequence[AnyMessage]:
    """What the user has sent since the agent last spoke."""
    unanswered = takewhile(lambda message: message.type != "ai", reversed(messages))
    return [message for message in unanswered if message.type == "human"][::-1]
