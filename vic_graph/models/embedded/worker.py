"""The one thread that owns a model's weights and serves all its callers."""

import atexit
import threading
from collections import deque
from typing import Protocol

from vic_graph.models.embedded.job import Job


class Engine(Protocol):
    @property
    def jobs(self) -> list[Job]:
        """Those added and not yet ended."""

    def add(self, job: Job) -> None: ...

    def step(self) -> None:
        """Do some of the jobs' work. An error ends the jobs that it concerns."""


class Worker:
    """A new call joins the running batch at its next token, with no wait for a batch to fill."""

    def __init__(self, model_id: str) -> None:
        self._model_id = model_id
        self._engine: Engine | None = None
        self._waiting: deque[Job] = deque()
        self._changed = threading.Condition()
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name="vic-local-model", daemon=True)
        self._thread.start()
        atexit.register(self._close)

    def submit(self, job: Job) -> None:
        with self._changed:
            self._waiting.append(job)
            self._changed.notify()

    def _serve(self) -> None:
        while self._await_work():
            try:
                if self._engine is None:
                    self._engine = _load(self._model_id)
            except Exception as error:
                # The failure is not cached: the next call tries to load the model again.
                while self._waiting:
                    self._waiting.popleft().end(error)
            else:
                self._advance(self._engine)

    def _await_work(self) -> bool:
        with self._changed:
            self._changed.wait_for(
                lambda: self._closed or self._waiting or (self._engine and self._engine.jobs)
            )
        return not self._closed

    def _advance(self, engine: Engine) -> None:
        while self._waiting:
            job = self._waiting.popleft()
            try:
                engine.add(job)
            except Exception as error:
                job.end(error)
        if engine.jobs:
            engine.step()

    def _close(self) -> None:
        """Stop between two steps: a thread killed inside torch aborts the process."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        if self._engine is not None:
            for job in self._engine.jobs:
                job.abandoned = True
            self._thread.join()


_workers: dict[str, Worker] = {}
_workers_lock = threading.Lock()


def worker_for(model_id: str) -> Worker:
    with _workers_lock:
        if model_id not in _workers:
            _workers[model_id] = Worker(model_id)
        return _workers[model_id]


def _load(model_id: str) -> Engine:
    from vic_graph.models.embedded.batched import BatchedEngine
    from vic_graph.models.embedded.plain import PlainEngine
    from vic_graph.models.embedded.weights import load_weights

    weights = load_weights(model_id)
    return BatchedEngine(weights) if BatchedEngine.suits(weights) else PlainEngine(weights)
