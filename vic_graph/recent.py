"""A cache in memory whose entries may differ greatly in size."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """Forgets the least used entries once their sizes pass `capacity`, but never the newest."""

    def __init__(self, capacity: int) -> None:
        self._free = capacity
        self._entries: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def pop(self, key: Hashable) -> Value | None:
        with self._lock:
            value, size = self._entries.pop(key, (None, 0))
            self._free += size
            return value

    def put(self, key: Hashable, value: Value, size: int = 1) -> None:
        with self._lock:
            if key in self._entries:
                self._free += self._entries.pop(key)[1]
            self._entries[key] = value, size
            self._free -= size
            while self._free < 0 and len(self._entries) > 1:
                _, (_, freed) = self._entries.popitem(last=False)
                self._free += freed
