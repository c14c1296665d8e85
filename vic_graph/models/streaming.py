"""Keeping a model's reasoning out of LangGraph's `messages` stream."""

from typing import Any

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.runnables import RunnableConfig
from langgraph.constants import TAG_NOSTREAM

from vic_graph.models.markup import PartialReply, without_markup
from vic_graph.models.replies import with_text


def streaming_the_answer(config: RunnableConfig, *, omits_opening_tag: bool) -> RunnableConfig:
    """The config for one call, under which the stream gets the reply without its markup.

    LangChain hands the stream the same chunks that it builds the reply from. So one handler
    swaps each chunk's message before the stream's handlers run, and another swaps it back.
    """
    manager = config.get("callbacks")
    if TAG_NOSTREAM in config.get("tags", ()) or not isinstance(manager, BaseCallbackManager):
        return config
    streams = [h for h in manager.handlers if h.run_inline and hasattr(h, "tap_output_iter")]
    if not streams:
        return config
    hider = _HideMarkup(omits_opening_tag=omits_opening_tag)
    manager = manager.copy()
    for handler in streams:
        manager.remove_handler(handler)
    for handler in (hider, *streams, _Restore(hider)):
        manager.add_handler(handler)
    return {**config, "callbacks": manager}


class _HideMarkup(BaseCallbackHandler):
    run_inline = True

    def __init__(self, *, omits_opening_tag: bool) -> None:
        # Some models report each token both as a chunk and as an event.
        self._chunks = PartialReply(omits_opening_tag=omits_opening_tag)
        self._events = PartialReply(omits_opening_tag=omits_opening_tag)
        self._block = ""
        self.swapped: list[tuple[Any, Any]] = []

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, **_: Any) -> None:
        if message := getattr(chunk, "message", None):
            is_last = getattr(message, "chunk_position", None) == "last"
            self._swap(chunk, self._chunks.add(str(message.text), is_last=is_last))

    def on_llm_end(self, response: Any, **_: Any) -> None:
        """A model that does not stream reaches the stream whole."""
        generation = response.generations[0][0]
        self._swap(generation, without_markup(str(generation.message.text)))

    def on_stream_event(self, event: Any, **_: Any) -> None:
        """For `stream_events(version="v3")`, where the reply has read an event before we get it."""
        if event.get("delta", {}).get("type") == "text-delta":
            text = self._events.add(event["delta"]["text"])
            self._block += text
            event["delta"] = event["delta"] | {"text": text}
        elif event["event"] == "content-block-finish" and event["content"]["type"] == "text":
            text, self._block = self._block + self._events.add("", is_last=True), ""
            event["content"] = event["content"] | {"text": text}

    def _swap(self, holder: Any, text: str) -> None:
        if text != holder.message.text:
            self.swapped.append((holder, holder.message))
            holder.message = with_text(holder.message, text)


class _Restore(BaseCallbackHandler):
    run_inline = True

    def __init__(self, hider: _HideMarkup) -> None:
        self._swapped = hider.swapped

    def on_llm_new_token(self, *_: Any, **__: Any) -> None:
        while self._swapped:
            holder, message = self._swapped.pop()
            holder.message = message

    on_llm_end = on_llm_new_token
