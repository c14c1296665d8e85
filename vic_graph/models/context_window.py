"""Requests that do not fit a model's context: refused by most servers, cut silently by Ollama."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, BaseMessage

from vic_graph.errors import VicModelError
from vic_graph.images import is_image_block
from vic_graph.images.originals import open_picture

_ADVICE = (
    "Send fewer or smaller images, or give it a larger context: Ollama's default of 4,096 tokens "
    "is raised with OLLAMA_CONTEXT_LENGTH or num_ctx"
)
# The wordings of llama.cpp, Ollama and vLLM, which LangChain does not know.
_OVERFLOW = re.compile(
    r"(?:exceed|longer than|maximum)\w*[ _][\w ]{0,20}context[ _](?:size|length)"
)


class ContextFullError(VicModelError, ContextOverflowError):
    """A request was longer than the model's context."""


def is_overflow(error: Exception) -> bool:
    return isinstance(error, ContextOverflowError) or bool(_OVERFLOW.search(str(error)))


@contextmanager
def explaining_overflow(model: str, node: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, ContextFullError) or not is_overflow(error):
            raise
        raise ContextFullError(
            f"The request of the {node} step does not fit the context of {model}. {_ADVICE}."
        ) from error


def images_dropped(model: str, node: str) -> ContextFullError:
    return ContextFullError(
        f"{model} dropped images that did not fit its context at the {node} step. {_ADVICE}."
    )


def may_drop_images(messages: Sequence[BaseMessage], reply: AIMessage) -> bool:
    """Ollama drops the oldest messages until the rest fit. On /v1, each block is a message."""
    facts = reply.response_metadata
    if facts.get("model_provider") == "ollama":
        messages = messages[:-1]
    elif facts.get("system_fingerprint") != "fp_ollama":
        return False
    return bool(reply.usage_metadata) and any(map(_images, messages))


def without_first_image(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """A request that has as many tokens as the given one only if that lost its first image."""
    first = next(message for message in messages if _images(message))
    content = list(first.content)
    content.remove(_images(first)[0])
    return [m.model_copy(update={"content": content}) if m is first else m for m in messages]


class RequestSize(NamedTuple):
    images: int
    pixels: int
    characters: int

    @classmethod
    def of(cls, messages: Sequence[BaseMessage]) -> "RequestSize":
        sizes = [open_picture(block).size for message in messages for block in _images(message)]
        characters = sum(len(message.text) for message in messages)
        return cls(len(sizes), sum(width * height for width, height in sizes), characters)

    def holds(self, other: "RequestSize") -> bool:
        return all(own >= theirs for own, theirs in zip(self, other, strict=True))


def _images(message: BaseMessage) -> list[Any]:
    return [block for block in message.content if is_image_block(block) and "base64" in block]
