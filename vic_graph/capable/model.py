"""A model as the graph uses it. Each method is one that `SmallModel` does in another way."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import ClassVar, NamedTuple, TypeVar

from vic_graph.answers.answer import Answer
from vic_graph.answers.asking import FillObject
from vic_graph.answers.reading import TokenRatings, answer_span
from vic_graph.capable import replies
from vic_graph.capable.replies import ListedClaim, NamedPremise, Sighting, TypedReply
from vic_graph.evidence.finding import PageText
from vic_graph.evidence.verdicts import PrintVerdict
from vic_graph.models import ModelHandle, Reply
from vic_graph.prompts import checking
from vic_graph.prompts.composing import numbered, paragraphs, quoted, section
from vic_graph.prompts.style import Style
from vic_graph.runtime import Calls, Request
from vic_graph.runtime.cache import ReplyCache
from vic_graph.runtime.calls import Work
from vic_graph.runtime.requests import RequestBuilder
from vic_graph.settings import VicSettings
from vic_graph.text.json_reply import Span
from vic_graph.trace import Doubt, Verdict

Typed = TypeVar("Typed", bound=TypedReply)
Doubts = Mapping[Doubt, float]

_SHOWN = re.compile(r'"shown"\s*:\s*"(\w+)')


class Seen(NamedTuple):
    """Whether a look saw a thing, or None if it could not tell."""

    is_there: bool | None
    finding: str = ""
    doubts: Doubts = MappingProxyType({})


class Weighed(NamedTuple):
    verdict: Verdict
    finding: str = ""


@dataclass(frozen=True)
class CapableModel:
    handle: ModelHandle
    settings: VicSettings
    fill_object: FillObject
    plans: ReplyCache
    warnings: list[str]
    """The node's."""

    style: ClassVar[Style] = Style()
    needs_the_text: ClassVar[bool] = False
    """Whether even a glance must wait for the printed text."""

    def builder(self, label: str) -> RequestBuilder:
        return RequestBuilder(label, self.handle, self.style, self.settings)

    def ask(
        self,
        kind: type[Typed],
        request: Request,
        *,
        fits: Callable[[Typed], object] = bool,
        is_typed: bool = True,
        is_reused: bool = False,
    ) -> Calls[tuple[Typed | None, Reply]]:
        """The one way of making an inner call. The value is None if the reply does not fit.

        Args:
            kind: The reply's type.
            request: The call, which says nothing of that type yet.
            fits: What else the value must satisfy.
            is_typed: Whether to ask for JSON. If not, the type's plain form is expected.
            is_reused: Whether an equal request's reply will do, as it does for a plan.
        """

        def read(reply: Reply) -> Typed | None:
            value = kind.read(reply)
            return value if value and fits(value) else None

        request = kind.asked_in(request) if is_typed else request
        reply = yield self.reusing(request, read) if is_reused else request
        return read(reply), reply

    def reusing(self, request: Request, keep_if: Callable[[Reply], object]) -> Work:
        return self.plans.reusing(request, keep_if) if self.settings.reuse_plans else request

    def asks_for_json(self, setting: str) -> bool:
        """A prompt that the user has changed gets no schema."""
        is_ours = getattr(self.settings, setting) == VicSettings.model_fields[setting].default
        return is_ours and self.handle.profile.writes_json

    def planning(self, label: str, setting: str, text: str, more: str = "") -> Request:
        """A call with no image, under the prompt of this setting."""
        builder = self.builder(label)
        return builder.blind(paragraphs(builder.prompt(setting), more), text)

    def is_about_images(self, images: Sequence[str], turns: Sequence[str]) -> Calls[bool]:
        """Whether the last of these turns is about the earlier images, of which it has captions."""
        text = paragraphs(section("The images", images), section("Conversation so far", turns))
        request = self.builder("follow_up").blind(checking.FOLLOW_UP, text)
        said, _ = yield from self.ask(replies.FollowUp, request, is_reused=True)
        if not said:
            self.warnings.append("The follow_up reply could not be read: looking is the fallback.")
        return not said or said.about_images

    # Answering

    def findings_paragraph(self, steps: Sequence[str], findings: Sequence[str]) -> str:
        if len(steps) != len(findings):
            return section("Findings", findings)
        pairs = enumerate(zip(steps, findings, strict=True), 1)
        return section("Findings", [f"{n}. {step}\n{finding}" for n, (step, finding) in pairs])

    def background(self, paragraph: str) -> str:
        """What a check found, for a call that answers."""
        return paragraph

    def closing(self, question: str, instruction: str, answer_format: str) -> list[str]:
        """The last paragraphs of a call that answers from findings."""
        return [f"Question: {question}", instruction, answer_format and f"Format: {answer_format}"]

    def answer_span(self, text: str, reasoned: bool) -> Span:
        return answer_span(text, reasoned=reasoned)

    # Premises

    def name_premises(
        self, question: str, in_context: Callable[[str], str], conversation: str
    ) -> Calls[list[NamedPremise] | None]:
        """None if the reply cannot be read. `in_context` adds the turns before, and any fields."""
        request = self.builder("name_premises").blind(checking.NAME_PREMISES, in_context(question))
        named, _ = yield from self.ask(replies.Premises, request, is_reused=True)
        return named.premises if named else None

    def look_for(self, builder: RequestBuilder, things: Sequence[str]) -> Calls[list[Seen]]:
        request = builder.with_logprobs().looking(things_to_look_for(things))
        found, reply = yield from self.ask(
            replies.Sightings, request, fits=lambda found: len(found.things) == len(things)
        )
        return seen_in(found.things, reply) if found else [Seen(None)] * len(things)

    def word_denial(self, builder: RequestBuilder, *parts: str) -> Calls[str | None]:
        """None where our own sentence must do."""
        worded, reply = yield from self.ask(replies.Denial, builder.looking(*parts, checking.DENY))
        if worded and not reply.cut_off:
            return f"{worded.denial} {worded.rest}".strip()
        self.warnings.append("The reply denied nothing: a fixed denial is the fallback.")
        return None

    # Claims

    def list_claims(self, question: str, answer: str) -> Calls[list[ListedClaim] | None]:
        """None if the reply cannot be read."""
        text = paragraphs(question and f"Question: {quoted(question)}", f"Answer: {quoted(answer)}")
        request = self.builder("list_claims").blind(checking.LIST_CLAIMS, text)
        listed, _ = yield from self.ask(replies.Claims, request)
        return listed.claims if listed else None

    def test_claims(
        self, builder: RequestBuilder, claims: Sequence[ListedClaim]
    ) -> Calls[list[Weighed]]:
        """One look that has only their steps, then one call that weighs what it found."""
        request = builder.looking(checking.LOOK_BLIND, numbered([claim.step for claim in claims]))
        seen, _ = yield from self.ask(
            replies.Findings, request, fits=lambda seen: len(seen.findings) == len(claims)
        )
        if not seen:
            self.warnings.append("The blind look gave no finding for each step, so none counts.")
            return [Weighed("unchecked")] * len(claims)
        verdicts = yield from self.weigh([claim.text for claim in claims], seen.findings)
        return [*map(Weighed, verdicts, seen.findings)]

    def weigh(self, claims: Sequence[str], findings: Sequence[str]) -> Calls[list[Verdict]]:
        pairs = zip(claims, findings, strict=True)
        text = numbered([f"Claim: {quoted(c)}\nFinding: {quoted(f)}" for c, f in pairs])
        weighed, _ = yield from self.ask(
            replies.Verdicts,
            self.builder("weigh_claims").blind(checking.WEIGH_CLAIMS, text),
            fits=lambda weighed: len(weighed.verdicts) == len(claims),
        )
        if not weighed:
            self.warnings.append("The weighing gave no verdict for each claim, so none counts.")
        return weighed.verdicts if weighed else ["unchecked"] * len(claims)

    # The print

    def should_be_printed(self, value: str, question: str) -> bool | None:
        """Of a short answer that is not printed. None where listing its claims will tell."""
        return None

    def in_printed_words(self, text: str, sought: str, pages: Sequence[PageText]) -> str:
        """A capable model's words are never replaced by the reader's. This may block."""
        return text

    def distrust(
        self, leaf: Answer, verdict: PrintVerdict, glance: Answer | None, is_judged: bool
    ) -> Doubts:
        """Doubts that remain of a value although a blind look read it too."""
        return {}


def things_to_look_for(things: Sequence[str]) -> str:
    return paragraphs(checking.LOOK_FOR_PREMISES, "\n".join(f"- {thing}" for thing in things))


def seen_in(sightings: Sequence[Sighting], reply: Reply) -> list[Seen]:
    """Each is rated by the tokens of its own yes or no."""
    tokens, words = TokenRatings(reply), [found.span(1) for found in _SHOWN.finditer(reply.text)]
    return [
        Seen(
            {"yes": True, "no": False}.get(each.shown),
            each.finding,
            tokens.doubts(*words[n : n + 1]),
        )
        for n, each in enumerate(sightings)
    ]
