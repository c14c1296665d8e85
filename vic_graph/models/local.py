"""`local:` models: a LangChain chat model over transformers, which loads on first use."""

import asyncio
import importlib.util
import queue
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any, Final, Literal, Self

from langchain_core.callbacks import AsyncCallbackManagerForLLMRun, CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import agenerate_from_stream, generate_from_stream
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from pydantic import Field

from vic_graph.errors import MissingExtraError, VicInputError
from vic_graph.models.embedded.job import Event, Finished, Job
from vic_graph.models.embedded.worker import worker_for

DEFAULT_TILES: Final = 1
_TILES = {"": DEFAULT_TILES} | {f"tiles={count}": count for count in (1, 5, 10, 17)}


class LocalVisionModel(BaseChatModel):
    """A Hugging Face vision model in this process. Decoding is greedy.

    Instances with the same `model_id` share one copy of the weights, and their calls one batch.
    """

    model_id: str
    """A Hugging Face id or a folder."""
    tiles: Literal[1, 5, 10, 17] = DEFAULT_TILES
    """For the SmolVLM family: an overview alone, or with a grid of up to 2×2, 3×3 or 4×4 crops."""
    max_tokens: int = Field(512, ge=1)

    @classmethod
    def from_name(cls, name: str) -> Self:
        """From what follows "local:", such as "HuggingFaceTB/SmolVLM-500M-Instruct?tiles=5"."""
        model_id, _, option = name.partition("?")
        if not model_id or option not in _TILES:
            raise VicInputError(
                f"Cannot read local:{name}. Write local:ID, or local:ID?tiles=N for 1, 5, 10 or 17."
            )
        if not all(map(importlib.util.find_spec, ("torch", "transformers", "cachetools"))):
            raise MissingExtraError(f"The model local:{name}", "local")
        return cls.model_validate({"model_id": model_id, "tiles": _TILES[option]})

    @property
    def model_name(self) -> str:
        tiling = "" if self.tiles == DEFAULT_TILES else f"?tiles={self.tiles}"
        return f"local:{self.model_id}{tiling}"

    @property
    def _llm_type(self) -> str:
        return "local-vision"

    @property
    def _identifying_params(self) -> dict[str, Any]:
        return {"model_name": self.model_name, "max_tokens": self.max_tokens}

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        return generate_from_stream(self._stream(messages, stop, **kwargs))

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        return await agenerate_from_stream(self._astream(messages, stop, **kwargs))

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        job = self._submit(messages, stop, kwargs, events.put)
        try:
            while isinstance(event := events.get(), str):
                yield _chunk(event, kwargs)
            yield _chunk(event, kwargs)
        finally:
            job.abandoned = True

    async def _astream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> AsyncIterator[ChatGenerationChunk]:
        events: asyncio.Queue[Event] = asyncio.Queue()
        loop = asyncio.get_running_loop()
        job = self._submit(
            messages, stop, kwargs, lambda e: loop.call_soon_threadsafe(events.put_nowait, e)
        )
        try:
            while isinstance(event := await events.get(), str):
                yield _chunk(event, kwargs)
            yield _chunk(event, kwargs)
        finally:
            job.abandoned = True

    def _submit(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None,
        options: dict[str, Any],
        deliver: Callable[[Event], object],
    ) -> Job:
        limit = options.get("max_tokens") or self.max_tokens
        job = Job(messages, self.tiles, limit, stop or [], deliver)
        worker_for(self.model_id).submit(job)
        return job


def _chunk(event: Event, options: dict[str, Any]) -> ChatGenerationChunk:
    if isinstance(event, Exception):
        raise event
    if not isinstance(event, Finished):
        return ChatGenerationChunk(message=AIMessageChunk(content=event))
    usage = UsageMetadata(
        input_tokens=event.input_tokens,
        output_tokens=event.output_tokens,
        total_tokens=event.input_tokens + event.output_tokens,
        input_token_details={"cache_read": event.cached_tokens},
    )
    metadata: dict[str, Any] = {"finish_reason": event.reason, "work_seconds": event.seconds}
    if options.get("logprobs"):  # In OpenAI's form.
        tokens = [{"token": token, "logprob": logprob} for token, logprob in event.logprobs]
        metadata["logprobs"] = {"content": tokens}
    last = AIMessageChunk(
        content="", usage_metadata=usage, response_metadata=metadata, chunk_position="last"
    )
    return ChatGenerationChunk(message=last)
