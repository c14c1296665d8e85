"""One call to the embedded model, as its caller and the worker thread share it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from langchain_core.messages import BaseMessage


class Finished(NamedTuple):
    reason: str
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    logprobs: list[tuple[str, float]]
    seconds: float


Event = str | Finished | Exception
"""A job delivers pieces of text, then one of the other two."""


@dataclass(eq=False)
class Job:
    messages: list[BaseMessage]
    tiles: int
    max_tokens: int
    stop: list[str]
    deliver: Callable[[Event], object]
    abandoned: bool = False
    """Set when the job ends, or its caller stops reading."""
    input_tokens: int = 0
    cached_tokens: int = 0
    tokens: list[int] = field(default_factory=list)
    logprobs: list[tuple[str, float]] = field(default_factory=list)
    spelled: int = 0
    """How many characters `logprobs` covers."""
    partial_logprob: float = 0
    """Of the last token, if it ended within a character."""
    sent: int = 0
    seconds: float = 0
    """Its share of the model's time, without its wait in the queue."""

    def add(
        self, token: int, logprob: float, decode: Callable[[list[int]], str], *, ends: bool
    ) -> None:
        """Take the next token, pass on the text that is now certain, and finish where due."""
        self.tokens.append(token)
        text = decode(self.tokens).lstrip()
        stops = [text.index(stop) for stop in self.stop if stop in text]
        reason = "stop" if ends or stops else "length" * (len(self.tokens) >= self.max_tokens)
        if reason:
            certain = min(stops, default=len(text))
        else:
            # Hold back half a character, and what may become a stop sequence.
            certain = len(text.rstrip("\ufffd")) - max(map(len, self.stop), default=0)
        if not ends:
            self._record(text[:certain] if reason else text.rstrip("\ufffd"), text, logprob)
        if certain > self.sent:
            self._send(text[self.sent : certain])
            self.sent = certain
        if reason:
            counts = self.input_tokens, self.cached_tokens, len(self.tokens)
            self.end(Finished(reason, *counts, self.logprobs, self.seconds))

    def end(self, outcome: Finished | Exception) -> None:
        self._send(outcome)
        self.abandoned = True

    def _record(self, complete: str, text: str, logprob: float) -> None:
        """Note the characters that a token completed. Alone, it may decode to other text."""
        added = complete[self.spelled :]
        self.logprobs.append((added, min(logprob, self.partial_logprob)))
        self.spelled += len(added)
        self.partial_logprob = logprob if text.endswith("\ufffd") else 0

    def _send(self, event: Event) -> None:
        try:
            if not self.abandoned:
                self.deliver(event)
        except RuntimeError:  # The caller's event loop has closed.
            self.abandoned = True
