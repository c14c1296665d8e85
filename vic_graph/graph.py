"""The whole method at a glance. This file only wires: each node has its file in `nodes`."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from langgraph.cache.base import BaseCache
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from vic_graph import upgrade
from vic_graph.answers.rater import Rater
from vic_graph.answers.schemas import ResponseSchema
from vic_graph.answers.schemas.response import response_channel
from vic_graph.errors import check_functions
from vic_graph.evidence.reading import OCR_READER, Reader, ReadFunction
from vic_graph.models import ModelLike, load_models
from vic_graph.node import Node, NodeFunction
from vic_graph.nodes.check import after_check, check
from vic_graph.nodes.check_premises import check_premises
from vic_graph.nodes.closer import closer
from vic_graph.nodes.direct import after_cot, cot, direct
from vic_graph.nodes.extract import after_step, extract, extract_step
from vic_graph.nodes.finish import finish
from vic_graph.nodes.plan import plan
from vic_graph.nodes.prepare import prepare
from vic_graph.nodes.read import read
from vic_graph.nodes.recall import after_recall, recall
from vic_graph.nodes.reflect_answer import after_reflection, reconcile, reflect_answer
from vic_graph.nodes.review import review, review_answer
from vic_graph.nodes.route import after_route, route, warn_of_mismatch
from vic_graph.run import Resources, Router
from vic_graph.runtime.cache import ReplyCache
from vic_graph.settings import VicSettings
from vic_graph.state import (
    ExtractInput,
    PlanInput,
    PrepareInput,
    Turn,
    VicInput,
    VicOutput,
    VicState,
)
from vic_graph.views.pointing import Locator

# The context is a `VicSettings` or a dict of its fields.
VicGraph = CompiledStateGraph[VicState, Any, VicInput, VicOutput]


def create_vic_graph(
    model: ModelLike | None = None,
    *,
    planner: ModelLike | None = None,
    models: Mapping[str, ModelLike] | None = None,
    response_format: Any = None,
    settings: VicSettings | None = None,
    router: Router | None = None,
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
        `chain` and its `findings`, or a `given_answer` to check. It returns `messages`, `answer`
        and `trace`, and with a schema `structured_response`.
    """
    schema = None if response_format is None else ResponseSchema(response_format)
    check_functions(reader=reader, rater=rater, locator=locator)
    resources = Resources(
        models=load_models(model, planner, models),
        plans=ReplyCache(cache),
        defaults=VicSettings.model_validate(settings or {}),
        response_format=schema,
        router=router,
        rater=rater,
        locator=locator,
        reader=Reader(reader) if reader else OCR_READER,
        trust_inputs=trust_inputs,
    )
    warn_of_mismatch(resources)
    builder = _wired(resources)
    if schema:
        builder.channels["structured_response"] = response_channel(schema)
    graph = builder.compile(checkpointer, name="vic")
    # Whole files, which a server would otherwise send to its client again at every step.
    graph.stream_channels = [key for key in graph.stream_channels_list if key != "originals"]
    return upgrade.opening_old_threads(graph)


def _wired(resources: Resources) -> StateGraph[VicState, Any, VicInput, VicOutput]:
    """Settings choose the branch at run time, and a node with nothing to do passes through."""
    graph: StateGraph[VicState, Any, VicInput, VicOutput] = StateGraph(
        VicState, VicSettings, input_schema=VicInput, output_schema=VicOutput
    )

    def add(node: NodeFunction, sees: type = Turn) -> None:
        graph.add_node(node.__name__, Node(upgrade.resuming(node), resources), input_schema=sees)

    graph.add_node("prepare", partial(prepare, resources=resources), input_schema=PrepareInput)
    add(read)
    add(route, sees=PlanInput)
    add(plan, sees=PlanInput)  # No image.
    add(review)
    add(recall, sees=VicState)
    add(extract, sees=ExtractInput)  # No question.
    add(extract_step, sees=ExtractInput)
    add(reflect_answer)
    add(cot)
    add(direct)
    add(reconcile)
    add(check_premises)
    add(check)
    add(closer)
    add(review_answer)
    add(finish)

    edge, branch = graph.add_edge, graph.add_conditional_edges
    edge(START, "prepare")
    edge("prepare", "read")
    edge("read", "route")
    branch(
        "route",
        after_route,
        {
            "plan first": "plan",
            "reason aloud": "cot",
            "just answer": "direct",
            "premises": "check_premises",
            "given answer": "check",
        },
    )
    edge("plan", "review")
    edge("review", "recall")
    branch("recall", after_recall, {"all steps": "extract", "step by step": "extract_step"})
    edge("extract", "reflect_answer")
    branch("extract_step", after_step, {"next step": "extract_step", "done": "reflect_answer"})
    branch("reflect_answer", after_reflection, {"answer": "check", "mutual": "reconcile"})
    branch("cot", after_cot, {"answer": "check", "mutual": END})
    for name in ("direct", "reconcile", "check_premises", "closer"):
        edge(name, "check")
    branch(
        "check",
        after_check,
        {"stands": "review_answer", "look closer": "closer", "go deeper": "route"},
    )
    edge("review_answer", "finish")
    edge("finish", END)
    return graph


def resources_of(graph: object) -> Resources | None:
    """What `create_vic_graph` was given, or None for any other runnable."""
    node = graph.nodes.get("finish") if isinstance(graph, CompiledStateGraph) else None
    return node.bound.resources if node and isinstance(node.bound, Node) else None
