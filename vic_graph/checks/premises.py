"""Looking for what a question takes for granted, without knowing the question."""

import re
from collections.abc import Sequence

from vic_graph.capable.model import Seen
from vic_graph.errors import VicModelError
from vic_graph.evidence.finding import PageText
from vic_graph.evidence.verdicts import weigh_absence
from vic_graph.looks.locating import locate_missed, with_other_pixels, with_views
from vic_graph.run import Run
from vic_graph.runtime import Calls, InThread, Parallel, Update, emit
from vic_graph.runtime.requests import RequestBuilder
from vic_graph.state import CheckedPremise, ExtractInput
from vic_graph.text.words import words_in
from vic_graph.tracing import premises_in

# In quotes, or else with a capital.
_LABEL = re.compile(
    r"""(?<!\w)["“„«「'‘](.+?)["”“»」'’](?!\w)|(?<= )([A-Z][\w-]*(?: [A-Z][\w-]*)*)"""
)


def unchecked_premises(state: ExtractInput) -> list[CheckedPremise]:
    return [] if any("finding" in each for each in state["premises"]) else state["premises"]


def look_for_premises(run: Run[ExtractInput], seen: Sequence[Seen] = ()) -> Calls[Update]:
    """Look, unless the steps' look has `seen` them already, and look closer before denying."""
    if not (premises := unchecked_premises(run.state)):
        return {}
    state, update = run.state, {}
    plain = run.looking("check_premises", "\n".join(premise["text"] for premise in premises))
    builder = yield from with_views(run, plain)
    premises = yield from _judged(run, builder, premises, seen)
    if (missed := [each for each in premises if not each["holds"]]) and not builder.views:
        update = yield from locate_missed(run, [each["text"] for each in missed])
        if update["regions"]:
            builder = yield from with_views(run, plain, update["regions"])
            premises = _replacing(premises, (yield from _judged(run, builder, missed)))
    has_unviewed_pages = update.pop("has_unviewed_pages", False) or state["has_unviewed_pages"]
    if has_unviewed_pages or state["unrivalled_images"] is not None:  # It may be on another page.
        premises = [{**each, "holds": each["holds"] or None} for each in premises]
    premises = _replacing(premises, (yield from _rated_denials(run, builder, premises)))
    emit("premises", premises=premises_in(premises))
    return update | {"premises": premises}


def _judged(
    run: Run[ExtractInput],
    builder: RequestBuilder,
    premises: Sequence[CheckedPremise],
    seen: Sequence[Seen] = (),
) -> Calls[list[CheckedPremise]]:
    try:
        seen = seen or (yield from run.model.look_for(builder, [each["text"] for each in premises]))
    except VicModelError as error:
        run.warnings.append(str(error))
        seen = [Seen(None)] * len(premises)
    pairs = list(zip(premises, seen, strict=True))
    holds = yield InThread(
        lambda: [s.is_there or _by_print(p["text"], s.is_there, run.pages) for p, s in pairs]
    )
    return [
        premise | {"holds": verdict, "finding": each.finding, "doubts": dict(each.doubts)}
        for (premise, each), verdict in zip(pairs, holds, strict=True)
    ]


def _by_print(thing: str, is_there: bool | None, pages: Sequence[PageText]) -> bool | None:
    """What is printed is never denied. But print bears out no colour, and no dog."""
    if pages and weigh_absence(thing, pages).says == "contradicted":
        return True
    if not (found := _LABEL.search(thing)):
        return is_there
    label = found[1] or found[2]
    lines = [match.lines[0]["text"] for page in pages for match in page.find(label)]
    # A line that ends in a colon only says where the thing would be.
    if not (lines := [line for line in lines if not line.endswith((":", "："))]):
        return is_there
    # Beside an article, one more word says what kind of label it is, as "button" does.
    has_attribute = len(thing.split()) > len(label.split()) + 2
    return True if words_in(label) in map(words_in, lines) and not has_attribute else None


def _rated_denials(
    run: Run[ExtractInput], builder: RequestBuilder, premises: Sequence[CheckedPremise]
) -> Calls[list[CheckedPremise]]:
    """Where tokens do not rate a denial, the share of looks that repeat it does."""
    source = run.settings.confidence_source
    denied = [each for each in premises if each["holds"] is False]
    is_unrated = any("unrated" in each["doubts"] for each in denied)
    if not (denied and (source == "agreement" or (source == "auto" and is_unrated))):
        return []
    once = yield from with_other_pixels(builder)
    twice = yield from with_other_pixels(once)
    looks = yield Parallel([_judged(run, each, denied) for each in (once, twice)])
    shares = (
        sum(each["holds"] is False for each in verdicts) / len(verdicts)
        for verdicts in zip(denied, *looks, strict=True)
    )
    return [
        {**each, "doubts": {"looks_disagree": round(share, 4)}}
        for each, share in zip(denied, shares, strict=True)
    ]


def _replacing(
    premises: Sequence[CheckedPremise], newer: Sequence[CheckedPremise]
) -> list[CheckedPremise]:
    by_text = {premise["text"]: premise for premise in newer}
    return [by_text.get(premise["text"], premise) for premise in premises]
