"""How long a failure asks the run to wait, and how to write it down without a key in it."""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from email.utils import parsedate_to_datetime

from vic_graph.models.redaction import redacted
from vic_graph.models.stopping import causes

_MAX_LENGTH = 1000
_RETRY_DELAY = re.compile(r"""retryDelay['"]: *['"](\d+(?:\.\d+)?)s""")


class ServerError(Exception):
    """A run failed on the Agent Server."""


def requested_wait(error: BaseException) -> float:
    """The seconds that the provider asked for, in a header or, as Gemini does, in the body."""
    for cause in causes(error):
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
