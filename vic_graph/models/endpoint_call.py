"""One call to one endpoint, and what it shows of how to make the next."""

import re
from collections.abc import Generator
from dataclasses import replace
from typing import Any, NamedTuple

from langchain_core.exceptions import ModelInvalidRequestError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda

from vic_graph.images import is_image_block, prepare_images
from vic_graph.models import context_window
from vic_graph.models.endpoint import Endpoint
from vic_graph.models.markup import closes_unopened_reasoning
from vic_graph.models.options import CallOptions, with_options
from vic_graph.models.streaming import streaming_the_answer
from vic_graph.models.tokens import logprob_entries
from vic_graph.models.wrappers import AnyRunnable

_ABOUT_LOGPROBS = re.compile(r"log.?prob", re.IGNORECASE)


class _Invocation(NamedTuple):
    runnable: AnyRunnable
    input: Any
    config: RunnableConfig


_Invocations = Generator[_Invocation, Any, Any]


class EndpointCall(Runnable[Any, Any]):
    """Takes an endpoint's place in its wrappers for one call, and notes itself if it answers."""

    def __init__(
        self, endpoint: Endpoint, options: CallOptions, answered: "list[EndpointCall]"
    ) -> None:
        self.endpoint, self._answered = endpoint, answered
        asks = options.logprobs and endpoint.gives_logprobs(options.schema)
        self._options = replace(options, logprobs=asks)
        if options.prompt_has_form and endpoint.learned.refuses_schemas:
            self._options = replace(self._options, schema=None)
        self.warnings: list[str] = []

    def invoke(self, input: Any, config: RunnableConfig | None = None, **bound: Any) -> Any:
        steps = self._call(input, config or {}, bound)
        step = next(steps)
        try:
            while True:
                try:
                    output = step.runnable.invoke(step.input, step.config)
                except Exception as error:
                    step = steps.throw(error)
                else:
                    step = steps.send(output)
        except StopIteration as end:
            return end.value

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **bound: Any) -> Any:
        steps = self._call(input, config or {}, bound)
        step = next(steps)
        try:
            while True:
                try:
                    output = await step.runnable.ainvoke(step.input, step.config)
                except Exception as error:
                    step = steps.throw(error)
                else:
                    step = steps.send(output)
        except StopIteration as end:
            return end.value

    def _call(self, messages: Any, config: RunnableConfig, bound: dict[str, Any]) -> _Invocations:
        endpoint, options = self.endpoint, self._options
        self.warnings = []
        if self._has_too_many_images(messages):
            messages = yield _Invocation(RunnableLambda(self._shrunk), messages, {"callbacks": []})
        if isinstance(messages, list) and not endpoint.profile.keeps_block_order:
            messages = [part for message in messages for part in _split_at_captions(message)]
        omits = endpoint.profile.omits_opening_tag or endpoint.omitted_opening_tag
        config = streaming_the_answer(config, omits_opening_tag=omits)
        try:
            reply = yield _Invocation(self._model(bound, options), messages, config)
        except Exception as error:
            spare_schema = bool(options.prompt_has_form and options.schema)
            if not ((options.logprobs or spare_schema) and _may_refuse_an_option(error)):
                raise
            options = replace(
                options, logprobs=False, schema=None if spare_schema else options.schema
            )
            reply = yield _Invocation(self._model(bound, options), messages, config)
            endpoint.learned.refuses_logprobs |= bool(_ABOUT_LOGPROBS.search(str(error)))
            endpoint.learned.refuses_schemas |= spare_schema
        if isinstance(reply, AIMessage) and isinstance(endpoint.model, BaseChatModel):
            endpoint.omitted_opening_tag |= closes_unopened_reasoning(str(reply.text))
            self._note_missing_logprobs(reply, options)
            if isinstance(messages, list) and context_window.may_drop_images(messages, reply):
                yield from self._check_nothing_was_dropped(messages, reply, bound)
        self._answered.append(self)
        return reply

    def _model(self, bound: dict[str, Any], options: CallOptions) -> AnyRunnable:
        model = self.endpoint.model
        if isinstance(model, BaseChatModel):
            model, bound = with_options(model, bound, self.endpoint.profile, options)
        return model.bind(**bound) if bound else model

    def _has_too_many_images(self, messages: Any) -> bool:
        if not (self.endpoint.profile.many_images and isinstance(messages, list)):
            return False
        count = sum(is_image_block(block) for message in messages for block in message.content)
        return count > self.endpoint.profile.many_images[0]

    def _shrunk(self, messages: list[BaseMessage]) -> list[BaseMessage]:
        count, side = self.endpoint.profile.many_images or (0, 0)

        def within_limit(block: Any) -> Any:
            if not is_image_block(block):
                return block
            (image,) = prepare_images([block], max_side=side, trust_inputs=False)
            return {**block, **image}

        fitted = [
            message.model_copy(update={"content": [*map(within_limit, message.content)]})
            if isinstance(message.content, list)
            else message
            for message in messages
        ]
        if fitted != messages:
            self.warnings.append(
                f"{self.endpoint.name} takes no side over {side:,} pixels among more than {count} "
                f"images, so larger ones were shrunk at the {self._options.node} step."
            )
        return fitted

    def _note_missing_logprobs(self, reply: AIMessage, options: CallOptions) -> None:
        if not (options.logprobs and options.schema and reply.text):
            return
        learned = self.endpoint.learned
        if not (logprob_entries(reply) or learned.omits_logprobs_with_schema):
            learned.omits_logprobs_with_schema = True
            self.warnings.append(
                f"{self.endpoint.name} gives no log-probabilities with a schema, so it is not "
                "asked for them again. Only the agreement of looks can rate its typed answers."
            )

    def _check_nothing_was_dropped(
        self, messages: list[BaseMessage], reply: Any, bound: dict[str, Any]
    ) -> _Invocations:
        """Count the tokens again without the first image, unless as large a request has fitted."""
        size, fitted = context_window.RequestSize.of(messages), self.endpoint.learned.fitted
        if any(each.holds(size) for each in fitted):
            return
        counting = self._model(bound, CallOptions(self._options.node, max_tokens=1))
        shorter = context_window.without_first_image(messages)
        recount = yield _Invocation(counting, shorter, {"callbacks": []})
        if recount.usage_metadata["input_tokens"] >= reply.usage_metadata["input_tokens"]:
            raise context_window.images_dropped(self.endpoint.name, self._options.node)
        fitted[:] = [size, *(each for each in fitted if not size.holds(each))]


def _split_at_captions(message: BaseMessage) -> list[BaseMessage]:
    """Give each caption a message with its image alone, which Ollama puts before the text."""
    parts: list[list[Any]] = [[]]
    for block in message.content if isinstance(message.content, list) else ():
        if is_image_block(block) and parts[-1] and not is_image_block(parts[-1][-1]):
            *earlier, caption = parts.pop()
            parts += [earlier, [caption, "(above)", block], []]
        else:
            parts[-1].append(block)
    split = [message.model_copy(update={"content": part}) for part in parts if part]
    return split or [message]


def _may_refuse_an_option(error: Exception) -> bool:
    """Not every server says which argument it refuses. OpenAI does, in a 403 on some models."""
    status = getattr(error, "status_code", None)
    is_invalid = status in (400, 422) or isinstance(error, ModelInvalidRequestError)
    is_named = status == 403 and _ABOUT_LOGPROBS.search(str(error))
    is_named = is_named or any(name in str(error) for name in ("response_format", "json_schema"))
    return bool(is_invalid or is_named) and not context_window.is_overflow(error)
