"""What the builder of a graph gave it, and which part of that a node uses in one run."""

import math
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from langgraph.config import get_config

from vic_graph.answers.rater import Rater
from vic_graph.answers.schemas import ResponseSchema, question_with_fields
from vic_graph.evidence.claims import words_of
from vic_graph.evidence.finding import PageText, pages_of
from vic_graph.evidence.prompting import with_text
from vic_graph.evidence.reading import OCR_READER, Reader
from vic_graph.models import ModelHandle, Models
from vic_graph.plans.cache import ReplyCache
from vic_graph.runtime.budget import ByteBudget
from vic_graph.runtime.requests import RequestBuilder
from vic_graph.settings import settings_of
from vic_graph.state import ExtractInput, ReadInput, RouteInput, steps_of
from vic_graph.strategies import EXTRA_LOOKS
from vic_graph.views.cropping import Cropper, RecentViews
from vic_graph.views.locator import Locator


@dataclass(frozen=True)
class Resources:
    models: Models
    plans: ReplyCache
    response_format: ResponseSchema | None = None
    rater: Rater | None = None
    locator: Locator | None = None
    reader: Reader = OCR_READER
    recent_views: RecentViews = field(default_factory=RecentViews)
    budget: ByteBudget = field(default_factory=ByteBudget)

    def model(self, state: Mapping[str, Any]) -> ModelHandle:
        """Who looks and answers: the run's `model`, or after a doubted glance its `doubt_model`."""
        settings = settings_of(state)
        alias = settings.doubt_model if state.get("doubt") else None
        return self.models.choose(alias or settings.model or None).for_config(get_config())

    def builder(self, node: str, state: Any) -> RequestBuilder:
        builder = RequestBuilder.of(node, self.model(state), state)
        if not (builder.settings.evidence and (readings := state.get("readings"))):
            return builder
        if "asked" not in state:  # A blind node.
            return with_text(builder, readings, "\n".join(steps_of(state)), {})
        schema = self.schema_in_question(state)
        one_by_one = schema.fields if schema and not builder.model.profile.writes_json else []
        fields = {each.path: words_of(each) for each in one_by_one}
        return with_text(builder, readings, question_with_fields(state["asked"], schema), fields)

    def pages(self, state: ReadInput) -> list[PageText]:
        """The images on which `evidence` read any text."""
        return pages_of(state.get("readings", [])) if settings_of(state).evidence else []

    def is_small(self, state: ReadInput) -> bool:
        return RequestBuilder.of("", self.model(state), state).small

    def planner(self, node: str, state: RouteInput) -> RequestBuilder:
        if not self.models.has_planner:
            return self.builder(node, state)
        return RequestBuilder.of(node, self.models.planner.for_config(get_config()), state)

    def schema(self, state: RouteInput) -> ResponseSchema | None:
        """The run's schema. Where that is the builder's, a class's own validators count too."""
        stored = state.get("schema")
        if self.response_format and stored == self.response_format.json_schema:
            return self.response_format
        return ResponseSchema(stored) if stored else None

    def schema_in_question(self, state: RouteInput) -> ResponseSchema | None:
        """The run's schema, less the fields that a glance was sure of."""
        schema = self.schema(state)
        return schema and schema.only(state.get("doubted_fields", ()))

    def reserve_memory(self, state: Mapping[str, Any]) -> AbstractAsyncContextManager[None]:
        """Wait for about the memory of a node's calls: LangChain copies each one's images."""
        size = sum(len(picture["base64"]) for picture in state.get("pictures", ()))
        if not size:
            return nullcontext()
        size += size * len(state.get("regions", ())) // 2
        source = settings_of(state).confidence_source
        if source == "agreement" or (source == "auto" and not self.model(state).gives_logprobs):
            size *= 1 + EXTRA_LOOKS
        return self.budget.holding(size)

    def cropper(self, state: ExtractInput) -> Cropper:
        settings = settings_of(state)
        is_capped = "max_image_side" in settings.model_fields_set  # The default caps no view.
        return Cropper(
            pictures=state["pictures"],
            originals=state["originals"],
            profile=self.model(state).profile,
            max_views=settings.max_views,
            max_side=settings.max_image_side if is_capped else math.inf,
            recent=self.recent_views,
        )
