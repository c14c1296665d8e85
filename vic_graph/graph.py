"""The whole method at a glance. This file only wires; the stages are in `nodes`."""

import warnings
from functools import partial
from typing import Any

from langchain_core.language_models import BaseChatModel
from langgraph.cache.base import BaseCache
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from vic_graph.models import model_name, resolve_models
from vic_graph.models.reuse import Memory
from vic_graph.nodes import answer, edges, extract, plan, prepare, route
from vic_graph.nodes.stage import StageNode
from vic_graph.router import LearnedRouter
from vic_graph.settings import VicSettings
from vic_graph.state import ExtractView, PlanView, RouteView, Turn, VicInput, VicOutput, VicState

# The context is a `VicSettings` or a dict of its fields.
VicGraph = CompiledStateGraph[VicState, Any, VicInput, VicOutput]


def create_vic_graph(
    model: BaseChatModel | str | None = None,
    *,
    planner: BaseChatModel | str | None = None,
    settings: VicSettings | None = None,
    router: route.Router | None = None,
    cache: BaseCache[Any] | None = None,
    checkpointer: Checkpointer = None,
    trust_inputs: bool = False,
) -> VicGraph:
    """Build the Visual Inference Chain: plan blind, look without the question, then answer.

    Args:
        model: The vision model, as a chat model or "provider:name". The default is `VIC_MODEL`,
            else the provider whose key is set, else the embedded model.
        planner: Any chat model, text-only ones too. The default is `model`.
        settings: Defaults for every run. A run's `context` overrides the fields that it sets.
        router: For the `auto` strategy, a function from a question to "vic", "cot" or "direct".
            The default asks the planner.
        cache: Where plans and routes are kept. The default is bounded and in memory.
        checkpointer: Any LangGraph checkpointer. As a subgraph, the parent's is used.
        trust_inputs: Also open path strings and private addresses found in the input.

    Returns:
        A compiled graph. It takes `messages`, or `question` with `images`, and optionally a ready
        `chain`. It returns `messages`, `answer` and `trace`.
    """
    model, planner = resolve_models(model, planner)
    defaults = VicSettings.model_validate(settings or {})
    blind = {"planner": planner, "memory": Memory(planner, cache)}
    builder: StateGraph[VicState, Any, VicInput, VicOutput] = StateGraph(
        VicState, VicSettings, input_schema=VicInput, output_schema=VicOutput
    )

    def add_stage(name: str, stage: Any, sees: Any, **uses: object) -> None:
        builder.add_node(name, StageNode(partial(stage, **uses)), input_schema=sees)

    checks = partial(prepare.prepare, defaults=defaults, trust_inputs=trust_inputs)
    builder.add_node("prepare", checks, input_schema=VicInput)
    if router is None:
        add_stage("route", route.route_by_planner, RouteView, **blind)
    else:
        choose = partial(route.route_by_function, router=router, warnings=_mismatch(router, model))
        builder.add_node("route", choose, input_schema=RouteView)
    add_stage("plan", plan.plan, PlanView, **blind)
    builder.add_node("review", plan.review, input_schema=Turn)
    add_stage("extract", extract.extract, ExtractView, model=model)
    add_stage("extract_step", extract.extract_step, ExtractView, model=model)
    add_stage("extract_parallel", extract.extract_parallel, ExtractView, model=model)
    add_stage("reflect_answer", answer.reflect_answer, Turn, model=model)
    add_stage("cot", answer.cot, Turn, model=model)
    add_stage("direct", answer.direct, Turn, model=model)
    add_stage("reconcile", answer.reconcile, Turn, model=model)

    paths, extractors = ["plan", "cot", "direct"], list(edges.EXTRACTORS.values())
    builder.add_edge(START, "prepare")
    branch = builder.add_conditional_edges
    branch("prepare", edges.after_prepare, ["route", *paths])
    branch("route", edges.after_route, paths)
    branch("plan", edges.after_plan, ["review", *extractors])
    branch("review", edges.after_review, extractors)
    builder.add_edge("extract", "reflect_answer")
    branch("extract_step", edges.after_step, ["extract_step", "reflect_answer"])
    builder.add_edge("extract_parallel", "reflect_answer")
    branch("reflect_answer", edges.after_answer, ["reconcile", END])
    branch("cot", edges.after_answer, ["reconcile", END])
    builder.add_edge("direct", END)
    builder.add_edge("reconcile", END)
    return builder.compile(checkpointer, name="vic")


def _mismatch(router: route.Router, model: BaseChatModel) -> list[str]:
    if not isinstance(router, LearnedRouter) or router.model == model_name(model):
        return []
    warning = f"The router was learned on {router.model}, and may not suit {model_name(model)}."
    warnings.warn(warning, stacklevel=3)
    return [warning]
