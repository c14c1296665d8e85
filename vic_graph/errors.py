"""The errors that this package raises. Provider errors pass through unchanged."""


class VicError(Exception):
    """Base of every error that vic-graph raises itself."""


class VicInputError(VicError, ValueError):
    """The input cannot be used. Raised before any model call."""


class BadImageError(VicInputError):
    """The fault is in the images themselves, and not in the question or the set-up."""


class VicModelError(VicError):
    """A model refused, or replied with nothing that can be used."""


class MissingExtraError(VicInputError, ImportError):
    """A feature needs packages that the core install leaves out."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs the '{extra}' extra. "
            f"In your clone of vic-graph, run: pip install '.[{extra}]'"
        )
