"""The graph as a tool, with which an agent asks its own questions."""

from typing import Annotated, Any

from langchain.tools import ToolRuntime
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool, StructuredTool, ToolException

from vic_graph.agents.hosting import Invoking, new_log, report_of
from vic_graph.errors import VicError
from vic_graph.runtime import Calls, calls
from vic_graph.trace import Trace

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
    ) -> Any:
        return calls.run(_asked(graph, question, image_numbers, runtime), new_log())

    async def aask(
        question: _Question, runtime: ToolRuntime[Any, Any], image_numbers: _ImageNumbers = None
    ) -> Any:
        return await calls.arun(_asked(graph, question, image_numbers, runtime), new_log())

    return StructuredTool.from_function(
        ask,
        aask,
        name=name,
        description=description,
        response_format="content_and_artifact",
        handle_tool_error=True,
    )


def _asked(
    graph: Runnable[Any, Any], question: str, numbers: list[int] | None, runtime: Any
) -> Calls[tuple[str, Trace]]:
    asked = {"question": question, "image_numbers": numbers or []}
    try:
        output = yield Invoking(graph, {"messages": runtime.state["messages"], **asked})
    except VicError as error:
        raise ToolException(str(error)) from error
    return report_of(output), output["trace"]
