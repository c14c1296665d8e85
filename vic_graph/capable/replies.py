"""The replies of the inner calls. Users script them in their tests, so their shapes are public."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self, cast

from langchain_core.messages import HumanMessage, SystemMessage
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from vic_graph.answers.schemas import ResponseSchema
from vic_graph.errors import VicInputError
from vic_graph.models import Reply
from vic_graph.prompts import GENERAL_FORMAT
from vic_graph.prompts.composing import paragraphs
from vic_graph.runtime import Request
from vic_graph.strategies import ROUTABLE
from vic_graph.text.declining import says_absent
from vic_graph.text.json_reply import find_json
from vic_graph.text.numbered import numbered_items
from vic_graph.trace import Verdict

_MAX_CHAIN_CHARACTERS = 100_000
_AS_JSON = "Reply with one JSON object and nothing else:"
# Claude may give an option in another letter case, even under a schema.
_ANY_CASE = BeforeValidator(lambda option: str(option).lower())


class TypedReply(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    FORM: ClassVar[str] = ""
    """Tells the model the type in words, for where no schema can be sent."""

    @classmethod
    def asked_in(cls, request: Request) -> Request:
        """The request, asking for this type.

        A schema would change the prefix that calls with images share, so only the others get one.
        """
        first, last = request.messages[0], request.messages[-1]
        if isinstance(last.content, list):
            *images, words = cast(list[Any], last.content)
            turn = HumanMessage([*images, words | {"text": paragraphs(words["text"], cls.FORM)}])
            return replace(request, messages=[*request.messages[:-1], turn])
        schema = _schema_of(cls) if request.model.takes_schema(_schema_of(cls)) else None
        return replace(
            request,
            messages=[SystemMessage(paragraphs(first.text, cls.FORM)), last],
            options=replace(request.options, schema=schema, prompt_has_form=True),
        )

    @classmethod
    def read(cls, reply: Reply) -> Self | None:
        """None for a reply that does not fit."""
        with suppress(ValidationError):
            return None if reply.failure else cls.model_validate(find_json(reply.text))
        return cls.from_text(reply)

    @classmethod
    def from_text(cls, reply: Reply) -> Self | None:
        """For the types that also have a plain form."""
        return None


@cache
def _schema_of(kind: type[TypedReply]) -> dict[str, Any]:
    return ResponseSchema(kind).for_provider


class Route(TypedReply):
    FORM = 'Give that word as one JSON object: {"route": "..."}'

    route: Annotated[Literal["direct", "cot", "vic"], _ANY_CASE]

    @classmethod
    def from_text(cls, reply: Reply) -> Self | None:
        words = reply.text.partition("\n")[0].lower().split()
        named = {word.strip("*.,:'\"`") for word in words}.intersection(ROUTABLE)
        return cls.model_validate({"route": named.pop()}) if len(named) == 1 else None


class FollowUp(TypedReply):
    FORM = f'{_AS_JSON} {{"about_images": true or false}}'

    about_images: bool


class NamedPremise(TypedReply):
    text: str = Field(min_length=1)
    fields: list[str] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_string(cls, value: object) -> object:
        return {"text": value} if isinstance(value, str) else value


class Premises(TypedReply):
    FORM = f'{_AS_JSON} {{"premises": [{{"text": "...", "fields": []}}]}}'

    premises: list[NamedPremise]


class Plan(TypedReply):
    FORM = (
        "Give that list as one JSON object, with the last step as its answer_format: "
        '{"steps": ["..."], "answer_format": "..."}'
    )

    steps: list[str]
    answer_format: str = GENERAL_FORMAT

    @classmethod
    def from_text(cls, reply: Reply) -> Self | None:
        # What follows an empty line is a remark, and no part of the step.
        items = [item.partition("\n\n")[0] for item in numbered_items(reply.text)]
        if not (items := [" ".join(item.split()) for item in items if item]):
            return None
        *steps, last = items
        if reply.cut_off:
            return cls(steps=steps)
        has_no_format_step = last.endswith(("?", "？")) or last in steps
        return cls(steps=items) if has_no_format_step else cls(steps=steps, answer_format=last)

    @classmethod
    def given(cls, chain: object) -> Self:
        """A person's own plan, taken as written."""
        if (
            not isinstance(chain, list | tuple)
            or len(chain) < 2
            or not all(isinstance(item, str) and item.strip() for item in chain)
        ):
            raise VicInputError(
                "A chain is a list of two or more non-empty strings: "
                "the steps to look at, then how to word the answer."
            )
        if sum(map(len, chain)) > _MAX_CHAIN_CHARACTERS:
            raise VicInputError(
                f"The chain is over {_MAX_CHAIN_CHARACTERS:,} characters. Shorten it."
            )
        return cls.model_construct(steps=list(chain[:-1]), answer_format=chain[-1])


class PlanWithPremises(Plan):
    FORM = f'{Plan.FORM[:-1]}, "premises": [{{"text": "...", "fields": []}}]}}'

    premises: list[NamedPremise] | None = None


class Sighting(TypedReply):
    shown: Annotated[Literal["yes", "no", "unclear"], _ANY_CASE]
    finding: str = ""


class Sightings(TypedReply):
    FORM = (
        f"{_AS_JSON} "
        '{"things": [{"shown": "yes" or "no" or "unclear", "finding": "..."}]}, '
        "with one entry for each thing."
    )

    things: list[Sighting]


class Findings(TypedReply):
    FORM = f'{_AS_JSON} {{"findings": ["..."]}}, with one string for each step, in their order.'

    findings: list[str]

    @classmethod
    def from_text(cls, reply: Reply) -> Self | None:
        items = numbered_items(reply.text)
        return cls(findings=[" ".join(item.split()) for item in items] or [reply.text])


class FindingsWithSightings(Findings):
    FORM = (
        f"{_AS_JSON} "
        '{"things": [{"shown": "yes" or "no" or "unclear", "finding": "..."}], '
        '"findings": ["..."]}, with one entry for each thing, and one string for each step.'
    )

    things: list[Sighting] = []


class Denial(TypedReply):
    FORM = f'{_AS_JSON} {{"denial": "that it is not there", "rest": "anything more, or nothing"}}'

    denial: str = Field(min_length=1)
    rest: str = ""

    @classmethod
    def from_text(cls, reply: Reply) -> Self | None:
        return cls(denial=reply.text) if says_absent(reply.text) else None


class ListedClaim(TypedReply):
    text: str
    main: bool = True
    step: str
    """Empty where no look can test it."""
    printed: str | None = None


class Claims(TypedReply):
    FORM = (
        f"{_AS_JSON} "
        '{"claims": [{"text": "...", "main": true, "step": "...", "printed": null}]}'
    )

    claims: list[ListedClaim]


class Verdicts(TypedReply):
    FORM = f'{_AS_JSON} {{"verdicts": ["..."]}}, with one verdict for each claim, in their order.'

    verdicts: list[Annotated[Verdict, _ANY_CASE]]
