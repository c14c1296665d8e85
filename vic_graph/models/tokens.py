"""A reply's tokens with their log-probabilities, lined up with its text."""

import codecs
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from langchain_core.messages import AIMessage

Token = tuple[str, float]


def tokens_of(message: AIMessage) -> list[Token] | None:
    """Tokens that, joined, are exactly the message's text. None where there are no such tokens."""
    try:
        tokens = list(_decoded(logprob_entries(message) or ()))
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
    text = str(message.text)
    # vLLM also lists the token that ended the reply.
    has_end_token = bool(tokens) and tokens[-1][0].startswith("<")
    return _aligned(tokens, text) or (_aligned(tokens[:-1], text) if has_end_token else None)


def logprob_entries(message: AIMessage) -> Any:
    logprobs = message.response_metadata.get("logprobs")
    # Ollama gives the list itself.
    return logprobs.get("content") if isinstance(logprobs, dict) else logprobs


def _decoded(entries: Iterable[Mapping[str, Any]]) -> Iterator[Token]:
    """A character that is split over several tokens gets the lowest of their log-probabilities."""
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    carried = 0.0
    for entry in entries:
        given = entry.get("bytes")
        text = decoder.decode(bytes(list(given)) if given else entry["token"].encode())
        own = _logprob(entry["logprob"])
        if text:
            yield text, min(own, carried)
            unfinished, _ = decoder.getstate()
            carried = own if unfinished else 0.0
        else:
            carried = min(own, carried)
    if rest := decoder.decode(b"", final=True):
        yield rest, carried


def _logprob(given: object) -> float:
    return float(given) if isinstance(given, int | float) and math.isfinite(given) else -math.inf


def _aligned(tokens: list[Token], text: str) -> list[Token] | None:
    """Servers trim the text, and move reasoning out of it, but list all the tokens."""
    spelled = "".join(token for token, _ in tokens)
    if spelled == text:
        return tokens or None
    core = text.strip()
    if not (core and spelled.rstrip().endswith(core)):
        return None
    end = len(spelled.rstrip())
    start, position, kept = end - len(core), 0, []
    for token, logprob in tokens:
        if part := token[max(0, start - position) : max(0, end - position)]:
            kept.append((part, logprob))
        position += len(token)
    before, _, after = text.partition(core)
    kept[0] = before + kept[0][0], kept[0][1]
    kept[-1] = kept[-1][0] + after, kept[-1][1]
    return kept
