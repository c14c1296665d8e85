"""The one way that nodes call a model: timed, recorded, and checked for a reply that failed."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import get_executor_for_config, merge_configs
from langgraph.constants import TAG_NOSTREAM

from vic_graph.errors import VicModelError
from vic_graph.models.names import model_name
from vic_graph.parsing.lists import without_thinking
from vic_graph.trace import Call

_OUT_OF_TOKENS = {"length", "max_tokens", "max_output_tokens"}
_BLOCKED = {
    "blocklist",
    "content_filter",
    "image_prohibited_content",
    "image_safety",
    "prohibited_content",
    "recitation",
    "refusal",
    "safety",
    "spii",
}


class Reply(NamedTuple):
    call: Call
    cut_off: bool
    failure: str | None
    """Why the reply cannot be used, such as "gave an empty reply"."""
    message: AIMessage | None = None
    """None where the reply was paid for by another run."""

    @property
    def text(self) -> str:
        return self.call["reply"]

    def require(self) -> list[str]:
        """Raise if the reply failed. Otherwise return the warnings that it deserves."""
        node = self.call["node"]
        if self.failure:
            raise VicModelError(f"{self.call['model']} {self.failure} at the {node} step.")
        return [f"The {node} reply was cut off at the token limit."] if self.cut_off else []


@dataclass(frozen=True)
class Request:
    """One call, which can be made from sync or async code."""

    node: str
    model: BaseChatModel
    messages: list[BaseMessage]
    options: dict[str, Any]
    streamed: bool = False
    """Whether its tokens belong in the graph's `messages` stream."""

    def run(self, config: RunnableConfig) -> Reply:
        started = time.perf_counter()
        message = self.model.invoke(self.messages, self._config(config), **self.options)
        return self._reply(message, started)

    async def arun(self, config: RunnableConfig) -> Reply:
        started = time.perf_counter()
        message = await self.model.ainvoke(self.messages, self._config(config), **self.options)
        return self._reply(message, started)

    def _config(self, config: RunnableConfig) -> RunnableConfig:
        return config if self.streamed else merge_configs(config, {"tags": [TAG_NOSTREAM]})

    def _reply(self, message: AIMessage, started: float) -> Reply:
        usage: Any = message.usage_metadata or {}
        call = Call(
            node=self.node,
            model=model_name(self.model),
            reply=str(message.text),
            input_tokens=usage.get("input_tokens"),
            output_tokens=usage.get("output_tokens"),
            cached_tokens=usage.get("input_token_details", {}).get("cache_read"),
            seconds=round(time.perf_counter() - started, 3),
        )
        reason = _finish_reason(message)
        return Reply(call, reason in _OUT_OF_TOKENS, _failure(message, reason), message)


@dataclass(frozen=True)
class Together:
    """Calls made side by side, whose replies come back in order."""

    requests: Sequence[Request]

    def run(self, config: RunnableConfig) -> list[Reply]:
        with get_executor_for_config(self._limited(config)) as executor:
            return list(executor.map(lambda request: request.run(config), self.requests))

    async def arun(self, config: RunnableConfig) -> list[Reply]:
        slots = asyncio.Semaphore(self._limited(config)["max_concurrency"] or 1)

        async def run(request: Request) -> Reply:
            async with slots:
                return await request.arun(config)

        tasks = [asyncio.create_task(run(request)) for request in self.requests]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    def _limited(self, config: RunnableConfig) -> RunnableConfig:
        return {"max_concurrency": config.get("max_concurrency") or len(self.requests)}


def _finish_reason(message: AIMessage) -> str:
    facts = message.response_metadata
    reason = (
        facts.get("finish_reason")
        or facts.get("stop_reason")
        or facts.get("done_reason")
        or (facts.get("incomplete_details") or {}).get("reason")
    )
    return str(reason or "").lower()


def _failure(message: AIMessage, reason: str) -> str | None:
    """Providers report these as successes, some with part of a text."""
    refusals = [block.get("refusal") for block in message.content_blocks if "refusal" in block]
    refusal = message.additional_kwargs.get("refusal") or next(filter(None, refusals), None)
    feedback = message.response_metadata.get("prompt_feedback") or {}
    if reason in _BLOCKED or feedback.get("block_reason"):
        return f"was stopped by a safety filter ({feedback.get('block_reason') or reason})"
    if refusal or refusals:
        return f"refused ({str(refusal or 'no reason given')[:200]})"
    if not without_thinking(message.text):
        return "ran out of tokens before replying" if reason in _OUT_OF_TOKENS else "gave no reply"
    return None
