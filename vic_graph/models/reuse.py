"""Reusing replies that depend on no image: plans and routes."""

import asyncio
import hashlib
import json
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig
from langgraph.cache.base import BaseCache, FullKey, Namespace

from vic_graph.models.calls import Reply, Request
from vic_graph.models.names import model_name

_FORMAT = "1"
_TRANSPORT_FIELDS = ("max_retries", "request_timeout", "timeout")


class RecentCache(BaseCache[Any]):
    """The default cache. Unlike LangGraph's in-memory one, it forgets its least used entries."""

    def __init__(self, size: int = 4096) -> None:
        super().__init__()
        self._size = size
        self._entries: OrderedDict[FullKey, Any] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, keys: Sequence[FullKey]) -> dict[FullKey, Any]:
        with self._lock:
            found = {key: self._entries.pop(key) for key in keys if key in self._entries}
            self._entries.update(found)
            return found

    def set(self, pairs: Mapping[FullKey, tuple[Any, int | None]]) -> None:
        with self._lock:
            self._entries.update((key, value) for key, (value, _) in pairs.items())
            while len(self._entries) > self._size:
                self._entries.popitem(last=False)

    def clear(self, namespaces: Sequence[Namespace] | None = None) -> None:
        with self._lock:
            for key in list(self._entries):
                if namespaces is None or key[0] in namespaces:
                    del self._entries[key]

    async def aget(self, keys: Sequence[FullKey]) -> dict[FullKey, Any]:
        return self.get(keys)

    async def aset(self, pairs: Mapping[FullKey, tuple[Any, int | None]]) -> None:
        self.set(pairs)

    async def aclear(self, namespaces: Sequence[Namespace] | None = None) -> None:
        self.clear(namespaces)


class Memory:
    """One planner's past replies, and its calls in flight, which a LangGraph cache cannot merge."""

    def __init__(self, planner: BaseChatModel, cache: BaseCache[Any] | None) -> None:
        self.cache = RecentCache() if cache is None else cache
        # LangChain's own cache key for a model: its address and sampling settings, but no key.
        replying_alike = planner.model_copy(update=dict.fromkeys(_TRANSPORT_FIELDS))
        self._planner = [model_name(planner), replying_alike._get_llm_string()]
        self._flights: dict[object, Future[Reply | None]] = {}
        self._lock = threading.Lock()

    def key(self, request: Request) -> FullKey:
        messages = [(message.type, message.content) for message in request.messages]
        shaped_by = json.dumps([self._planner, request.options, messages], sort_keys=True)
        return ("vic_graph", _FORMAT, request.node), hashlib.sha256(shaped_by.encode()).hexdigest()

    @contextmanager
    def flight(self, key: object) -> Iterator[tuple[Future[Reply | None], bool]]:
        """The call in flight under a key, and whether the caller is the one to make it."""
        mine: Future[Reply | None] = Future()
        mine.set_running_or_notify_cancel()  # So that a follower's cancellation stays its own.
        with self._lock:
            flight = self._flights.setdefault(key, mine)
        if flight is not mine:
            yield flight, False
            return
        try:
            yield mine, True
        except Exception as error:
            mine.set_exception(error)
            raise
        finally:
            with self._lock:
                del self._flights[key]
            if not mine.done():
                mine.set_result(None)  # The leader was cancelled: a follower takes over.


@dataclass(frozen=True)
class Remembered:
    """A request that an equal one, past or in flight, may answer. Only usable replies are kept."""

    request: Request
    memory: Memory
    usable: Callable[[Reply], object]

    def run(self, config: RunnableConfig) -> Reply:
        key, cache = self.memory.key(self.request), self.memory.cache
        while True:
            # Sync callers never wait on async ones, whose loop they might be blocking.
            with self.memory.flight(("sync", key)) as (flight, leading):
                if leading:
                    reply = _restored(cache.get([key]).get(key)) or self.request.run(config)
                    if reply.message and self.usable(reply):
                        cache.set({key: (_stored(reply), None)})
                    flight.set_result(reply._replace(message=None))
                    return reply
                if shared := flight.result():
                    return shared

    async def arun(self, config: RunnableConfig) -> Reply:
        key, cache = self.memory.key(self.request), self.memory.cache
        while True:
            with self.memory.flight(("async", key)) as (flight, leading):
                if leading:
                    stored = (await cache.aget([key])).get(key)
                    reply = _restored(stored) or await self.request.arun(config)
                    if reply.message and self.usable(reply):
                        await cache.aset({key: (_stored(reply), None)})
                    flight.set_result(reply._replace(message=None))
                    return reply
                if shared := await asyncio.wrap_future(flight):
                    return shared


def _stored(reply: Reply) -> dict[str, Any]:
    return {"call": reply.call.copy(), "cut_off": reply.cut_off}


def _restored(stored: dict[str, Any] | None) -> Reply | None:
    return Reply(stored["call"].copy(), stored["cut_off"], None) if stored else None
