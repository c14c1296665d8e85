"""What the tool and the middleware share: the agent's state, and speaking to its model."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentState
from langchain.agents.middleware.types import OmitFromInput, PrivateStateAttr
from langchain_core.messages import AnyMessage
from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langgraph.constants import TAG_HIDDEN, TAG_NOSTREAM
from pydantic import TypeAdapter

from vic_graph.display.report import report
from vic_graph.graph import resources_of
from vic_graph.models.wrappers import models_in
from vic_graph.run import Resources
from vic_graph.runtime.budget import ByteBudget
from vic_graph.runtime.calls import CallLog

# The agent speaks to the user, not the graph. The first tag keeps the graph's tokens out of
# the agent's message stream, and the second its finished reply.
UNHEARD: RunnableConfig = {"tags": [TAG_NOSTREAM, TAG_HIDDEN]}
_JSON: TypeAdapter[Any] = TypeAdapter(Any)


class HostState(AgentState[Any]):
    vic_trace: NotRequired[Annotated[dict[str, Any] | None, OmitFromInput]]
    vic_response: NotRequired[Annotated[Any, OmitFromInput]]
    vic_note: NotRequired[Annotated[str, PrivateStateAttr]]
    vic_refused_ids: NotRequired[Annotated[list[str | None], PrivateStateAttr]]
    vic_is_off_topic: NotRequired[Annotated[bool, PrivateStateAttr]]
    vic_check: NotRequired[Annotated[dict[str, Any] | None, OmitFromInput]]
    vic_first_try: NotRequired[Annotated[dict[str, Any] | None, PrivateStateAttr]]
    vic_to_review: NotRequired[Annotated[Any, PrivateStateAttr]]


@dataclass(frozen=True)
class Invoking:
    """Work for a generator, so that a hook is written once for `invoke` and `ainvoke`."""

    runnable: Runnable[Any, Any]
    input: Any
    options: Mapping[str, Any] = field(default_factory=dict)

    def run(self, log: CallLog) -> Any:
        return self.runnable.invoke(self.input, UNHEARD, **self.options)

    async def arun(self, log: CallLog) -> Any:
        return await self.runnable.ainvoke(self.input, UNHEARD, **self.options)


def new_log() -> CallLog:
    return CallLog(ensure_config(), ByteBudget())


def built_with(graph: Runnable[Any, Any]) -> Resources | None:
    return resources_of(models_in(graph)[0][0])  # Inside any retry, binding or fallbacks.


def report_of(output: Mapping[str, Any]) -> str:
    value = response_of(output)
    answer = output["answer"] if value is None else json.dumps(value, ensure_ascii=False)
    return report(answer, output["trace"])


def response_of(output: Mapping[str, Any]) -> Any:
    return _JSON.dump_python(output.get("structured_response"), mode="json", by_alias=True)


def with_note(messages: Sequence[AnyMessage], note: str) -> list[AnyMessage]:
    """It joins the user's last message, and no system one: an image's text may be a stranger's."""
    noted = list(messages)
    if note and (users := [n for n, message in enumerate(noted) if message.type == "human"]):
        asked = noted[users[-1]]
        own: Any = asked.content or []
        blocks = [{"type": "text", "text": own}] if isinstance(own, str) else own
        added = {"type": "text", "text": f"\n\n{note}"}
        noted[users[-1]] = asked.model_copy(update={"content": [*blocks, added]})
    return noted
