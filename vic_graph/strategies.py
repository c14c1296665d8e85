"""The one table of strategies. The graph, the commands, evaluation and calibration read it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from vic_graph.settings import Strategy, VicSettings

EXTRA_LOOKS = 2
"""Independent looks that an answer is compared with, where agreement gives the confidence."""
EXTRA_LOOKS_ON_DOUBT = 1


@dataclass(frozen=True)
class StrategySpec:
    entry: tuple[str, ...]
    """The nodes that follow `prepare`."""
    most_calls: Callable[[VicSettings], int]
    routable: bool = False
    """Whether a router may pick it."""


def _answering(settings: VicSettings, extra_looks: int = EXTRA_LOOKS) -> int:
    may_compare = settings.evidence or settings.confidence_source in ("auto", "agreement")
    looks = 1 + extra_looks * may_compare
    # Each object may need its repair, and long texts one call to compare them.
    return 2 * looks if settings.response_schema else looks + may_compare


def _planning_and_looking(settings: VicSettings) -> int:
    return 1 + {"single": 1, "closer": 2}.get(settings.extraction, settings.max_steps)


def _vic(settings: VicSettings) -> int:
    return _planning_and_looking(settings) + _answering(settings)


def _adaptive(settings: VicSettings) -> int:
    again = _answering(settings, EXTRA_LOOKS_ON_DOUBT)
    closer = again + 1  # An answer from the whole images in more detail, then a call to point.
    planning = max(3, _planning_and_looking(settings))
    deeper = {"closer": closer, "vic": planning, "auto": max(closer, planning)}[settings.on_doubt]
    return _answering(settings) + deeper + again


# Those that a router may pick come cheapest first, which is how it breaks ties.
STRATEGIES: Mapping[Strategy, StrategySpec] = {
    "direct": StrategySpec(("direct",), _answering, routable=True),
    "cot": StrategySpec(("cot",), _answering, routable=True),
    "vic": StrategySpec(("plan",), _vic, routable=True),
    "auto": StrategySpec(("route",), lambda settings: 1 + _vic(settings)),
    "mutual": StrategySpec(("plan", "cot"), lambda settings: 2 + _vic(settings)),
    "adaptive": StrategySpec(("glance",), _adaptive),
}
ROUTABLE = tuple(name for name, spec in STRATEGIES.items() if spec.routable)


def most_calls(settings: VicSettings) -> int:
    """How many model calls one question can take, unless its parts are asked one by one."""
    # Naming, a look, a closer look, the looks that rate a denial, and its wording.
    premises = (4 + EXTRA_LOOKS) * settings.check_premises
    return STRATEGIES[settings.strategy].most_calls(settings) + premises
