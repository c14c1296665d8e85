"""The gate that every model request passes: the caps, a provider's waits, and stopping.

Under any cap, and always for Gemini, the run retries in place of the OpenAI and Gemini clients:
three tries, each counted. `Retry-After` holds back all requests to that model, and over ten
minutes of it stops the run. Other clients' retries are not seen.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage
from langchain_core.outputs import LLMResult
from langchain_core.rate_limiters import InMemoryRateLimiter

from vic_graph.errors import VicError
from vic_graph.evaluation.runs.failures import requested_wait
from vic_graph.evaluation.runs.prices import dollars_of, is_embedded, is_priced
from vic_graph.evaluation.runs.progress import say
from vic_graph.models.options import CALL_LABEL
from vic_graph.models.replies import call_of
from vic_graph.trace import Call

LONGEST_WAIT_SECONDS = 600
_NOTICEABLE_WAIT_SECONDS = 10


class RunStopped(BaseException):
    """Raised in place of a request that the run may no longer make.

    Like a cancellation it is no `Exception`, so that no retry or fallback catches it.
    """


class Budget:
    def __init__(self, rpm: float | None, max_calls: int | None, max_dollars: float | None) -> None:
        self.closed = threading.Event()
        self.failure: VicError | None = None
        """Why the budget itself stopped the run, where that was not a cap."""
        self.is_capped = bool(rpm or max_calls or max_dollars)
        self._max_calls, self._max_dollars = max_calls, max_dollars
        self._calls = self._in_flight = self._reserved = 0
        self._dollars = self._dearest_call = 0.0
        self._has_seen_a_call = self._has_seen_a_question = False
        self._not_before: dict[str, float] = {}
        self._change = threading.Condition()
        self._queue = threading.Lock()
        self._pace = InMemoryRateLimiter(requests_per_second=rpm / 60) if rpm else None
        if self._pace:
            self._pace.available_tokens = 1  # The first request need not wait.

    def start(self, calls: int = 1, model: str = "") -> None:
        """Wait for the turn of these calls, and count them."""
        with self._change:
            if not self._affords(calls, self._in_flight + calls):
                raise RunStopped
            self._calls += calls
            self._in_flight += calls
        self._wait_for(model)
        if self._pace:
            pause = min(0.05, 0.02 / self._pace.requests_per_second)
            with self._queue:
                for _ in range(calls):
                    while not (self._pace.acquire(blocking=False) or self.closed.wait(pause)):
                        pass
            self._wait_for(model)
        if self.closed.is_set():
            raise RunStopped

    def finish(self, started: int, made: list[Call] | None) -> None:
        """Charge the calls that were made. After a failure, None: all that started count."""
        costs = [self._cost(call) for call in made or ()] if self._max_dollars else []
        with self._change:
            self._in_flight -= started
            self._calls += 0 if made is None else len(made) - started
            self._has_seen_a_call |= bool(made)
            self._dollars += sum(costs)
            self._dearest_call = max([self._dearest_call, *costs])

    def hold_back(self, model: str, seconds: float) -> None:
        """Send the model nothing for as long as its provider asked."""
        if seconds > LONGEST_WAIT_SECONDS:
            self._fail(f"{model} asks for a wait of {seconds / 60:.0f} minutes. Resume after it.")
        now = self._now()
        with self._change:
            until = self._not_before.get(model, now)
            self._not_before[model] = max(until, now + seconds)
        if until <= now and _NOTICEABLE_WAIT_SECONDS < seconds <= LONGEST_WAIT_SECONDS:
            say(f"Waiting {seconds:.0f} s, as {model} asks.")

    @contextmanager
    def reserve(self, calls: int) -> Iterator[None]:
        """Hold a question back until it can surely finish, or is the only one in flight.

        So a cap cuts off one question at most.
        """

        def may_start() -> bool:
            knows_costs = self._has_seen_a_question or self._max_dollars is None
            wanted = self._reserved + calls
            return not self._reserved or (knows_costs and self._affords(wanted, wanted))

        with self._change:
            self._change.wait_for(may_start)
            self._reserved += calls
        try:
            yield
        finally:
            with self._change:
                self._reserved -= calls
                self._has_seen_a_question = self._has_seen_a_call
                self._change.notify_all()

    def _affords(self, more_calls: int, unpaid_calls: int) -> bool:
        """A call that is not yet paid is taken to cost as much as the dearest so far."""
        dollars = self._dollars + unpaid_calls * self._dearest_call
        return (self._max_calls is None or self._calls + more_calls <= self._max_calls) and (
            self._max_dollars is None or dollars <= self._max_dollars
        )

    def _wait_for(self, model: str) -> None:
        while (left := self._not_before.get(model, 0) - self._now()) > 0:
            if self._sleep(left):
                return

    def _now(self) -> float:
        return time.monotonic()

    def _sleep(self, seconds: float) -> bool:
        """Returns early, with True, if the run stops."""
        return self.closed.wait(seconds)

    def _cost(self, call: Call) -> float:
        if (dollars := dollars_of([call])) is None and not is_embedded(call["model"]):
            lack = "reports no token counts" if is_priced(call["model"]) else "has no known price"
            self._fail(f"{call['model']} {lack}, so --max-dollars cannot be kept. Use --max-calls.")
        return dollars or 0.0

    def _fail(self, reason: str) -> None:
        self.failure = VicError(f"Stopped: {reason}")
        self.closed.set()


class Meter(BaseCallbackHandler):
    """Passes the model calls of any Runnable through the budget, and keeps a record of them."""

    raise_error = True
    ignore_chain = True

    def __init__(self, budget: Budget) -> None:
        self.calls: list[Call] = []
        self._budget = budget
        self._started: dict[UUID, tuple[str, str, float]] = {}

    def on_llm_start(
        self, *_: Any, run_id: UUID, metadata: dict[str, Any] | None = None, **__: Any
    ) -> None:
        metadata = metadata or {}
        model = _model_named_in(metadata)
        self._budget.start(model=model)
        label = CALL_LABEL.get() or metadata.get("langgraph_node", "call")
        self._started[run_id] = label, model, time.perf_counter()

    on_chat_model_start = on_llm_start

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        node, model, started = self._started.pop(run_id)
        reply = response.generations[0][0]
        message = getattr(reply, "message", None) or AIMessage(reply.text)
        call = call_of(message, node=node, model=model, seconds=time.perf_counter() - started)
        self.calls.append(call)
        self._budget.finish(1, [call])

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if started := self._started.pop(run_id, None):
            self._budget.finish(1, None)
            self._budget.hold_back(started[1], requested_wait(error))


def _model_named_in(metadata: dict[str, Any]) -> str:
    provider, name = metadata.get("ls_provider", ""), metadata.get("ls_model_name", "")
    if provider.startswith("local"):
        return f"local:{name.removeprefix('local:')}"
    name = name.removeprefix("models/")
    return f"{provider}:{name}" if is_priced(f"{provider}:{name}") else name or provider
