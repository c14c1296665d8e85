"""The errors that this package raises. Provider errors pass through unchanged."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import requires
from typing import Any

from langgraph.errors import GraphBubbleUp

from vic_graph.trace import Trace


class VicError(Exception):
    """Base of every error that vic-graph raises itself."""


class VicInputError(VicError, ValueError):
    """The input cannot be used. Raised before any model call."""


class BadImageError(VicInputError):
    """The fault is in the images themselves, and not in the question or the set-up."""


class VicModelError(VicError):
    """A model refused, or replied with nothing that can be used."""

    value: dict[str, Any] | None = None
    """Where no look gave a valid object, the last one that was read."""
    trace: Trace | None = None
    """The run so far, where it was the answering call that failed."""


class MissingExtraError(VicInputError, ImportError):
    """A feature needs packages that the core install leaves out."""

    def __init__(self, feature: str, extra: str) -> None:
        # By their own names: vic-graph is not on PyPI, and the user may have no clone of it.
        lines = (line.partition(";") for line in requires("vic-graph") or ())
        packages = " ".join(f'"{name}"' for name, _, when in lines if f"'{extra}'" in when)
        super().__init__(
            f"{feature} needs the '{extra}' extra. Run: pip install {packages} "
            f"(or, in a clone of vic-graph, pip install '.[{extra}]')"
        )


def check_functions(**functions: object) -> None:
    for role, function in functions.items():
        is_plain = callable(function) and not inspect.iscoroutinefunction(function)
        if function is not None and not is_plain:
            raise VicInputError(f"{role} must be a plain function, not {function!r:.80}.")


@contextmanager
def blaming(role: str, function: object) -> Iterator[None]:
    """Call a user's function and check its result inside this, so that a fault names it."""
    try:
        yield
    except GraphBubbleUp:  # Such as its own call of `interrupt`.
        raise
    except Exception as error:
        name = getattr(function, "__name__", type(function).__name__)
        raise VicError(f"The {role} {name} failed. {type(error).__name__}: {error}") from error
