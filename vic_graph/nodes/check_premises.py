"""Looking for what a question takes for granted, without knowing the question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from vic_graph.answers.premises import CheckedPremise
from vic_graph.answers.presence import is_it_shown, read_presence
from vic_graph.answers.tokens import TokenRatings
from vic_graph.errors import VicModelError
from vic_graph.evidence.labels import with_print
from vic_graph.models import Reply
from vic_graph.nodes.locate import locate_premises, with_views
from vic_graph.nodes.plan import name_premises
from vic_graph.plans.verdicts import Verdict, read_verdicts, split_verdicts
from vic_graph.prompts import premises as prompts
from vic_graph.prompts.composing import paragraphs
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, InThread, Parallel, Update, emit, merged
from vic_graph.runtime.requests import RequestBuilder
from vic_graph.state import ExtractInput, Turn
from vic_graph.strategies import EXTRA_LOOKS
from vic_graph.tracing import premises_in
from vic_graph.views.cropping import with_margin

# A very small model says no to much that is there, though seldom as surely as this.
_SMALL_DENIES_ABOVE = 0.95


def check_premises(state: Turn, resources: Resources) -> Calls[Update]:
    """Name them and check them, where no plan and no extraction do."""
    named = yield from name_premises(state, resources)
    blind: Any = {key: value for key, value in state.items() if key in ExtractInput.__annotations__}
    checker = PremiseChecker(blind | {"premises": named["premises"]}, resources)
    return merged(named, (yield from checker.settle()))


@dataclass
class PremiseChecker:
    """Checks a turn's premises, unless that has been done."""

    state: ExtractInput
    resources: Resources
    _premises: list[CheckedPremise] = field(init=False)
    _has_looked: bool = False
    _updates: list[Update] = field(default_factory=list)

    def __post_init__(self) -> None:
        premises = self.state.get("premises", [])
        self._premises = [] if any("finding" in each for each in premises) else premises

    def alongside(self, builder: RequestBuilder, *parts: str) -> Calls[Reply]:
        """Make a call that looks, with the checks riding in it. Its reply comes without them."""
        has_checks = self._premises and not builder.small
        if has_checks:
            builder = _rating(builder)
            parts = *parts, _checks(prompts.CHECK_WITH_STEPS, self._premises)
        reply: Reply = yield builder.looking(*parts)
        if not has_checks:
            return reply
        verdicts, rest = split_verdicts(reply.text, _texts(self._premises))
        self._premises, self._has_looked = _judged(self._premises, verdicts, reply), True
        return reply._replace(text=rest or reply.text)

    def settle(self) -> Calls[Update]:
        """Look, unless `alongside` has, and look closer before denying."""
        if not self._premises:
            return {}
        premises, pages = self._premises, self.resources.pages(self.state)
        # The steps choose which printed lines a look is given.
        state: ExtractInput = {**self.state, "steps": _texts(premises)}
        builder = yield from with_views("check_premises", state, self.resources)
        if not self._has_looked:
            premises = yield from self._look(builder, premises)
        premises = yield InThread(lambda: with_print(premises, pages))
        may_be_elsewhere = state.get("unrivalled_images") is not None
        may_be_elsewhere |= state.get("has_unviewed_pages", False)
        if (missed := [each for each in premises if not each["holds"]]) and not builder.views:
            found = yield from locate_premises(self.state, self.resources, _texts(missed))
            may_be_elsewhere |= found.pop("has_unviewed_pages")
            self._updates.append(found)
            if found["regions"]:
                closer: ExtractInput = {**state, "regions": found["regions"]}
                builder = yield from with_views("check_premises", closer, self.resources)
                again = yield from self._look(builder, missed)
                premises = _replacing(premises, (yield InThread(lambda: with_print(again, pages))))
        if may_be_elsewhere:
            premises = [{**each, "holds": each["holds"] or None} for each in premises]
        premises = _replacing(premises, (yield from self._rated_denials(builder, premises)))
        emit("premises", premises=premises_in(premises))
        return merged(*self._updates, {"premises": premises})

    def _look(
        self, builder: RequestBuilder, premises: Sequence[CheckedPremise]
    ) -> Calls[list[CheckedPremise]]:
        builder = _rating(builder.pixels_only() if builder.small else builder)
        texts = _texts(premises)
        questions = map(is_it_shown, texts) if builder.small else [_checks(prompts.CHECK, premises)]
        try:
            replies = yield Parallel([builder.looking(question) for question in questions])
        except VicModelError as error:
            self._updates.append({"warnings": [str(error)]})
            return [{**each, "holds": None, "finding": ""} for each in premises]
        self._updates.append({"calls": [reply.call for reply in replies]})
        if builder.small:
            return [*map(_judged_by_small, premises, replies)]
        return _judged(premises, read_verdicts(replies[0].text, texts), replies[0])

    def _rated_denials(
        self, builder: RequestBuilder, premises: Sequence[CheckedPremise]
    ) -> Calls[list[CheckedPremise]]:
        """Where tokens do not rate a denial, the share of looks that repeat it does."""
        source = builder.settings.confidence_source
        denied = [each for each in premises if each["holds"] is False]
        is_unrated = any("unrated" in each["doubts"] for each in denied)
        if not (denied and (source == "agreement" or (source == "auto" and is_unrated))):
            return []
        pictures = yield InThread(lambda: [*map(with_margin, builder.pictures)])
        builders = [replace(builder, pictures=pictures, as_tiles=False), builder]
        looks = yield Parallel([self._look(each, denied) for each in builders[:EXTRA_LOOKS]])
        shares = (
            sum(each["holds"] is False for each in verdicts) / len(verdicts)
            for verdicts in zip(denied, *looks, strict=True)
        )
        return [
            {**each, "doubts": {"looks_disagree": round(share, 4)}}
            for each, share in zip(denied, shares, strict=True)
        ]


