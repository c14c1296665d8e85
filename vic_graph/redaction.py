"""Striking keys from an error's text, since some providers quote the one that they refused."""

import os
import re
from collections.abc import Iterable

from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

_SHORTEST_SECRET = 6
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|AUTHORIZATION", re.IGNORECASE)
_LOOKS_SECRET = re.compile(
    r"\b(?:sk-|AIza|lsv2_)[\w*-]{6,}"
    r"|(?<=://)[^/\s]{1,500}(?=@)"
    r"|(?:(?<=key=)|(?<=token=)|(?<=Bearer ))[^&\s'\"]+"
)


def secrets_of(models: Iterable[BaseChatModel | None]) -> list[str]:
    """The keys that an error's text could quote, longest first."""
    named = list(os.environ.items())
    found = set()
    for model in filter(None, models):
        found |= {v.get_secret_value() for v in vars(model).values() if isinstance(v, SecretStr)}
        named += (getattr(model, "default_headers", None) or {}).items()
    found |= {value for name, value in named if _SECRET_NAME.search(name)}
    return sorted((key for key in found if len(key) >= _SHORTEST_SECRET), key=len, reverse=True)


def redacted(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "[hidden]")
    return _LOOKS_SECRET.sub("[hidden]", text)
