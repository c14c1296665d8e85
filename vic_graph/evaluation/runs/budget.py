"""The gate that every model request passes: --rpm, --max-calls and stopping."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from langchain_core import exceptions
from langchain_core.language_models import BaseChatModel
from langchain_core.rate_limiters import BaseRateLimiter, InMemoryRateLimiter
from langchain_core.runnables import Runnable, run_in_executor

Input = TypeVar("Input")
Output = TypeVar("Output")

_PASSING_ERRORS = (
    exceptions.ModelAPIError,
    exceptions.ModelConnectionError,
    exceptions.ModelRateLimitError,
    exceptions.ModelTimeoutError,
)


class RunStoppedError(Exception):
    """Raised in place of a request that the run may no longer make."""


class Budget:
    def __init__(self, rpm: float | None, max_calls: int | None) -> None:
        self.max_calls = max_calls
        self.closed = threading.Event()
        self._spent = 0
        self._reserved = 0
        self._change = threading.Condition()
        self._queue = threading.Lock()
        self._pace = InMemoryRateLimiter(requests_per_second=rpm / 60) if rpm else None
        if self._pace:
            self._pace.available_tokens = 1  # The first request need not wait.
        self._capped = bool(rpm or max_calls)

    def spend(self, calls: int = 1) -> None:
        """Wait for the turn of these calls, and count them."""
        with self._change:
            if not self._affords(calls):
                raise RunStoppedError
            self._spent += calls
        if self._pace:
            pause = min(0.05, 0.02 / self._pace.requests_per_second)
            with self._queue:
                for _ in range(calls):
                    while not (self._pace.acquire(blocking=False) or self.closed.wait(pause)):
                        pass
        if self.closed.is_set():
            raise RunStoppedError

    def refund(self, calls: int) -> None:
        with self._change:
            self._spent -= calls

    @contextmanager
    def reserve(self, calls: int) -> Iterator[None]:
        """Hold a question back until it can surely finish, or is the only one in flight.

        So the cap cuts off one question at most.
        """
        with self._change:
            self._change.wait_for(
                lambda: not self._reserved or self._affords(self._reserved + calls)
            )
            self._reserved += calls
        try:
            yield
        finally:
            with self._change:
                self._reserved -= calls
                self._change.notify_all()

    def meter(self, model: BaseChatModel) -> BaseChatModel:
        """A copy of the model whose requests pass this gate."""
        changes = _no_hidden_retries(model) if self._capped else {}
        return model.model_copy(update={**changes, "rate_limiter": _Gate(self, model.rate_limiter)})

    def retrying(self, work: Runnable[Input, Output]) -> Runnable[Input, Output]:
        """Under a cap, retries are made here, where they are counted, and not by the provider."""
        return work.with_retry(retry_if_exception_type=_PASSING_ERRORS) if self._capped else work

    def _affords(self, calls: int) -> bool:
        return self.max_calls is None or self._spent + calls <= self.max_calls


class _Gate(BaseRateLimiter):
    def __init__(self, budget: Budget, own_limiter: BaseRateLimiter | None) -> None:
        self._budget = budget
        self._own_limiter = own_limiter

    def acquire(self, *, blocking: bool = True) -> bool:
        if self._own_limiter:
            self._own_limiter.acquire()
        self._budget.spend()
        return True

    async def aacquire(self, *, blocking: bool = True) -> bool:
        return await run_in_executor(None, self.acquire)


def _no_hidden_retries(model: BaseChatModel) -> dict[str, Any]:
    if client := getattr(model, "root_client", None):  # OpenAI, and the servers that speak it
        client = client.with_options(max_retries=0)
        return {"root_client": client, "client": client.chat.completions}
    if model._llm_type == "chat-google-generative-ai":
        return {"max_retries": 1}  # Gemini counts attempts.
    return {}
