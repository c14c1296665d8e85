"""Which failures end a run, and how to write one down without a key in it."""

import re
from collections.abc import Iterable

from langchain_core import exceptions

from vic_graph.redaction import redacted

_MAX_LENGTH = 1000
_NO_ACCESS = (
    exceptions.ModelAuthenticationError,
    exceptions.ModelPermissionDeniedError,
    exceptions.ModelNotFoundError,
)
# Gemini calls a bad key a bad request, OpenAI calls an empty account a rate limit, and an Agent
# Server passes on only an error's name.
_NO_ACCESS_TEXT = re.compile(
    r"API_KEY_INVALID|API key (not valid|expired)|insufficient_quota|model_not_found"
    r"|(Authentication|PermissionDenied|ModelNotFound)Error|Cannot load local:"
)


class ServerError(Exception):
    """A run failed on the Agent Server."""


def denies_access(error: Exception) -> bool:
    """Whether every later request would fail too: a bad key, an unknown model, no credit."""
    text = f"{type(error).__name__}: {error}"
    return isinstance(error, _NO_ACCESS) or bool(_NO_ACCESS_TEXT.search(text))


def describe(error: Exception, secrets: Iterable[str]) -> str:
    text = str(error) if isinstance(error, ServerError) else f"{type(error).__name__}: {error}"
    return " ".join(redacted(text, secrets).split())[:_MAX_LENGTH]
