"""The graph inside a LangChain agent: as a tool that it may call, or as middleware."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from itertools import takewhile
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import PrivateStateAttr
from langchain.tools import ToolRuntime
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langgraph.constants import TAG_HIDDEN, TAG_NOSTREAM
from langgraph.runtime import Runtime

from vic_graph.errors import VicError, VicInputError
from vic_graph.images import is_image_block
from vic_graph.parsing.conversation import images_by_turn, text_of
from vic_graph.prompts.requests import paragraphs, section
from vic_graph.trace import Trace

__all__ = ["VicMiddleware", "create_vic_tool"]

# The agent speaks to the user, not the graph. The first tag keeps the graph's tokens out of
# the agent's message stream, and the second its finished reply.
_UNHEARD: RunnableConfig = {"tags": [TAG_NOSTREAM, TAG_HIDDEN]}

_TOOL_DESCRIPTION = (
    "Look carefully at the latest images in this conversation and answer one question about "
    "them. Use it when the answer depends on what an image shows: counts, positions, sizes, "
    "text or small details. It returns what was seen, then the answer."
)
_Question = Annotated[str, "A complete question about the images, with any options to choose from."]
_NOTE_OPENING = "[Not from the user: a vision model's report on the images of this turn.]"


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

    def ask(question: _Question, runtime: ToolRuntime[Any, Any]) -> tuple[str, Trace]:
        try:
            output = graph.invoke(_tool_input(question, runtime.state["messages"]), _UNHEARD)
        except VicError as error:
            raise ToolException(str(error)) from error
        return _report(output), output["trace"]

    async def aask(question: _Question, runtime: ToolRuntime[Any, Any]) -> tuple[str, Trace]:
        try:
            output = await graph.ainvoke(_tool_input(question, runtime.state["messages"]), _UNHEARD)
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


def _tool_input(question: str, messages: Sequence[AnyMessage]) -> dict[str, Any]:
    # Given as `images`, a bad one in this turn is an error, and no older one stands in for it.
    return {"messages": messages, "question": question, "images": next(images_by_turn(messages))}


class _State(AgentState[Any]):
    vic_note: NotRequired[Annotated[str, PrivateStateAttr]]
    vic_refused_ids: NotRequired[Annotated[list[str | None], PrivateStateAttr]]


class VicMiddleware(AgentMiddleware[_State, Any]):
    """Run the graph once for a user turn that asks about images, before the agent's model.

    The findings and the answer join the user's message in each model request of that turn. They
    never enter the stored conversation. If the graph refuses the input, the model gets the
    reason in place of the images. Other turns pass through.

    Args:
        graph: What `create_vic_graph` returned.
    """

    state_schema = _State

    def __init__(self, graph: Runnable[Any, Any]) -> None:
        self.graph = graph

    def before_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        if not (inputs := _turn_input(state["messages"])):
            return {"vic_note": ""}
        try:
            return {"vic_note": _report(self.graph.invoke(inputs, _UNHEARD))}
        except VicError as error:
            return _note_failure(error, state)

    async def abefore_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        if not (inputs := _turn_input(state["messages"])):
            return {"vic_note": ""}
        try:
            return {"vic_note": _report(await self.graph.ainvoke(inputs, _UNHEARD))}
        except VicError as error:
            return _note_failure(error, state)

    def wrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], ModelResponse[Any]],
    ) -> ModelResponse[Any]:
        return handler(_with_note(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(_with_note(request))


def _report(output: Mapping[str, Any]) -> str:
    return paragraphs(
        section("Findings", [f"- {finding}" for finding in output["trace"]["rationales"]]),
        section("Warnings", output["trace"]["warnings"]),
        f"Answer: {output['answer']}",
    )


def _user_turn(messages: Sequence[AnyMessage]) -> list[HumanMessage]:
    """What the user has sent since the agent last spoke."""
    unanswered = takewhile(lambda message: not isinstance(message, AIMessage), reversed(messages))
    return [message for message in unanswered if isinstance(message, HumanMessage)][::-1]


def _turn_input(messages: Sequence[AnyMessage]) -> dict[str, Any] | None:
    """The graph's input if the turn has images and text, which may come in separate messages."""
    turn = _user_turn(messages)
    blocks = [block for message in turn for block in _blocks(message)]
    if not any(map(is_image_block, blocks)) or not any(map(text_of, turn)):
        return None
    ids = {message.id for message in turn}
    return {"messages": [*(m for m in messages if m.id not in ids), HumanMessage(blocks)]}


def _note_failure(error: VicError, state: _State) -> dict[str, Any]:
    update: dict[str, Any] = {"vic_note": f"The images could not be examined. {error}"}
    # A provider would reject a broken image too, or fetch an address that the graph refused.
    if isinstance(error, VicInputError):
        ids = [message.id for message in _user_turn(state["messages"])]
        update["vic_refused_ids"] = state.get("vic_refused_ids", []) + ids
    return update


def _with_note(request: ModelRequest[Any]) -> ModelRequest[Any]:
    state: Mapping[str, Any] = request.state
    refused = set(state.get("vic_refused_ids", []))
    messages = [_without_images(m) if m.id in refused else m for m in request.messages]
    users = [index for index, message in enumerate(messages) if isinstance(message, HumanMessage)]
    if state.get("vic_note") and users:
        # Text in an image may be a stranger's, so the note goes in no system message.
        note = {"type": "text", "text": f"\n\n{_NOTE_OPENING}\n{state['vic_note']}"}
        asked = messages[users[-1]]
        messages[users[-1]] = asked.model_copy(update={"content": [*_blocks(asked), note]})
    return request.override(messages=messages)


def _without_images(message: AnyMessage) -> AnyMessage:
    gap = {"type": "text", "text": "[image left out]"}
    blocks = [gap if is_image_block(block) else block for block in _blocks(message)]
    return message.model_copy(update={"content": blocks})


def _blocks(message: AnyMessage) -> Sequence[str | dict[str, Any]]:
    if isinstance(message.content, str):
        return [{"type": "text", "text": message.content}] if message.content else []
    return message.content
