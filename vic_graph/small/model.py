"""Where a model of under a billion parameters is treated differently from a capable one."""

import re
from collections.abc import Callable, Sequence

from vic_graph.answers.answer import Answer
from vic_graph.answers.reading import answer_span
from vic_graph.capable.model import CapableModel, Doubts, Seen, Weighed
from vic_graph.capable.replies import ListedClaim, NamedPremise
from vic_graph.evidence.finding import PageText
from vic_graph.evidence.verdicts import PrintVerdict
from vic_graph.prompts import GENERAL_FORMAT
from vic_graph.runtime import Calls, Parallel, Request
from vic_graph.runtime.requests import RequestBuilder
from vic_graph.small import completing, prompts, things
from vic_graph.text.dates import find_dates
from vic_graph.text.json_reply import Span
from vic_graph.trace import Verdict

# It says no to much that is there, though seldom as surely as this, and hardly ever as that.
_DENIES_ABOVE, _SURELY_DENIES_ABOVE = 0.95, 0.98
# Each is a share of the probability of the answer's tokens.
_UNLABELLED, _OUTVOTED = 0.3, 0.8

_OPENING_VERDICT = re.compile(r"((?i:yes|no))[,.] (?=[a-z]|[A-Z][a-z]+ [a-z])|\(?([A-Ha-h])\) ")
_LEAD_IN = re.compile(r"The [^.\n]{1,120}? (?:is|are|was|reads|says):? (?=[\"$A-Z\d])")


class SmallModel(CapableModel):
    style = prompts.STYLE
    needs_the_text = True

    def asks_for_json(self, setting: str) -> bool:
        return False

    def planning(self, label: str, setting: str, text: str, more: str = "") -> Request:
        builder = self.builder(label)
        if builder.prompt(setting) != prompts.PROMPTS[setting]:
            return super().planning(label, setting, text, more)
        return builder.by_example(prompts.PROMPTS[setting], text)

    def is_about_images(self, images: Sequence[str], turns: Sequence[str]) -> Calls[bool]:
        """It cannot tell."""
        yield from ()
        return True

    # Answering

    def findings_paragraph(self, steps: Sequence[str], findings: Sequence[str]) -> str:
        """Plain prose, where a finding such as "No." needs its step."""
        if len(steps) != len(findings):
            return " ".join([*steps, *findings])
        return "\n".join(map(" ".join, zip(steps, findings, strict=True)))

    def background(self, paragraph: str) -> str:
        """It would only repeat it."""
        return ""

    def closing(self, question: str, instruction: str, answer_format: str) -> list[str]:
        return [instruction, question, "" if answer_format == GENERAL_FORMAT else answer_format]

    def answer_span(self, text: str, reasoned: bool) -> Span:
        """It cannot list claims, so its verdict or value is taken out of its one sentence."""
        start, end = answer_span(text, reasoned=reasoned)
        verdict = _OPENING_VERDICT.match(text, start)
        if verdict and (verdict[2] or not any(map(str.isdigit, text[start:end]))):
            return verdict.span(verdict.lastindex or 0)
        lead_in = _LEAD_IN.match(text, start)
        return (lead_in.end() if lead_in else start), end

    # Premises

    def name_premises(
        self, question: str, in_context: Callable[[str], str], conversation: str
    ) -> Calls[list[NamedPremise] | None]:
        question = things.without_instructions(question)
        text = in_context(question).partition("\n\nFields:\n")[0]
        request = self.builder("name_premises").by_example(prompts.NAME_PREMISE, text)
        reply = yield self.reusing(request, lambda reply: not reply.failure)
        if reply.failure:
            return None
        premise = things.premise_in(reply.text, question, conversation)
        return [NamedPremise(text=premise)] if premise else []

    def look_for(self, builder: RequestBuilder, things: Sequence[str]) -> Calls[list[Seen]]:
        return [*map(_with_its_no_weighed, (yield from _ask_if_there(builder, things)))]

    def word_denial(self, builder: RequestBuilder, *parts: str) -> Calls[str | None]:
        """It would go on to describe the thing."""
        yield from ()
        return None

    # Claims

    def list_claims(self, question: str, answer: str) -> Calls[list[ListedClaim] | None]:
        """That each thing which it names is there. Whatever else it says cannot be tested."""
        builder = self.builder("list_claims")
        sentences = things.sentences_in(answer)
        named = yield Parallel([builder.by_example(prompts.NAME_THINGS, s) for s in sentences])
        found = (t for r, s in zip(named, sentences, strict=True) for t in things.named(r.text, s))
        return [
            *(
                ListedClaim(text=f"The image shows {thing}.", step=thing)
                for thing in dict.fromkeys(found)
            ),
            ListedClaim(text="All else that it says.", step=""),
        ]

    def test_claims(
        self, builder: RequestBuilder, claims: Sequence[ListedClaim]
    ) -> Calls[list[Weighed]]:
        verdicts: dict[bool | None, Verdict] = {True: "supported", False: "contradicted"}
        found = yield from _ask_if_there(builder, [claim.step for claim in claims])
        return [Weighed(verdicts.get(seen.is_there, "unchecked"), seen.finding) for seen in found]

    def weigh(self, claims: Sequence[str], findings: Sequence[str]) -> Calls[list[Verdict]]:
        yield from ()
        return ["unchecked"] * len(claims)

    # The print

    def should_be_printed(self, value: str, question: str) -> bool | None:
        is_count = value.isdigit() and len(value) <= 2
        has_figures = any(map(str.isdigit, value)) and not is_count
        return has_figures or completing.asks_for_print(question)

    def in_printed_words(self, text: str, sought: str, pages: Sequence[PageText]) -> str:
        """It reads worse than OCR does, and gives only a part of a long name."""
        return completing.as_printed(text, sought, pages)

    def distrust(
        self, leaf: Answer, verdict: PrintVerdict, glance: Answer | None, is_judged: bool
    ) -> Doubts:
        """It gives some printed value for whatever it is asked."""
        tokens = leaf.doubts.get("low_probability", 1)
        if is_judged:  # Two of its looks are wrong together too often to raise its tokens.
            return {"low_probability": tokens}
        needs_no_label = verdict.says == "supported" or (verdict.matches and find_dates(leaf.text))
        if not (verdict.is_labelled or needs_no_label):
            return {"low_probability": round(_UNLABELLED * tokens, 4)}
        # Its two deeper looks share one view, so they do not outvote a glance that had its label.
        had_its_label = glance and glance.doubts.get("low_probability", 0) > _UNLABELLED
        if glance and had_its_label and glance.sources and glance.sources != leaf.sources:
            return {"looks_disagree": round(_OUTVOTED * tokens, 4)}
        return {}


def _ask_if_there(builder: RequestBuilder, named: Sequence[str]) -> Calls[list[Seen]]:
    builder = builder.pixels_only().with_logprobs()
    answered = yield Parallel([builder.looking(things.is_it_shown(thing)) for thing in named])
    return [*map(things.seen_in, answered)]


def _with_its_no_weighed(seen: Seen) -> Seen:
    probability = seen.doubts.get("low_probability", 1)
    if seen.is_there is not False or probability >= _SURELY_DENIES_ABOVE:
        return seen
    if probability < _DENIES_ABOVE:
        return seen._replace(is_there=None)
    return seen._replace(doubts={"premise": 0})
