"""Reusing replies that depend on no image: plans, premises and routes."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from langgraph.cache.base import BaseCache, FullKey, Namespace
from pydantic import TypeAdapter

from vic_graph.models import Reply
from vic_graph.models.markup import without_markup
from vic_graph.recent import Recent
from vic_graph.runtime.calls import CallLog, Request
from vic_graph.trace import Call

_FORMAT = "1"
_CALL = TypeAdapter(Call)


class RecentCache(BaseCache[Any]):
    """The default store. Unlike LangGraph's in-memory one, it is bounded, and nothing expires."""

    def __init__(self, size: int = 4096) -> None:
        super().__init__()
        self._size = size
        self.clear()

    def get(self, keys: Sequence[FullKey]) -> dict[FullKey, Any]:
        return {key: value for key in keys if (value := self._entries.get(key)) is not None}

    def set(self, pairs: Mapping[FullKey, tuple[Any, int | None]]) -> None:
        for key, (value, _) in pairs.items():
            self._entries.put(key, value)

    def clear(self, namespaces: Sequence[Namespace] | None = None) -> None:
        self._entries: Recent[Any] = Recent(self._size)

    async def aget(self, keys: Sequence[FullKey]) -> dict[FullKey, Any]:
        return self.get(keys)

    async def aset(self, pairs: Mapping[FullKey, tuple[Any, int | None]]) -> None:
        self.set(pairs)

    async def aclear(self, namespaces: Sequence[Namespace] | None = None) -> None:
        self.clear()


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

    def run(self, log: CallLog) -> Reply:
        key, store = self._key(), self.cache.store
        while True:
            # Sync callers never wait on async ones, whose loop they might be blocking.
            with self.cache.pending(("sync", key)) as (pending, must_call):
                if must_call:
                    reply = None
                    with self._warning_on_failure():
                        reply = self._restored(store.get([key]).get(key))
                    reply = log.add(self.request, reply) if reply else self.request.run(log)
                    if reply.message and self.keep_if(reply):
                        with self._warning_on_failure():
                            store.set({key: (stored_reply(reply), None)})
                    return self._shared(reply, pending)
                if shared := pending.result():
                    return log.add(self.request, shared)

    async def arun(self, log: CallLog) -> Reply:
        key, store = self._key(), self.cache.store
        while True:
            with self.cache.pending(("async", key)) as (pending, must_call):
                if must_call:
                    reply = None
                    with self._warning_on_failure():
                        reply = self._restored((await store.aget([key])).get(key))
                    reply = log.add(self.request, reply) if reply else await self.request.arun(log)
                    if reply.message and self.keep_if(reply):
                        with self._warning_on_failure():
                            await store.aset({key: (stored_reply(reply), None)})
                    return self._shared(reply, pending)
                if shared := await asyncio.wrap_future(pending):
                    return log.add(self.request, shared)

    def _key(self) -> FullKey:
        return ("vic_graph", _FORMAT, self.request.options.node), self.request.key

    def _restored(self, stored: Any) -> Reply | None:
        reply = None if stored is None else restored_reply(stored)
        return reply if reply and self.keep_if(reply) else None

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


def stored_reply(reply: Reply) -> dict[str, Any]:
    return {"call": reply.call.copy(), "cut_off": reply.cut_off, "warnings": list(reply.warnings)}


def restored_reply(stored: Any) -> Reply:
    call = _CALL.validate_python(stored["call"])
    warnings = tuple(map(str, stored.get("warnings", ())))
    return Reply(call, without_markup(call["reply"]), bool(stored["cut_off"]), None, warnings)
