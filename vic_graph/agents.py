"""The graph inside a LangChain agent: as a tool that it may call, or as middleware."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from itertools import takewhile
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import OmitFromInput, PrivateStateAttr
from langchain.tools import ToolRuntime
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langgraph.constants import TAG_HIDDEN, TAG_NOSTREAM
from langgraph.runtime import Runtime
from pydantic import TypeAdapter

from vic_graph.conversation.messages import text_of
from vic_graph.conversation.numbering import attachments_in, is_picture_block, listed
from vic_graph.conversation.relaying import ImageRelay
from vic_graph.conversation.turn import BadQuestionError
from vic_graph.errors import BadImageError, VicError, VicModelError
from vic_graph.images import pdf
from vic_graph.images.blocks import stated_type
from vic_graph.images.formats import PDF
from vic_graph.models.wrappers import models_in
from vic_graph.prompts.composing import paragraphs, section
from vic_graph.settings import VicSettings, run_settings
from vic_graph.summaries import figure, leaves, premise_line, source_line
from vic_graph.trace import RATING_DOUBTS, Trace

__all__ = ["ImageMiddleware", "VicMiddleware", "create_vic_tool"]

# The agent speaks to the user, not the graph. The first tag keeps the graph's tokens out of
# the agent's message stream, and the second its finished reply.
_UNHEARD: RunnableConfig = {"tags": [TAG_NOSTREAM, TAG_HIDDEN]}

_TOOL_DESCRIPTION = (
    "Look carefully at the latest images or PDF in this conversation, or at the images that you "
    "name, and answer one question about them. Use it when the answer depends on what an image "
    "shows: counts, positions, sizes, text or small details. It returns what was seen, then the "
    "answer."
)
_Question = Annotated[str, "A complete question about the images, with any options to choose from."]
_ImageNumbers = Annotated[
    list[int] | None,
    "Which images to look at. They are numbered from 1 through the whole conversation, those from "
    "tools too, and each page of a document counts as one. -1 is the latest. Leave this out for "
    "the latest turn's images.",
]
_NOTE_OPENING = "[Not from the user: a vision model's report on the images of this turn.]"
# Any other error is in the set-up, and is for the developer to see.
_NOTED_ERRORS = (BadImageError, BadQuestionError, VicModelError)
_JSON: TypeAdapter[Any] = TypeAdapter(Any)


def create_vic_tool(
    graph: Runnable[Any, Any],
    *,
    name: str = "ask_about_images",
    description: str = _TOOL_DESCRIPTION,
) -> BaseTool:
    """Make a tool with which an agent asks its own question about the conversation's images.

    The tool message holds the findings and the answer, and its `artifact` the trace. Bad input
    or a refusal comes back as a tool message with status "error".

    Args:
        graph: What `create_vic_graph` returned.
        name: The tool's name.
        description: Tells the agent when to call it.
    """

    def ask(
        question: _Question, runtime: ToolRuntime[Any, Any], image_numbers: _ImageNumbers = None
    ) -> tuple[str, Trace]:
        try:
            output = graph.invoke(_tool_input(question, image_numbers, runtime), _UNHEARD)
        except VicError as error:
            raise ToolException(str(error)) from error
        return _report(output), output["trace"]

    async def aask(
        question: _Question, runtime: ToolRuntime[Any, Any], image_numbers: _ImageNumbers = None
    ) -> tuple[str, Trace]:
        try:
            output = await graph.ainvoke(_tool_input(question, image_numbers, runtime), _UNHEARD)
        except VicError as error:
            raise ToolException(str(error)) from error
        return _report(output), output["trace"]

    return StructuredTool.from_function(
        ask,
        aask,
        name=name,
        description=description,
        response_format="content_and_artifact",
        handle_tool_error=True,
    )


def _tool_input(
    question: str, image_numbers: list[int] | None, runtime: ToolRuntime[Any, Any]
) -> dict[str, Any]:
    messages = runtime.state["messages"]
    return {"messages": messages, "question": question, "image_numbers": image_numbers or []}


class _State(AgentState[Any]):
    vic_trace: NotRequired[Annotated[dict[str, Any] | None, OmitFromInput]]
    vic_response: NotRequired[Annotated[Any, OmitFromInput]]
    vic_note: NotRequired[Annotated[str, PrivateStateAttr]]
    vic_refused_ids: NotRequired[Annotated[list[str | None], PrivateStateAttr]]


class ImageMiddleware(AgentMiddleware[Any, Any]):
    """Send the agent's model each image, and each page of a PDF, as a PNG or JPEG with no metadata.

    Use it beside the tool. `VicMiddleware` does this too. The stored conversation is not changed.

    Args:
        graph: What `create_vic_graph` returned. Its `trust_inputs` and `max_image_side` apply.
    """

    def __init__(self, graph: Runnable[Any, Any]) -> None:
        self.graph = graph
        built = _built_with(graph)
        self._defaults: VicSettings = built.get("defaults", VicSettings())
        self._relay = ImageRelay(
            max_side=self._defaults.max_image_side,
            trust_inputs=built.get("trust_inputs", False),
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
        follow_ups: Also run for a turn of text alone, once the conversation has an image.
    """

    state_schema = _State

    def __init__(self, graph: Runnable[Any, Any], *, follow_ups: bool = False) -> None:
        super().__init__(graph)
        self.follow_ups = follow_ups

    def before_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        if not self._asks_about_images(state["messages"], runtime.context):
            return _noted("")
        try:
            return _noted_output(self.graph.invoke({"messages": state["messages"]}, _UNHEARD))
        except _NOTED_ERRORS as error:
            return _noted_failure(error, state)

    async def abefore_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        if not self._asks_about_images(state["messages"], runtime.context):
            return _noted("")
        try:
            output = await self.graph.ainvoke({"messages": state["messages"]}, _UNHEARD)
        except _NOTED_ERRORS as error:
            return _noted_failure(error, state)
        return _noted_output(output)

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
        if not (built := _built_with(self.graph)):
            return False
        settings = run_settings(built["defaults"], context)
        return bool(settings.response_schema or built["resources"].response_format)

    def _rewritten(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        state: Mapping[str, Any] = request.state
        messages = self._converted(request, set(state.get("vic_refused_ids", [])))
        users = [index for index, message in enumerate(messages) if message.type == "human"]
        if state.get("vic_note") and users:
            # Text in an image may be a stranger's, so the note goes in no system message.
            note = {"type": "text", "text": f"\n\n{_NOTE_OPENING}\n{state['vic_note']}"}
            asked = messages[users[-1]]
            messages[users[-1]] = asked.model_copy(update={"content": [*_blocks(asked), note]})
        return request.override(messages=messages)


def _built_with(graph: Any) -> Mapping[str, Any]:
    """The keywords that `create_vic_graph` gave the first node, or none for another runnable."""
    graph, _ = models_in(graph)[0]  # Inside any retry, binding or fallbacks.
    try:
        return dict(graph.nodes["prepare"].bound.func.keywords)
    except (AttributeError, KeyError):
        return {}


def _report(output: Mapping[str, Any]) -> str:
    trace, value = output["trace"], _response(output)
    answer = output["answer"] if value is None else json.dumps(value, ensure_ascii=False)
    numbers, premises = trace.get("images", [1]), trace.get("premises", [])
    return paragraphs(
        f"Looked at: {listed(numbers)}" if numbers != [1] else "",
        section("The question takes for granted", [f"- {premise_line(p)}" for p in premises]),
        section("Findings", [f"- {finding}" for finding in trace["rationales"]]),
        section("Printed in the image", _sources(trace)),
        section("Warnings", trace["warnings"]),
        _confidence(trace),
        f"Answer: {answer}",
    )


def _sources(trace: Trace) -> list[str]:
    parts = [(f"{path}: ", leaf) for path, leaf in leaves(trace.get("fields", {}))] or [("", trace)]
    return [f"- {name}{source_line(s)}" for name, part in parts for s in part.get("sources", ())]


def _confidence(trace: Trace) -> str:
    if trace.get("unsure") is None:
        return ""
    line = f"Confidence: {figure(trace['confidence'])}{' (unsure)' if trace['unsure'] else ''}"
    doubted = [path for path, leaf in leaves(trace["fields"]) if leaf["unsure"]]
    if reasons := [doubt for doubt in trace.get("doubts", ()) if doubt not in RATING_DOUBTS]:
        line += f"\nDoubts: {', '.join(reasons)}"
    return f"{line}\nUnsure of: {', '.join(doubted)}" if doubted else line


def _response(output: Mapping[str, Any]) -> Any:
    return _JSON.dump_python(output.get("structured_response"), mode="json", by_alias=True)


def _noted(note: str) -> dict[str, Any]:
    return {"vic_note": note, "vic_trace": None, "vic_response": None}


def _noted_output(output: Mapping[str, Any]) -> dict[str, Any]:
    kept = {"vic_trace": output["trace"], "vic_response": _response(output)}
    return _noted(_report(output)) | kept


def _noted_failure(error: VicError, state: _State) -> dict[str, Any]:
    update = _noted(f"The images could not be examined. {error}")
    if isinstance(error, BadImageError):
        ids = [message.id for message in _user_turn(state["messages"])]
        update["vic_refused_ids"] = state.get("vic_refused_ids", []) + ids
    return update


def _user_turn(messages: Sequence[AnyMessage]) -> list[HumanMessage]:
    """What the user has sent since the agent last spoke."""
    unanswered = takewhile(lambda message: not isinstance(message, AIMessage), reversed(messages))
    return [message for message in unanswered if isinstance(message, HumanMessage)][::-1]


def _blocks(message: AnyMessage) -> Sequence[str | dict[str, Any]]:
    if isinstance(message.content, str):
        return [{"type": "text", "text": message.content}] if message.content else []
    return message.content
