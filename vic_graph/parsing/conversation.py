"""Reading a conversation: the question, the turns before it and the latest images."""

import re
from collections.abc import Iterator, Sequence

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from vic_graph.images import is_image_block

RECENT_MESSAGES = 6
_CHARACTERS_A_MESSAGE = 4000
_SPEAKERS = {"human": "User", "ai": "Assistant", "tool": "Tool"}
_IMAGE_NAME = re.compile(
    r"data:image/|\w\.(?:png|jpe?g|webp|gif|bmp|tiff?|avif|heic|svg)\b", re.IGNORECASE
)


def text_of(message: BaseMessage) -> str:
    """A message's text blocks, a line each."""
    blocks = [message.content] if isinstance(message.content, str) else message.content
    texts = (
        block if isinstance(block, str) else block.get("text")
        for block in blocks
        if isinstance(block, str) or block.get("type") in ("text", "input_text", "output_text")
    )
    return "\n".join(text for text in texts if isinstance(text, str)).strip()


def split_at_question(messages: Sequence[BaseMessage]) -> tuple[Sequence[BaseMessage], str]:
    """The messages before the last user turn, and that turn's text."""
    for position in reversed(range(len(messages))):
        if isinstance(messages[position], HumanMessage):
            return messages[:position], text_of(messages[position])
    return messages, ""


def recent_turns(messages: Sequence[BaseMessage]) -> list[str]:
    """The text of the last few messages, each under its speaker's name."""
    spoken = [message for message in messages if message.type in _SPEAKERS][-RECENT_MESSAGES:]
    return [
        f"{_SPEAKERS[message.type]}: {text[:_CHARACTERS_A_MESSAGE]}"
        for message in spoken
        if (text := text_of(message))
    ]


def without_image_names(text: str) -> str:
    """Hide names such as muller-lyer.png, which would tell a blind planner what to expect."""
    return re.sub(r"\S+", lambda word: "[image]" if _IMAGE_NAME.search(word[0]) else word[0], text)


def host_instructions(messages: Sequence[BaseMessage]) -> list[str]:
    """The text of the host's system messages."""
    return [text for m in messages if isinstance(m, SystemMessage) and (text := text_of(m))]


def images_by_turn(messages: Sequence[BaseMessage]) -> Iterator[list[object]]:
    """Each turn's image blocks, latest turn first. A turn is a user message and what follows."""
    found: list[object] = []
    for message in reversed(messages):
        if message.type in ("human", "tool") and not isinstance(message.content, str):
            found[:0] = [block for block in message.content if is_image_block(block)]
        if isinstance(message, HumanMessage):
            yield found
            found = []
    yield found
