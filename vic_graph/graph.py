"""The whole method at a glance. This file only wires; the stages are in `nodes`."""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

from langgraph.cache.base import BaseCache
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from vic_graph import edges
from vic_graph.answers.rater import Rater
from vic_graph.answers.schemas import ResponseSchema
from vic_graph.answers.schemas.channel import response_channel
from vic_graph.evidence.reading import OCR_READER, Reader, ReadFunction
from vic_graph.models import ModelHandle, ModelLike, load_models
from vic_graph.nodes import (
    adaptive,
    answer,
    check_premises,
    extract,
    finish,
    locate,
    plan,
    prepare,
    read,
    recall,
    review,
    route,
    weigh_premises,
)
from vic_graph.plans.cache import ReplyCache
from vic_graph.resources import Resources
from vic_graph.router import LearnedRouter
from vic_graph.runtime import GeneratorNode
from vic_graph.settings import VicSettings
from vic_graph.state import (
    ExtractInput,
    PlanInput,
    PrepareInput,
    ReadInput,
    RouteInput,
    Turn,
    VicInput,
    VicOutput,
    VicState,
)
from vic_graph.strategies import ROUTABLE, STRATEGIES
from vic_graph.user_functions import check_functions
from vic_graph.views.locator import Locator

# The context is a `VicSettings` or a dict of its fields.
VicGraph = CompiledStateGraph[VicState, Any, VicInput, VicOutput]


