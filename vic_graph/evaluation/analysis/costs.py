"""What a method would cost if it ran alone, whichever method happened to pay for a plan."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from vic_graph.evaluation.runs.prices import dollars_of
from vic_graph.trace import Trace

_REUSABLE = ("plan", "route", "name_premises")


@dataclass(frozen=True, slots=True)
class Cost:
    """For one question. None where the provider reported no tokens, or no price is known."""

    calls: float
    input_tokens: float | None
    output_tokens: float | None
    seconds: float
    """The calls' own times, added up: waiting for a turn or a rate limit is left out."""
    dollars: float | None

    @property
    def tokens(self) -> float | None:
        return _total([self.input_tokens, self.output_tokens])


class Meter:
    """Charges one method. Alone, it would plan and route once for each distinct question text."""

    def __init__(self, definition: Mapping[str, Any]) -> None:
        self._paid: set[tuple[str, str]] = set()
        self._shares_plans = definition.get("reuse_plans", True) and not (
            definition.get("planner_sees_image") or definition.get("function")
        )

    def charge(self, prompt: str, trace: Trace) -> Cost:
        calls = trace["calls"]
        if self._shares_plans:
            used = (*calls, *trace.get("reused", ()))
            calls = [call for call in used if (call["node"], prompt) not in self._paid]
            self._paid.update((call["node"], prompt) for call in calls if call["node"] in _REUSABLE)
        return Cost(
            calls=len(calls),
            input_tokens=_total([call["input_tokens"] for call in calls]),
            output_tokens=_total([call["output_tokens"] for call in calls]),
            seconds=sum(call["seconds"] for call in calls),
            dollars=dollars_of(calls),
        )


def mean_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(
        calls=fmean(cost.calls for cost in costs),
        input_tokens=_mean_of_known(cost.input_tokens for cost in costs),
        output_tokens=_mean_of_known(cost.output_tokens for cost in costs),
        seconds=fmean(cost.seconds for cost in costs),
        dollars=_mean_of_known(cost.dollars for cost in costs),
    )


def _total(counts: Sequence[float | None]) -> float | None:
    return None if None in counts else sum(count or 0 for count in counts)


def _mean_of_known(counts: Iterable[float | None]) -> float | None:
    known = [count for count in counts if count is not None]
    return fmean(known) if known else None
