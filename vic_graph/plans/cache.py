"""Reusing replies that depend on no image: plans, premises and routes."""

import asyncio
import hashlib
import json
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.cache.base import BaseCache, FullKey
from pydantic import TypeAdapter

from vic_graph.models import Reply
from vic_graph.models.markup import without_markup
from vic_graph.plans.memory_cache import RecentCache
from vic_graph.runtime.calls import Request
from vic_graph.trace import Call

_FORMAT = "1"
_CALL = TypeAdapter(Call)


class ReplyCache:
    """Stored replies, and the calls still running, so that equal requests share one call."""

    def __init__(self, store: BaseCache[Any] | None) -> None:
        self.store = RecentCache() if store is None else store
        self._pending: dict[object, Future[Reply | None]] = {}
        self._lock = threading.Lock()

    def reusing(self, request: Request, keep_if: Callable[[Reply], object]) -> "CachedRequest":
        """Answer from an equal request if there is one. A reused reply has no `message`."""
        return CachedRequest(request, self, keep_if)

    @contextmanager
    def pending(self, key: object) -> Iterator[tuple[Future[Reply | None], bool]]:
        """The future reply for a key, and whether this caller must make the call or only wait."""
        mine: Future[Reply | None] = Future()
        mine.set_running_or_notify_cancel()  # Now no waiting caller can cancel it for the rest.
        with self._lock:
            pending = self._pending.setdefault(key, mine)
        if pending is not mine:
            yield pending, False
            return
        try:
            yield mine, True
        except Exception as error:
            mine.set_exception(error)
            raise
        finally:
            with self._lock:
                del self._pending[key]
            if not mine.done():
                mine.set_result(None)  # Cancelled, so a waiting caller makes the call.


@dataclass
class CachedRequest:
    request: Request
    cache: ReplyCache
    keep_if: Callable[[Reply], object]
    _warning: tuple[str, ...] = field(default=(), init=False)

    def run(self, config: RunnableConfig) -> Reply:
        key, store = self._key(), self.cache.store
        while True:
            # Sync callers never wait on async ones, whose loop they might be blocking.
            with self.cache.pending(("sync", key)) as (pending, must_call):
                if must_call:
                    reply = None
                    with self._warning_on_failure():
                        reply = self._restored(store.get([key]).get(key))
                    reply = reply or self.request.run(config)
                    if reply.message and self.keep_if(reply):
                        with self._warning_on_failure():
                            store.set({key: (_stored(reply), None)})
                    return self._shared(reply, pending)
                if shared := pending.result():
                    return shared

    async def arun(self, config: RunnableConfig) -> Reply:
        key, store = self._key(), self.cache.store
        while True:
            with self.cache.pending(("async", key)) as (pending, must_call):
                if must_call:
                    reply = None
                    with self._warning_on_failure():
                        reply = self._restored((await store.aget([key])).get(key))
                    reply = reply or await self.request.arun(config)
                    if reply.message and self.keep_if(reply):
                        with self._warning_on_failure():
                            await store.aset({key: (_stored(reply), None)})
                    return self._shared(reply, pending)
                if shared := await asyncio.wrap_future(pending):
                    return shared

    def _key(self) -> FullKey:
        model, options = self.request.model, self.request.options
        messages = [(message.type, message.content) for message in self.request.messages]
        limit = {"max_tokens": options.max_tokens} if options.max_tokens else {}
        content = json.dumps([model.identity, limit, messages], sort_keys=True)
        return ("vic_graph", _FORMAT, options.node), hashlib.sha256(content.encode()).hexdigest()

    def _restored(self, stored: Any) -> Reply | None:
        if stored is None:
            return None
        call = _CALL.validate_python(stored["call"])
        warnings = tuple(map(str, stored.get("warnings", ())))
        text = without_markup(call["reply"])
        reply = Reply(call, text, bool(stored["cut_off"]), None, warnings)
        return reply if self.keep_if(reply) else None

    def _shared(self, reply: Reply, pending: Future[Reply | None]) -> Reply:
        pending.set_result(reply._replace(message=None))
        return reply._replace(warnings=reply.warnings + self._warning)

    @contextmanager
    def _warning_on_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # The error's text is left out, as it may quote an address with its password.
            self._warning = (f"The plan cache failed ({type(error).__name__}), and was skipped.",)


def _stored(reply: Reply) -> dict[str, Any]:
    return {"call": reply.call.copy(), "cut_off": reply.cut_off, "warnings": list(reply.warnings)}
