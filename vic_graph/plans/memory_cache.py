"""A bounded cache in memory."""

import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any

from langgraph.cache.base import BaseCache, FullKey, Namespace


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
