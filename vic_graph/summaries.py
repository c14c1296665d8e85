"""A run's figures in words, for the terminal, the notebook card and an agent."""

from collections.abc import Sequence

from vic_graph.trace import Call


def cost(calls: Sequence[Call]) -> str:
    """Such as "3 calls, 412 tokens in, 57 out, 2.1 s"."""
    parts = [f"{len(calls)} call{'' if len(calls) == 1 else 's'}"]
    if all(call["input_tokens"] is not None for call in calls):
        parts.append(f"{sum(call['input_tokens'] or 0 for call in calls):,} tokens in")
        parts.append(f"{sum(call['output_tokens'] or 0 for call in calls):,} out")
    return ", ".join([*parts, f"{sum(call['seconds'] for call in calls):.1f} s"])


def rating(confidence: float | None, unsure: bool | None) -> str:
    """Such as "0.93, sure"."""
    return f"{figure(confidence)}, {'unsure' if unsure else 'sure'}"


def figure(confidence: float | None) -> str:
    """Rounded down, so that an unsure answer never seems to reach `sure_above`."""
    return "not rated" if confidence is None else f"{int(confidence * 100 + 1e-9) / 100:.2f}"
