"""Letting one OpenAI model serve several event loops, as Gemini's SDK does by itself."""

import asyncio
import threading
from typing import Any

from openai import DefaultAsyncHttpxClient


class _ClientPerLoop(DefaultAsyncHttpxClient):
    """A pooled connection belongs to the loop that opened it, and fails once that is closed."""

    def __init__(self, proxy: str | None) -> None:
        super().__init__(proxy=proxy)
        self._proxy = proxy
        self._by_loop: dict[asyncio.AbstractEventLoop, DefaultAsyncHttpxClient] = {}
        self._lock = threading.Lock()

    async def send(self, request: Any, **options: Any) -> Any:
        loop = asyncio.get_running_loop()
        with self._lock:
            if loop not in self._by_loop:
                self._by_loop = {k: v for k, v in self._by_loop.items() if not k.is_closed()}
                self._by_loop[loop] = DefaultAsyncHttpxClient(proxy=self._proxy)
            client = self._by_loop[loop]
        return await client.send(request, **options)


def pool_connections_by_loop(model: Any) -> None:
    """For ChatOpenAI, and the other chat models that hold OpenAI's SDK as it does."""
    # Passed as `http_async_client`, it would change how LangChain finds a proxy for sync calls.
    client = _ClientPerLoop(getattr(model, "openai_proxy", None) or None)
    model.root_async_client = model.root_async_client.copy(http_client=client)
    model.async_client = model.root_async_client.chat.completions
