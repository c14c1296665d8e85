"""Progress on standard error: a bar in a terminal, plain lines in a log or a notebook."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from vic_graph.display.terminal import printable

SECONDS_BETWEEN_LINES = 15


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


class _Tally:
    def __init__(self, done: int, total: int, in_flight: int) -> None:
        self.done, self.total, self.failed = done, total, 0
        self._done_before = done
        self._in_flight = in_flight
        self._started = time.monotonic()

    def counts(self) -> str:
        return f"{self.done}/{self.total} answers" + f", {self.failed} failed" * bool(self.failed)

    def __str__(self) -> str:
        # The whole run's pace, since a batching model answers in bursts. Before the first batch is
        # out, the time so far has gone into answers that are not counted yet.
        if not self._done_before + self._in_flight <= self.done < self.total:
            return self.counts()
        pace = (time.monotonic() - self._started) / (self.done - self._done_before)
        return f"{self.counts()}, {timedelta(seconds=round(pace * (self.total - self.done)))} left"


@contextmanager
def show_progress(
    title: str, done: int, total: int, in_flight: int
) -> Iterator[Callable[[bool], None]]:
    """Yields the function to call with each finished row: whether it failed."""
    tally, lock, shown = _Tally(done, total, in_flight), threading.Lock(), time.monotonic()
    live = sys.stderr.isatty()
    bar = Progress(
        TextColumn(title),
        BarColumn(),
        TextColumn("{task.description}"),
        console=Console(stderr=True),
        refresh_per_second=2,
        redirect_stdout=False,
    )
    task = bar.add_task(str(tally), total=total, completed=done)

    def advance(failed: bool) -> None:
        nonlocal shown
        with lock:
            tally.done += 1
            tally.failed += failed
            if live:
                bar.update(task, completed=tally.done, description=str(tally))
            elif time.monotonic() - shown > SECONDS_BETWEEN_LINES and tally.done < total:
                shown = time.monotonic()
                say(f"{title}: {tally}")

    if live:
        with bar:
            yield advance
        return
    say(f"{title}: {tally}")
    try:
        yield advance
    finally:
        if tally.done > done:
            say(f"{title}: {tally.counts()}")
