"""The confidence of a printed value, given what a look that had only pixels read."""

from dataclasses import replace

from vic_graph.answers.answer import Answer
from vic_graph.answers.values import read_dates
from vic_graph.evidence.placing import Placed

# Two readings that agree outweigh a hesitant token: 0.6 becomes the default `sure_above`.
_TOKEN_WEIGHT = 1 / 8
_UNCONFIRMED, _RIVALLED, _UNLABELLED = 0.8, 0.5, 0.3


def name_the_same_print(own: Placed, other: Placed | None) -> bool:
    """Whether two texts begin with one printed value, and the other adds none of its own."""
    if not (other and other.is_printed and isinstance(first := other.claim.values[0], str)):
        return False
    places, others = ([(m.place, m.printed) for m in each.matches] for each in (own, other))
    # 05/03/2018 is the place of two dates.
    is_same_date = read_dates(str(own.claim.values[0]))[:1] == read_dates(first)[:1]
    return is_same_date and places[0] == others[0] and set(others) <= set(places)


def rated_by_print(
    leaf: Answer, own: Placed, other: Placed | None, glance: Answer | None, *, is_small: bool
) -> Answer:
    """Rescale a leaf that is rated by its tokens, if it has any, and by the other look."""
    doubts, tokens = dict(leaf.doubts), leaf.doubts.get("low_probability", 1)
    doubts["low_probability"] = round(1 - _TOKEN_WEIGHT * (1 - tokens), 4)
    # A very small model's two deeper looks share one view, so they do not outvote its glance.
    if doubts["looks_disagree"] < 1 or (is_small and glance and _contradicts(glance, leaf)):
        has_rival = doubts["looks_disagree"] < 1 and other and other.is_printed
        doubts["looks_disagree"] = round((_RIVALLED if has_rival else _UNCONFIRMED) * tokens, 4)
    # The reader can misread a letter too, so one of a capable model's looks must bear it out.
    if not is_small and not any(each and _is_exact(each) for each in (own, other)):
        doubts["looks_disagree"] = min(doubts["looks_disagree"], round(_UNCONFIRMED * tokens, 4))
    # A very small model also gives some printed value for whatever it is asked.
    if is_small and own.lacks_its_label:
        doubts["low_probability"] = round(_UNLABELLED * tokens, 4)
    return replace(leaf, doubts=doubts)


def _is_exact(placed: Placed) -> bool:
    return all(match.is_exact for match in placed.matches)


def _contradicts(glance: Answer, later: Answer) -> bool:
    had_its_label = glance.doubts.get("low_probability", 0) > _UNLABELLED
    return bool(glance.sources) and had_its_label and glance.sources != later.sources
