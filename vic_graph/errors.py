"""The errors that this package raises. Provider errors pass through unchanged."""

from importlib.metadata import requires
from typing import Any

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
