"""What the builder of a graph gave it, and what a node has at hand in one run."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, Self, TypeVar, cast

from vic_graph.answers.asking import as_json
from vic_graph.answers.draft import Draft
from vic_graph.answers.rater import Rater
from vic_graph.answers.schemas import ResponseSchema, question_with_fields
from vic_graph.capable.model import CapableModel
from vic_graph.evidence.finding import PageText, pages_of
from vic_graph.evidence.prompting import with_text
from vic_graph.evidence.reading import OCR_READER, Reader
from vic_graph.images.originals import OriginalImages
from vic_graph.models import ModelHandle, Models, Reply
from vic_graph.prompts.composing import paragraphs, section
from vic_graph.recent import Recent
from vic_graph.runtime import Update
from vic_graph.runtime.budget import ByteBudget
from vic_graph.runtime.cache import ReplyCache
from vic_graph.runtime.calls import CallLog
from vic_graph.runtime.requests import RequestBuilder
from vic_graph.settings import VicSettings, settings_of
from vic_graph.small.field_by_field import field_by_field
from vic_graph.small.model import SmallModel
from vic_graph.state import AnyInput, ExtractInput, PlanInput, Turn
from vic_graph.views.cropping import Cropper, RecentViews
from vic_graph.views.pointing import Locator

Router = Callable[[str], str]
Seen_co = TypeVar("Seen_co", bound=AnyInput, covariant=True)


@dataclass(frozen=True)
class Resources:
    """These belong to whoever builds the graph, and are never in a run's context or state."""

    models: Models
    plans: ReplyCache
    defaults: VicSettings = field(default_factory=VicSettings)
    response_format: ResponseSchema | None = None
    router: Router | None = None
    rater: Rater | None = None
    locator: Locator | None = None
    reader: Reader = OCR_READER
    trust_inputs: bool = False
    recent_views: RecentViews = field(default_factory=RecentViews)
    budget: ByteBudget = field(default_factory=ByteBudget)
    paid: Recent[dict[str, Reply]] = field(default_factory=lambda: Recent(1024))
    """By task: the replies that a node had when it failed, for when it runs again."""


@dataclass(frozen=True)
class Run(Generic[Seen_co]):
    """Built once for a node. Its `state` has only the keys that the node may see."""

    state: Seen_co
    resources: Resources
    log: CallLog
    warnings: list[str] = field(default_factory=list)
    """These join the node's update, as the calls in the `log` do."""

    def with_state(self, update: Mapping[str, Any]) -> Self:
        """The run as it will be after this update."""
        run = replace(self, state=cast(Seen_co, {**self.state, **update}))
        inputs = {"pages": "readings", "draft": "draft", "schema": "schema"}
        kept = (name for name, key in inputs.items() if name in vars(self) and key not in update)
        vars(run).update({name: vars(self)[name] for name in kept})
        return run

    def spent(self) -> Update:
        replies = [reply for _, reply in self.log]
        return {
            "calls": [reply.call for reply in replies if reply.message],
            "reused": [reply.call for reply in replies if not reply.message],
            "warnings": list(dict.fromkeys(self.warnings)),
        }

    @cached_property
    def settings(self) -> VicSettings:
        return settings_of(self.state)

    @cached_property
    def model(self) -> CapableModel:
        """Who looks and answers: the run's `model`, or after a doubted glance its `doubt_model`."""
        alias = self.settings.doubt_model if self.state["stage"] else None
        return self._using(self.resources.models.choose(alias or self.settings.model or None))

    @cached_property
    def planner(self) -> CapableModel:
        models = self.resources.models
        return self._using(models.planner) if models.has_planner else self.model

    def _using(self, handle: ModelHandle) -> CapableModel:
        """The one place that decides whether a model is very small."""
        handle, style = handle.for_config(self.log.config), self.settings.prompt_style
        is_small = (handle.profile.prompt_style if style == "auto" else style) == "small"
        fill_object = as_json if handle.profile.writes_json else field_by_field
        kind = SmallModel if is_small else CapableModel
        return kind(handle, self.settings, fill_object, self.resources.plans, self.warnings)

    # For a node that sees the question

    @cached_property
    def schema(self) -> ResponseSchema | None:
        """The run's schema. Where that is the builder's, a class's own validators count too."""
        stored, builders = cast(PlanInput, self.state)["schema"], self.resources.response_format
        if builders and stored == builders.json_schema:
            return builders
        return ResponseSchema(stored) if stored else None

    @cached_property
    def asked_schema(self) -> ResponseSchema | None:
        """The run's schema, less the fields that an earlier look was sure of."""
        return self.schema and self.schema.only(cast(PlanInput, self.state)["doubted_fields"])

    def conversation(self: "Run[PlanInput]") -> str:
        """What a call that answers knows of the turns before."""
        unseen = self.state["unseen_images"]
        return paragraphs(
            section("Conversation so far", self.state["recent_turns"]),
            section("Images of this conversation that you are not shown", unseen),
        )

    # For a node that sees the images

    @cached_property
    def pages(self) -> list[PageText]:
        """The images on which `evidence` read any text. Without it, any readings are old."""
        return (
            pages_of(cast(ExtractInput, self.state)["readings"]) if self.settings.evidence else []
        )

    def images(self: "Run[ExtractInput]") -> OriginalImages:
        return OriginalImages(self.state["pictures"], self.state["originals"])

    @cached_property
    def cropper(self) -> Cropper:
        state = cast(ExtractInput, self.state)
        is_capped = "max_image_side" in self.settings.model_fields_set  # The default caps no view.
        return Cropper(
            pictures=state["pictures"],
            originals=state["originals"],
            profile=self.model.handle.profile,
            max_views=self.settings.max_views,
            max_side=self.settings.max_image_side if is_capped else math.inf,
            recent=self.resources.recent_views,
        )

    def looking(
        self: "Run[ExtractInput]", label: str, sought: str, fields: Mapping[str, str] = {}
    ) -> RequestBuilder:
        """For calls with the images, and with the printed lines that bear on what is sought."""
        builder = replace(
            self.model.builder(label),
            pictures=self.state["pictures"],
            among_others=bool(self.state["unseen_images"]),
        )
        if not self.pages:
            return builder
        return with_text(builder, self.state["readings"], self.pages, sought, fields)

    # For a node that sees both

    @cached_property
    def draft(self) -> Draft | None:
        return Draft.from_json(cast(Turn, self.state)["draft"])

    def asking(self: "Run[Turn]", label: str) -> RequestBuilder:
        """For calls that are asked the question."""
        schema = self.asked_schema
        one_by_one = schema.fields if schema and self.model.fill_object is not as_json else []
        fields = {each.path: each.words for each in one_by_one}
        builder = self.looking(label, question_with_fields(self.state["asked"], schema), fields)
        return replace(builder, host_instructions=self.state["host_instructions"])
