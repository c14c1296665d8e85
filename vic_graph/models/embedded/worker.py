"""The one thread that owns a model's weights and serves all its callers."""

import atexit
import threading
from collections import deque
from typing import Protocol

from vic_graph.models.embedded.job import Job


class Engine(Protocol):
    @property
    def running(self) -> list[Job]: ...

    def has_room(self) -> bool: ...

    def start(self, job: Job) -> None:
        """Begin a job. An error here is that job's alone."""

    def step(self) -> None:
        """Give each running job one more token."""


class Worker:
    """New calls join the running batch between two tokens, so none waits for company."""

    def __init__(self, model_id: str) -> None:
        self._model_id = model_id
        self._engine: Engine | None = None
        self._waiting: deque[Job] = deque()
        self._current: Job | None = None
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
                # Nothing is remembered, so the next call tries again.
                while self._waiting:
                    self._waiting.popleft().end(error)
            else:
                self._advance(self._engine)

    def _await_work(self) -> bool:
        with self._changed:
            self._changed.wait_for(
                lambda: self._closed or self._waiting or (self._engine and self._engine.running)
            )
        return not self._closed

    def _advance(self, engine: Engine) -> None:
        starts = bool(self._waiting) and engine.has_room()
        self._current = job = self._waiting.popleft() if starts else None
        try:
            if job is None:
                engine.step()
            elif not job.abandoned:
                engine.start(job)
        except Exception as error:
            for failed in [job] if job else engine.running:
                failed.end(error)
        self._current = None

    def _close(self) -> None:
        """Stop between two steps: a thread killed inside torch aborts the process."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        if job := self._current:
            job.abandoned = True
        if self._engine is not None:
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
