"""The channels of the state keys that are not stored as they are written."""

from collections.abc import Sequence
from typing import Annotated, Any

from langchain_core.messages import AnyMessage
from langgraph.channels import DeltaChannel
from langgraph.graph.message import _messages_delta_reducer

from vic_graph.images.blocks import Picture


def _keep_last(_: Any, writes: Sequence[Any]) -> Any:
    return writes[-1]


def _merge(stored: dict[str, Any], writes: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return {key: value for part in (stored, *writes) for key, value in part.items()}


# A delta channel stores an image once, where a plain one may copy it into every checkpoint.
# LangGraph's own reducer for it is the only one under which every message keeps its id.
MESSAGES = DeltaChannel(_messages_delta_reducer)
Messages = Annotated[list[AnyMessage], MESSAGES]
Pictures = Annotated[list[Picture], DeltaChannel(_keep_last, snapshot_frequency=10)]
Originals = Annotated[dict[str, Any], DeltaChannel(_merge, snapshot_frequency=1000)]