def _rating(builder: RequestBuilder) -> RequestBuilder:
    return replace(builder, logprobs=builder.model.gives_logprobs_with(None))


def _texts(premises: Sequence[CheckedPremise]) -> list[str]:
    return [premise["text"] for premise in premises]


def _checks(instruction: str, premises: Sequence[CheckedPremise]) -> str:
    labelled = (f"P{number}: {text}" for number, text in enumerate(_texts(premises), 1))
    return paragraphs(instruction, "\n".join(labelled))


def _replacing(
    premises: Sequence[CheckedPremise], newer: Sequence[CheckedPremise]
) -> list[CheckedPremise]:
    by_text = {premise["text"]: premise for premise in newer}
    return [by_text.get(premise["text"], premise) for premise in premises]


def _judged(
    premises: Sequence[CheckedPremise], verdicts: Sequence[Verdict], reply: Reply
) -> list[CheckedPremise]:
    """Each is rated by the tokens of its verdict's own word."""
    tokens, judged = TokenRatings(reply), []
    for number, (premise, verdict) in enumerate(zip(premises, verdicts, strict=True), 1):
        start = max(0, reply.text.find(f"P{number}"))
        words = [*re.compile(rf"(?i)\b{re.escape(verdict.word)}\b").finditer(reply.text, start)]
        # The premise may hold the same word, as a "No entry" sign does.
        line = [each for each in words if "\n" not in reply.text[words[0].start() : each.start()]]
        doubts = tokens.doubts(*(each.span() for each in line))
        holds = None if reply.failure else verdict.holds
        judged.append(premise | {"holds": holds, "finding": verdict.finding, "doubts": doubts})
    return judged


def _judged_by_small(premise: CheckedPremise, reply: Reply) -> CheckedPremise:
    holds, doubts = read_presence(reply)
    if holds is False and doubts.get("low_probability", 1) < _SMALL_DENIES_ABOVE:
        holds = None
    return premise | {"holds": holds, "finding": reply.text, "doubts": dict(doubts)}
