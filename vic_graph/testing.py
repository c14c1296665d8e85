"""A model for your own tests: it answers by a function, records its calls and costs nothing."""

import json
import math
import re
from collections.abc import Callable, Iterator
from typing import Any

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import ensure_config
from pydantic import Field, SkipValidation

from vic_graph.conversation.messages import text_of
from vic_graph.images import is_image_block
from vic_graph.models.options import CALL_LABEL
from vic_graph.prompts.composing import numbered
from vic_graph.text.numbered import numbered_items

__all__ = ["FakeCall", "FakeVisionModel", "rated_reply"]

_WORD = re.compile(r"\S+\s*|\s+")
_AMOUNT = re.compile(r"\d[\d,]*\.\d+")
_FINDINGS = ["There are two.", "The left one is larger."]
_BORNE_OUT = "This is the fake model's finding."


class FakeCall(list[BaseMessage]):
    """The messages of one call, with short cuts to what a test asks of them."""

    node: str | None = None
    """The call's label, as in the trace. Outside our graph, the node that made it."""

    @property
    def text(self) -> str:
        return "\n".join(map(text_of, self))

    @property
    def images(self) -> list[Any]:
        contents = (message.content for message in self if not isinstance(message.content, str))
        return [block for content in contents for block in content if is_image_block(block)]


def default_reply(call: FakeCall) -> str:
    """Replies that take a run through any strategy to the answer "Yes.", and bear out a claim."""
    steps, asked = numbered_items(text_of(call[-1])), call.text
    plan = {"steps": ["Find the objects.", "Compare them."], "answer_format": "Answer in one word."}
    findings = [_FINDINGS[number % 2] for number in range(len(steps))]
    answer = asked.rpartition("Answer: ")[2].strip('"')
    amount = _AMOUNT.search(answer)
    claim = {"text": answer, "step": "Say what is there.", "printed": amount and amount[0]}
    typed: dict[str, Any] = {
        "follow_up": {"about_images": True},
        "name_premises": {"premises": []},
        "list_claims": {"claims": [claim]},
        "weigh_claims": {
            "verdicts": ["supported" if _BORNE_OUT in step else "unchecked" for step in steps]
        },
    }
    if '"premises"' in asked:
        typed["plan"] = plan | {"premises": []}
    if '"findings"' in asked:
        typed["look_blind"] = {"findings": [_BORNE_OUT] * len(steps)}
    replies = {
        "route": "vic",
        "plan": numbered([*plan["steps"], str(plan["answer_format"])]),
        "extract": numbered(findings or _FINDINGS),
        "extract_closer": numbered(findings or _FINDINGS),
        "extract_step": _FINDINGS[0],
        "extract_parallel": _FINDINGS[0],
    }
    label = call.node or ""
    return json.dumps(typed[label]) if label in typed else replies.get(label, "Yes.")


def rated_reply(text: str, confidence: float) -> AIMessage:
    """A reply whose every token has this probability, as from a model with log-probabilities."""
    tokens = [{"token": word, "logprob": math.log(confidence)} for word in _WORD.findall(text)]
    return AIMessage(text, response_metadata={"logprobs": {"content": tokens}})


class FakeVisionModel(BaseChatModel):
    """A chat model whose reply is `respond(call)`. It counts words as tokens.

    Where `respond` returns None, or there is none, the fallback is a reply that suits the node.
    """

    respond: Callable[[FakeCall], str | AIMessage | None] = default_reply
    model_name: str = "fake"
    calls: SkipValidation[list[FakeCall]] = Field(default_factory=list, repr=False)

    def __init__(
        self, respond: Callable[[FakeCall], str | AIMessage | None] = default_reply, **fields: Any
    ) -> None:
        super().__init__(**{"respond": respond, **fields})

    @property
    def _llm_type(self) -> str:
        return "fake-vision"

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self._reply(messages))])

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        reply = self._reply(messages)
        for word in _WORD.findall(reply.text):
            yield ChatGenerationChunk(message=AIMessageChunk(content=word))
        rest = reply.model_dump(exclude={"content", "type", "id"})
        yield ChatGenerationChunk(message=AIMessageChunk(content="", chunk_position="last", **rest))

    def _reply(self, messages: list[BaseMessage]) -> AIMessage:
        call = FakeCall(messages)
        call.node = CALL_LABEL.get() or ensure_config()["metadata"].get("langgraph_node")
        self.calls.append(call)
        reply = self.respond(call)
        if isinstance(reply, AIMessage):
            return reply.model_copy()
        text = default_reply(call) if reply is None else reply
        read, written = len(call.text.split()), len(text.split())
        usage = UsageMetadata(input_tokens=read, output_tokens=written, total_tokens=read + written)
        return AIMessage(text, usage_metadata=usage)
