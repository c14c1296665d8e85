"""Redacting keys from an error's text, since some providers quote the one that they refused."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from langchain_core.runnables import Runnable
from pydantic import SecretStr

from vic_graph.models.handle import ModelHandle, handle_for

_SHORTEST_SECRET = 6
_SECRET_NAMES = ("key", "token", "secret", "password", "authorization")
_LOOKS_SECRET = re.compile(
    r"\b(?:sk-|AIza|lsv2_)[\w*-]{6,}"
    r"|(?<=://)[^/\s]{1,500}(?=@)"
    r"|(?:(?<=key=)|(?<=token=)|(?<=Bearer ))[^&\s'\"]+"
)
_DEEPEST_SETTING = 4


def secrets_of(models: Iterable[ModelHandle | Runnable[Any, Any] | None]) -> list[str]:
    """The keys that an error's text could quote, longest first."""
    settings: list[Mapping[str, Any]] = [os.environ]
    for handle in (handle_for(model) for model in models if model is not None):
        settings += [*map(vars, handle.chat_models), *handle.bound_arguments]
    found = {secret for each in settings for secret in _secrets_in(each)}
    return sorted((key for key in found if len(key) >= _SHORTEST_SECRET), key=len, reverse=True)


def redacted(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "[hidden]")
    return _LOOKS_SECRET.sub("[hidden]", text)


def _secrets_in(settings: Mapping[str, Any], depth: int = 0) -> Iterator[str]:
    for name, value in settings.items():
        if isinstance(value, SecretStr):
            yield value.get_secret_value()
        elif isinstance(value, str) and any(part in str(name).lower() for part in _SECRET_NAMES):
            yield from (value, value.removeprefix("Bearer "))
        elif isinstance(value, Mapping) and depth < _DEEPEST_SETTING:
            yield from _secrets_in(value, depth + 1)