def create_vic_graph(
    model: ModelLike | None = None,
    *,
    planner: ModelLike | None = None,
    models: Mapping[str, ModelLike] | None = None,
    response_format: Any = None,
    settings: VicSettings | None = None,
    router: route.Router | None = None,
    reader: ReadFunction | None = None,
    rater: Rater | None = None,
    locator: Locator | None = None,
    cache: BaseCache[Any] | None = None,
    checkpointer: Checkpointer = None,
    trust_inputs: bool = False,
) -> VicGraph:
    """Build the Visual Inference Chain: plan blind, look without the question, then answer.

    Args:
        model: The vision model: "provider:name", or any Runnable from messages to an AIMessage.
            The default is `VIC_MODEL`, else the provider whose key is set, else the embedded model.
        planner: Any model, text-only ones too. The default is the model that looks.
        models: By alias, the only models that the `model` and `doubt_model` settings may choose.
        response_format: A pydantic class, TypedDict or JSON Schema for the answer.
        settings: Defaults for every run. A run's `context` overrides the fields that it sets.
        router: For the `auto` strategy, a function from a question to "vic", "cot" or "direct".
            The default asks the planner.
        reader: For `evidence`, from a PIL image to its lines, each with its `text` and `box`. The
            default is OCR.
        rater: From a claim (the text answer, or each leaf of an object) to its confidence, or to
            None to keep ours.
        locator: From what is sought and the images to the regions to look at closely. Where it
            finds none, ours are used.
        cache: Where plans and routes are kept. The default is bounded and in memory.
        checkpointer: Any LangGraph checkpointer. As a subgraph, the parent's is used.
        trust_inputs: Also open path strings and private addresses found in the input.

    Returns:
        A compiled graph. It takes `messages`, or `question` with `images`, and optionally a ready
        `chain` and its `findings`. It returns `messages`, `answer` and `trace`, and with a schema
        `structured_response`.
    """
    schema = None if response_format is None else ResponseSchema(response_format)
    check_functions(reader=reader, rater=rater, locator=locator)
    reading = Reader(reader) if reader else OCR_READER
    resources = Resources(
        load_models(model, planner, models), ReplyCache(cache), schema, rater, locator, reading
    )
    defaults = VicSettings.model_validate(settings or {})
    builder: StateGraph[VicState, Any, VicInput, VicOutput] = StateGraph(
        VicState, VicSettings, input_schema=VicInput, output_schema=VicOutput
    )

    def add(name: str, node: Any, sees: Any, **uses: object) -> None:
        builder.add_node(name, partial(node, **uses), input_schema=sees)

    def add_calling(name: str, node: Any, sees: Any) -> None:
        calling = GeneratorNode(partial(node, resources=resources), resources.reserve_memory)
        builder.add_node(name, calling, input_schema=sees)

    trust = {"trust_inputs": trust_inputs}
    add("prepare", prepare.prepare, PrepareInput, resources=resources, defaults=defaults, **trust)
    add("read", read.read, ReadInput, resources=resources)
    if router is None:
        add_calling("route", route.route_by_planner, RouteInput)
    else:
        mismatch = _mismatch(router, resources.models.choose(defaults.model))
        add("route", route.route_by_function, RouteInput, router=router, warnings=mismatch)
    add_calling("plan", plan.plan, PlanInput)
    add("review", review.review_plan, Turn)
    add("recall", recall.recall, VicState, resources=resources, **trust)
    add_calling("extract", extract.extract, ExtractInput)
    add_calling("extract_step", extract.extract_step, ExtractInput)
    add_calling("extract_parallel", extract.extract_parallel, ExtractInput)
    add_calling("locate_steps", locate.locate_steps, ExtractInput)
    add_calling("extract_closer", extract.extract_closer, ExtractInput)
    add_calling("reflect_answer", answer.reflect_answer, Turn)
    add_calling("cot", answer.cot, Turn)
    add_calling("direct", answer.direct, Turn)
    add_calling("reconcile", answer.reconcile, Turn)
    add_calling("glance", adaptive.glance, Turn)
    add_calling("locate", locate.locate, Turn)
    add_calling("closer", adaptive.closer, Turn)
    add_calling("check_premises", check_premises.check_premises, Turn)
    add_calling("weigh_premises", weigh_premises.weigh_premises, Turn)
    add("review_answer", review.review_answer, Turn, resources=resources)
    add("finish", finish.finish, Turn, resources=resources)

    entries = sorted({node for spec in STRATEGIES.values() for node in spec.entry})
    entries.append("check_premises")
    routes = [node for name in ROUTABLE for node in STRATEGIES[name].entry]
    looks = [*edges.FIRST_LOOKS.values(), "check_premises", "reflect_answer"]
    ends = ["weigh_premises", "review_answer", "finish"]
    branch = builder.add_conditional_edges
    builder.add_edge(START, "prepare")
    branch("prepare", edges.after_prepare, ["read", *entries, "recall", "reflect_answer"])
    branch("read", edges.after_read, [*entries, "recall", "reflect_answer"])
    branch("route", edges.after_route, [*routes, "check_premises"])
    branch("glance", edges.after_glance, [*ends, "locate", "plan"])
    builder.add_edge("locate", "closer")
    branch("closer", edges.after_closer, [*ends, "locate"])
    branch("plan", edges.after_plan, ["review", "recall", *looks])
    branch("review", edges.after_review, ["recall", *looks])
    branch("recall", edges.after_recall, looks)
    branch("extract_step", edges.after_step, ["extract_step", "reflect_answer"])
    builder.add_edge("locate_steps", "extract_closer")
    for node in ("extract", "extract_parallel", "extract_closer"):
        builder.add_edge(node, "reflect_answer")
    branch("reflect_answer", edges.after_answer, [*ends, "cot", "reconcile"])
    branch("cot", edges.after_answer, [*ends, "reconcile", END])
    for node in ("direct", "reconcile"):
        branch(node, edges.after_draft, ends)
    branch("check_premises", edges.after_check, ["reflect_answer", "weigh_premises"])
    branch("weigh_premises", edges.after_weighing, ["review_answer", "finish", "locate", "plan"])
    builder.add_edge("review_answer", "finish")
    builder.add_edge("finish", END)
    if schema:
        builder.channels["structured_response"] = response_channel(schema)
    graph = builder.compile(checkpointer, name="vic")
    # Whole files, which a server would otherwise send to its client again at every step.
    graph.stream_channels = [key for key in graph.stream_channels_list if key != "originals"]
    return graph


def _mismatch(router: route.Router, model: ModelHandle) -> list[str]:
    if not isinstance(router, LearnedRouter) or router.model == model.name:
        return []
    warning = f"The router was learned on {router.model}, and may not suit {model.name}."
    warnings.warn(warning, stacklevel=3)
    return [warning]
