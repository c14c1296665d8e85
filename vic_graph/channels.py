"""The channels of the state keys that are not stored as they are written."""

from collections.abc import Sequence
from functools import reduce
from itertools import islice
from typing import Any

from langgraph.channels import DeltaChannel
from langgraph.graph import message

from vic_graph.conversation.numbering import attachments_in

_OFTEN, _SELDOM = 100, 1000
"""Writes between two snapshots of a whole value. A turn writes two messages."""
_FEW_IMAGES = 10


def _keep_last(_: Any, writes: Sequence[Any]) -> Any:
    return writes[-1]


def _merge(stored: dict[str, Any], writes: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return {key: value for part in (stored, *writes) for key, value in part.items()}


def _add_each(stored: Any, writes: Sequence[Any]) -> Any:
    return reduce(message.add_messages, writes, stored)


# LangGraph stores an id with a message given as a string or a tuple only under its own reducer,
# which has no public name. Were it to go, such a message would only get a new id at each read.
_add_messages = getattr(message, "_messages_delta_reducer", _add_each)


class _Conversation(DeltaChannel[Any]):
    """A snapshot spares later turns a walk through the history, but copies every image again."""

    def update(self, values: Sequence[Any]) -> bool:
        if not super().update(values):
            return False
        has_many_images = any(islice(attachments_in(self.get()), _FEW_IMAGES, None))
        self.snapshot_frequency = _SELDOM if has_many_images else _OFTEN
        return True


# A delta channel stores an image once, where a plain one may copy it into every checkpoint.
MESSAGES = _Conversation(_add_messages, snapshot_frequency=_SELDOM)
PICTURES: DeltaChannel[Any] = DeltaChannel(_keep_last, snapshot_frequency=10)
ORIGINALS: DeltaChannel[Any] = DeltaChannel(_merge, snapshot_frequency=_SELDOM)
