"""Checking prose: the chain itself, run on an answer.

One call lists what the answer claims, without the image. The print and one look, without the
answer, test those claims. The findings are then weighed against them.
"""

import re
from dataclasses import replace

from vic_graph.answers.draft import Draft
from vic_graph.capable.model import Weighed
from vic_graph.capable.replies import ListedClaim
from vic_graph.checks.printed import PRINT_DOUBTS, WITHOUT_TOKENS, finding_of
from vic_graph.evidence.verdicts import PrintVerdict, weigh_absence, weigh_value
from vic_graph.evidence.weighing import SILENT
from vic_graph.looks.by_text import pages_meant
from vic_graph.looks.locating import with_views
from vic_graph.prompts.composing import paragraphs
from vic_graph.prompts.standard import DESCRIBE_QUESTION
from vic_graph.run import Run
from vic_graph.runtime import Calls, InThread
from vic_graph.state import Turn
from vic_graph.text.declining import says_absent
from vic_graph.text.numbers import FIGURES
from vic_graph.trace import CheckedClaim, Doubt

MAX_CLAIMS = 12
UNREAD_CLAIMS = "The list of the answer's claims could not be read, so none was checked."
# Of a sentence's tokens, most are about its wording, so they only rank answers that are borne out.
_DOUBT_LEFT_BY_A_LOOK, _DOUBT_LEFT_BY_THE_PRINT = 1 / 20, 1 / 80
_FIGURE = re.compile(FIGURES)


def check_claims(run: Run[Turn], draft: Draft) -> Calls[Draft]:
    """Sure means that every main claim is supported, and that no claim is contradicted."""
    tokens = draft.answer.doubts.get("low_probability", WITHOUT_TOKENS)
    answer = draft.answer.without("unrated", "low_probability")
    text = draft.stated if run.state["path"] == "cot" else answer.text
    question = "" if run.state["asked"] == DESCRIBE_QUESTION else run.state["asked"]
    listed = yield from run.model.list_claims(paragraphs(run.conversation(), question), text)
    if listed is None:
        run.warnings.append(UNREAD_CLAIMS)
        return replace(draft, answer=answer.doubted({"unchecked": 0}))

    listed = sorted(listed, key=lambda claim: not claim.main)
    tested, left_out = listed[:MAX_CLAIMS], listed[MAX_CLAIMS:]
    if left_out:
        run.warnings.append(f"Of {len(listed)} claims, only the first {MAX_CLAIMS} were checked.")
    printed = yield InThread(lambda: [_print_verdict(run, claim) for claim in tested])
    looked = yield from _look_at(run, draft, tested, printed)
    claims = [
        _checked(claim, verdict, looked.get(number))
        for number, (claim, verdict) in enumerate(zip(tested, printed, strict=True))
    ]
    claims += [_checked(claim, SILENT, None) for claim in left_out if claim.main]

    doubts: dict[Doubt, float] = {}
    if any(verdict.says == "not_printed" for verdict in printed):
        doubts["not_printed"] = 0
    main = [claim for claim in claims if claim["main"]]
    if any(claim["verdict"] == "contradicted" for claim in claims):
        doubts["contradicted"] = 0
    elif not doubts and (not main or any(claim["verdict"] != "supported" for claim in main)):
        doubts["unchecked"] = 0
    is_printed = all(v.says == "supported" for c, v in zip(tested, printed, strict=True) if c.main)
    left = _DOUBT_LEFT_BY_THE_PRINT if is_printed else _DOUBT_LEFT_BY_A_LOOK
    answer = answer.doubted(doubts or {"low_probability": round(1 - left * (1 - tokens), 4)})
    sources = [source for verdict in printed for source in verdict.sources]
    return replace(draft, answer=replace(answer, sources=sources), claims=claims)


def _print_verdict(run: Run[Turn], claim: ListedClaim) -> PrintVerdict:
    if run.pages and claim.printed:
        return weigh_value(claim.printed, claim.step, pages_meant(run))
    if run.pages and says_absent(claim.text):
        return weigh_absence(f"{claim.text}. {claim.step}", pages_meant(run))
    return SILENT


def _look_at(
    run: Run[Turn], draft: Draft, claims: list[ListedClaim], printed: list[PrintVerdict]
) -> Calls[dict[int, Weighed]]:
    """At the claims that are still open, by their numbers. A lost cause gets no look."""
    lost = {"contradicted"} if draft.based_on == "nothing" else {"contradicted", "not_printed"}
    if any(verdict.says in lost for verdict in printed):
        return {}
    unsettled = {
        number: _with_blind_step(run, claim, draft.stated)
        for number, (claim, verdict) in enumerate(zip(claims, printed, strict=True))
        if claim.step and not (verdict.says == "supported" and draft.based_on == "pixels")
    }
    if not unsettled:
        return {}
    builder = yield from with_views(run, run.looking("look_blind", "").pixels_only())
    weighed = yield from run.model.test_claims(builder, list(unsettled.values()))
    return dict(zip(unsettled, weighed, strict=True))


def _with_blind_step(run: Run[Turn], claim: ListedClaim, answer: str) -> ListedClaim:
    """No step may give away the claimed value, or repeat the answer."""
    # A figure that the question gives, or one of several, may only say which item is meant.
    own = set(_FIGURE.findall(claim.printed or claim.text))
    values = own if claim.printed else own - set(_FIGURE.findall(run.state["asked"]))
    values, step = values if len(values) == 1 else set(), claim.step
    for secret in filter(None, (answer, claim.text.rstrip("."), claim.printed, *values)):
        step = re.sub(rf"(?i)(?<!\w)(?<!\w-){re.escape(secret)}(?!\w)", "…", step)
    if step != claim.step:
        run.warnings.append(f"A step gave its claim away, so the blind look got: {step}")
    return claim.model_copy(update={"step": step})


def _checked(claim: ListedClaim, printed: PrintVerdict, looked: Weighed | None) -> CheckedClaim:
    """The print alone supports a claim only where no look was needed."""
    sources = [printed.rival.source] if printed.rival else printed.sources
    verdict, finding = looked or Weighed("unchecked")
    # Its label stands beside another figure, unless a look shows that the reader misread that.
    has_a_rival = printed.says == "not_printed" and printed.rival and verdict != "supported"
    if printed.says == "contradicted" or has_a_rival:
        verdict, finding = "contradicted", printed.finding
    elif printed.says in PRINT_DOUBTS and verdict != "contradicted":
        verdict, finding = "unchecked", finding_of(printed) if sources else "It is not printed."
    elif printed.says == "supported" and not looked and claim.step:
        verdict, finding = "supported", " ".join(source["text"] for source in sources)
    return CheckedClaim(
        text=claim.text, main=claim.main, verdict=verdict, finding=finding, sources=sources
    )
