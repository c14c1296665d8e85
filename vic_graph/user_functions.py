"""Calling the functions that a graph's builder gave it, so that a fault names its function."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager

from langgraph.errors import GraphBubbleUp

from vic_graph.errors import VicError, VicInputError


def check_functions(**functions: object) -> None:
    for role, function in functions.items():
        is_plain = callable(function) and not inspect.iscoroutinefunction(function)
        if function is not None and not is_plain:
            raise VicInputError(f"{role} must be a plain function, not {function!r:.80}.")


@contextmanager
def blaming(role: str, function: object) -> Iterator[None]:
    """Call the function and check its result inside this."""
    try:
        yield
    except GraphBubbleUp:  # Such as its own call of `interrupt`.
        raise
    except Exception as error:
        name = getattr(function, "__name__", type(function).__name__)
        raise VicError(f"The {role} {name} failed. {type(error).__name__}: {error}") from error
