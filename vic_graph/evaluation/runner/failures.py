"""Which failures end a run, and how to write one down without a key in it."""

import os
import re
from collections.abc import Iterable

from langchain_core import exceptions
from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

_MAX_LENGTH = 1000
_SHORTEST_SECRET = 6
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|AUTHORIZATION", re.IGNORECASE)
_LOOKS_SECRET = re.compile(
    r"\b(?:sk-|AIza|lsv2_)[\w*-]{6,}"
    r"|(?<=://)[^/\s]{1,500}(?=@)"
    r"|(?:(?<=key=)|(?<=token=)|(?<=Bearer ))[^&\s'\"]+"
)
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


def secrets_of(models: Iterable[BaseChatModel | None]) -> list[str]:
    """The keys that an error's text could quote, longest first."""
    named = list(os.environ.items())
    found = set()
    for model in filter(None, models):
        found |= {v.get_secret_value() for v in vars(model).values() if isinstance(v, SecretStr)}
        named += (getattr(model, "default_headers", None) or {}).items()
    found |= {value for name, value in named if _SECRET_NAME.search(name)}
    return sorted((key for key in found if len(key) >= _SHORTEST_SECRET), key=len, reverse=True)


def describe(error: Exception, secrets: Iterable[str]) -> str:
    text = str(error) if isinstance(error, ServerError) else f"{type(error).__name__}: {error}"
    for secret in secrets:
        text = text.replace(secret, "[hidden]")
    return " ".join(_LOOKS_SECRET.sub("[hidden]", text).split())[:_MAX_LENGTH]
