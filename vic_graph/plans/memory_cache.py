"""The default cache of plans. Unlike LangGraph's in-memory one, it is bounded."""

from collections.abc import Mapping, Sequence
from typing import Any

from langgraph.cache.base import BaseCache, FullKey, Namespace

from vic_graph.recent import Recent


class RecentCache(BaseCache[Any]):
    """`Recent` behind LangGraph's interface. Nothing expires, and clearing forgets everything."""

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
