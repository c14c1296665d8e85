"""What each strategy may cost. The commands, evaluation and calibration read this."""

from vic_graph.settings import Strategy, VicSettings

STRATEGIES: tuple[Strategy, ...] = ("direct", "cot", "vic", "auto", "mutual", "adaptive")
ROUTABLE: tuple[Strategy, ...] = ("direct", "cot", "vic")
"""Those that a router may pick. The cheapest comes first, which is how it breaks ties."""

EXTRA_LOOKS = 2
"""Blind looks that an answer is compared with, where agreement gives the confidence."""
EXTRA_LOOKS_ON_DOUBT = 1
_CLAIM_CALLS = 3


def most_calls(settings: VicSettings) -> int:
    """How many model calls one question can take, unless its parts are asked one by one."""
    answering = _answering(settings, EXTRA_LOOKS)
    planning = 1 + {"single": 1, "closer": 2}.get(settings.extraction, settings.max_steps)
    by_strategy = {
        "direct": answering,
        "cot": answering,
        "vic": planning + answering,
        "auto": 1 + planning + answering,
        "mutual": 2 + planning + answering,
        "adaptive": answering + _going_deeper(settings, planning),
    }
    # Naming, a look, a closer look, the looks that rate a denial, its wording and its check.
    premises = (4 + EXTRA_LOOKS + _CLAIM_CALLS) * settings.check_premises
    return by_strategy[settings.strategy] + premises


def _answering(settings: VicSettings, extra_looks: int) -> int:
    """An answer and its check. An object may need a repair, and free text a call to weigh it."""
    a_look = 2 if settings.response_schema else 1
    if not (settings.evidence or settings.confidence_source in ("auto", "agreement")):
        return a_look
    comparing = extra_looks * a_look + 1
    return a_look + (comparing if settings.response_schema else max(comparing, _CLAIM_CALLS))


def _going_deeper(settings: VicSettings, planning: int) -> int:
    again = _answering(settings, EXTRA_LOOKS_ON_DOUBT)
    closer = again + 1  # An answer from the whole images in more detail, then a call to point.
    planning = max(3, planning)
    first = {"closer": closer, "vic": planning, "auto": max(closer, planning)}[settings.on_doubt]
    upright = 2 * settings.evidence  # A page that was sideways is glanced at again.
    return upright + first + again
