"""What a failure means for the run, and how to write it down without a key in it."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime

from langchain_core import exceptions

from vic_graph.redaction import redacted

_MAX_LENGTH = 1000
_NO_ACCESS = (exceptions.ModelAuthenticationError, exceptions.ModelNotFoundError)
# Gemini calls a bad key a bad request, OpenAI calls an empty account a rate limit, Anthropic calls
# it a bad request, and an Agent Server passes on only an error's name and text.
_NO_ACCESS_TEXT = re.compile(
    r"API_KEY_INVALID|API key (not valid|expired)|insufficient_quota|model_not_found"
    r"|credit balance is too low|Error code: 402|(Authentication|ModelNotFound)Error"
    r"|Cannot load local:"
)
_FLAGGED = re.compile("flagged|moderation", re.IGNORECASE)
_RETRY_DELAY = re.compile(r"""retryDelay['"]: *['"](\d+(?:\.\d+)?)s""")


class ServerError(Exception):
    """A run failed on the Agent Server."""


def denies_access(error: BaseException) -> bool:
    """Whether every later request would fail too: a bad key, an unknown model, no credit."""
    if isinstance(error, _NO_ACCESS) or {401, 402} & _statuses(error):
        return True
    return bool(_NO_ACCESS_TEXT.search(f"{type(error).__name__}: {error}"))


def may_deny_access(error: BaseException) -> bool:
    """A 403 means a key without rights, or one input that the provider will not take."""
    text = f"{type(error).__name__}: {error}"
    return (403 in _statuses(error) or "PermissionDenied" in text) and not _FLAGGED.search(text)


def requested_wait(error: BaseException) -> float:
    """The seconds that the provider asked for, in a header or, as Gemini does, in the body."""
    for cause in _causes(error):
        headers = getattr(getattr(cause, "response", None), "headers", None) or {}
        if delay := _RETRY_DELAY.search(str(cause)):
            return float(delay[1])
        with suppress(KeyError, ValueError):
            return float(headers["retry-after"])
        with suppress(KeyError, ValueError):
            return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
        with suppress(KeyError, ValueError):
            return float(headers["retry-after-ms"]) / 1000
    return 0.0


def describe(error: BaseException, secrets: Iterable[str]) -> str:
    text = str(error) if isinstance(error, ServerError) else f"{type(error).__name__}: {error}"
    return " ".join(redacted(text, secrets).split())[:_MAX_LENGTH]


def _statuses(error: BaseException) -> set[int]:
    found = (getattr(e, name, None) for e in _causes(error) for name in ("status_code", "code"))
    return {status for status in found if isinstance(status, int)}


def _causes(error: BaseException) -> Iterator[BaseException]:
    """LangChain raises its own error from the SDK's, which holds the response."""
    yield error
    if error.__cause__:
        yield error.__cause__
