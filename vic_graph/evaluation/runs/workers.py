"""A fixed number of threads, each taking the next question.

Threads rather than asyncio: they need no event loop, so a run works in a notebook, and a model's
connections stay usable afterwards.
"""

import contextvars
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence

from vic_graph.evaluation.questions import Question
from vic_graph.evaluation.runs.budget import RunStopped

GRACE_SECONDS = 5
"""How long a stopping run waits for replies that are already paid for."""


def spread_equal_prompts(questions: Sequence[Question], concurrency: int) -> list[Question]:
    """Put a prompt's repeats behind other work, so that no worker sits waiting for a shared plan.

    Questions move only within a short stretch, which keeps pairs and shared images close.
    """
    seen: Counter[tuple[int, str]] = Counter()
    places = []
    for position, question in enumerate(questions):
        stretch = position // (4 * concurrency)
        places.append((stretch, seen[stretch, question.prompt] > 0, position))
        seen[stretch, question.prompt] += 1
    return [questions[position] for *_, position in sorted(places)]


def group_by_picture(questions: Sequence[Question]) -> list[Question]:
    """Put a picture's questions side by side, so that the embedded model encodes it once."""
    groups: dict[object, list[Question]] = {}
    for question in questions:
        groups.setdefault(question.pictures[:1], []).append(question)
    return [question for group in groups.values() for question in group]


def work_through(
    questions: Sequence[Question],
    work: Callable[[Question], None],
    concurrency: int,
    stop: threading.Event,
) -> None:
    """Do the work until it is done or `stop` is set. An error or Ctrl-C sets it, and is raised."""
    queue, errors = iter(questions), []

    def take_questions(finished: threading.Event) -> None:
        try:
            for question in queue:
                if not stop.is_set():
                    work(question)
        except RunStopped:
            pass  # At a cap, the requests that other workers were granted are still made.
        except BaseException as error:
            errors.append(error)
            stop.set()
        finally:
            finished.set()

    # Events, since Ctrl-C during `Thread.join` can leave a running thread marked as ended.
    workers: list[threading.Event] = []
    try:
        for _ in range(min(concurrency, len(questions))):
            workers.append(threading.Event())
            run = contextvars.copy_context().run
            threading.Thread(target=run, args=(take_questions, workers[-1]), daemon=True).start()
        for finished in workers:
            while not (finished.wait(0.1) or errors):
                pass
    finally:
        stop.set()
        deadline = time.monotonic() + GRACE_SECONDS
        for finished in workers:
            finished.wait(deadline - time.monotonic())
    if errors:
        raise errors[0]
