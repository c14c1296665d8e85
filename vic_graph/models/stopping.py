"""When failures should stop a batch, such as `vic eval` or `vic ask --each`."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from langchain_core import exceptions

MAX_FAILURES_IN_A_ROW = 50
MAX_FORBIDDEN_IMAGES = 5
"""A 403 for so many images, before any success, is about the key and not about the images."""

_NO_ACCESS = (exceptions.ModelAuthenticationError, exceptions.ModelNotFoundError)
# Gemini calls a bad key a bad request, OpenAI calls an empty account a rate limit, Anthropic calls
# it a bad request, and an Agent Server passes on only an error's name and text.
_NO_ACCESS_TEXTS = (
    *("API_KEY_INVALID", "API key not valid", "API key expired", "AuthenticationError"),
    *("insufficient_quota", "credit balance is too low", "Error code: 402"),
    *("model_not_found", "ModelNotFoundError", "Cannot load local:"),
)


@dataclass
class StopRule:
    """Tell it of each success and each failure."""

    _failures_in_a_row: int = 0
    _has_succeeded: bool = False
    _forbidden: set[Hashable] = field(default_factory=set)

    def note_success(self) -> None:
        self._failures_in_a_row, self._has_succeeded = 0, True

    def note_failure(
        self, error: Exception, image: Hashable, *, is_first_try: bool, culprit: str = "model"
    ) -> str | None:
        """Why the batch must stop, if it must. The error's own text is to follow."""
        # Those that failed in an earlier run don't count, or they could block the rest for ever.
        self._failures_in_a_row += is_first_try
        if is_first_try and not self._has_succeeded and _may_deny_access(error):
            self._forbidden.add(image)
        if denies_access(error):
            return f"Stopped: check the {culprit}'s name and key, and its credit."
        if len(self._forbidden) >= MAX_FORBIDDEN_IMAGES:
            return (
                f"Stopped, since the first {MAX_FORBIDDEN_IMAGES} images were all refused: check "
                f"the {culprit}'s name and key. The same command resumes past them."
            )
        if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            return f"Stopped after {MAX_FAILURES_IN_A_ROW} failures in a row. The last:"
        return None


def denies_access(error: BaseException) -> bool:
    """Whether every later request would fail too: a bad key, an unknown model, no credit."""
    if isinstance(error, _NO_ACCESS) or {401, 402} & _statuses(error):
        return True
    return any(text in f"{type(error).__name__}: {error}" for text in _NO_ACCESS_TEXTS)


def _may_deny_access(error: BaseException) -> bool:
    """A 403 means a key without rights, or one input that the provider will not take."""
    text = f"{type(error).__name__}: {error}"
    is_flagged = "flagged" in text.lower() or "moderation" in text.lower()
    return (403 in _statuses(error) or "PermissionDenied" in text) and not is_flagged


def _statuses(error: BaseException) -> set[int]:
    found = (getattr(e, name, None) for e in causes(error) for name in ("status_code", "code"))
    return {status for status in found if isinstance(status, int)}


def causes(error: BaseException) -> Iterator[BaseException]:
    """LangChain raises its own error from the SDK's, which holds the response."""
    yield error
    if error.__cause__:
        yield error.__cause__
