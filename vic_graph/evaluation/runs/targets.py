"""Where the questions go: a graph in this process, or one on a LangGraph Agent Server."""

import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.cache.sqlite import SqliteCache
from langgraph_sdk import get_sync_client

from vic_graph.errors import VicError, VicInputError
from vic_graph.evaluation.runs.budget import Budget, Meter
from vic_graph.evaluation.runs.failures import ServerError, describe
from vic_graph.evaluation.runs.fingerprints import fingerprint
from vic_graph.evaluation.runs.folder import plans_path
from vic_graph.evaluation.runs.methods import Definition, GraphMethod, definition_of, plans
from vic_graph.evaluation.runs.models import retrying, sampling
from vic_graph.evaluation.runs.sighted import showing, sighted
from vic_graph.evaluation.runs.writer import RunWriter
from vic_graph.graph import VicGraph, create_vic_graph
from vic_graph.models import ModelHandle, Models
from vic_graph.models.redaction import secrets_of
from vic_graph.router import LearnedRouter, load_router
from vic_graph.settings import VicSettings
from vic_graph.strategies import most_calls
from vic_graph.trace import Trace

GRAPH_ID = "vic"
_PLANNER_NODES = ("plan", "route", "name_premises")

Router = Callable[[str], Any]
Ask = Callable[[dict[str, Any], GraphMethod, int], dict[str, Any]]
"""The graph's input, a method and the repeat -> the graph's output."""


class LocalGraph:
    def __init__(self, models: Models, router: str | Path | Router | None, response_format: Any):
        self.models = models
        self.router = load_router(router) if isinstance(router, str | Path) else router
        self._response_format = response_format

    def models_of(self, method: GraphMethod) -> dict[str, ModelHandle]:
        """The models that a method may call, by role."""
        settings, models = method.settings, self.models
        used = {"model": models.choose(settings.model)}
        if plans(settings.strategy) or settings.check_premises:
            used["planner"] = models.planner if models.has_planner else used["model"]
        if settings.doubt_model is not None:
            used["doubt_model"] = models.choose(settings.doubt_model)
        return used

    def define(self, method: GraphMethod) -> Definition:
        """An alias is recorded as the model that it means."""
        definition = definition_of(method.settings)
        for role, handle in self.models_of(method).items():
            if role in definition:
                definition |= {role: handle.name, **sampling(role, handle)}
        if method.settings.strategy == "auto":
            definition["router"] = self.router_name()
        return definition | ({"planner_sees_image": True} if method.planner_sees_image else {})

    def router_name(self) -> str:
        if isinstance(self.router, LearnedRouter):
            return f"learned:{self.router.fingerprint}"
        return "the planner" if self.router is None else fingerprint(self.router)

    @contextmanager
    def connect(
        self, folder: RunWriter, budget: Budget, methods: list[GraphMethod], repeats: int
    ) -> Iterator[Ask]:
        models = self.models
        aliases = {a: retrying(models.aliases[a], budget) for a in aliases_in(methods)}

        def build(planner: Any, cache: SqliteCache[Any] | None) -> VicGraph:
            return create_vic_graph(
                retrying(models.model, budget),
                planner=planner,
                models=aliases,
                router=self.router,
                response_format=self._response_format,
                cache=cache,
            )

        def ask(input: dict[str, Any], method: GraphMethod, repeat: int) -> dict[str, Any]:
            graph: Any = blind[repeat]
            config: RunnableConfig = {"callbacks": [Meter(budget)]}
            if method.planner_sees_image:
                graph = seeing[method.settings.model]
                config |= showing(input["images"], method.settings.max_image_side)
                input = {key: value for key, value in input.items() if key != "chain"}
            return cast(dict[str, Any], graph.invoke(input, config, context=method.settings))

        seeing = {
            each.settings.model: build(
                sighted(retrying(self.models_of(each)["planner"], budget)), None
            )
            for each in methods
            if each.planner_sees_image
        }
        planner = retrying(models.planner, budget) if models.has_planner else None
        # Each repeat has its own plans, since the planner's sampling is part of the noise.
        caches = [SqliteCache[Any](path=str(plans_path(folder.path, n))) for n in range(repeats)]
        try:
            # A cache closes its file only when it is freed, so the graphs must not keep it.
            blind = [build(planner, weakref.proxy(cache)) for cache in caches]
            yield ask
        finally:
            caches.clear()


def aliases_in(methods: list[GraphMethod]) -> list[str]:
    named = (a for each in methods for a in (each.settings.model, each.settings.doubt_model))
    return [alias for alias in dict.fromkeys(named) if alias is not None]


class AgentServer:
    def __init__(self, url: str, schema: Mapping[str, Any] | None) -> None:
        if not url.startswith(("http://", "https://")):
            raise VicInputError("--server takes a URL, such as http://127.0.0.1:2024.")
        self._url, self._schema = url, schema

    def check(self) -> None:
        try:
            with get_sync_client(url=self._url, timeout=10) as client:
                assistants = client.assistants.search(graph_id=GRAPH_ID, limit=1)
        except Exception as error:
            reason = describe(error, secrets_of([]))
            raise VicError(
                f"No Agent Server with a graph {GRAPH_ID!r} answered: {reason}"
            ) from None
        if not assistants:
            raise VicInputError(f"The server has no graph {GRAPH_ID!r}. See its langgraph.json.")

    def define(self, method: GraphMethod) -> Definition:
        if method.planner_sees_image:
            raise VicInputError("A server's planner is always blind. Run vic-sighted without it.")
        routed = {"router": "the server's"} if method.settings.strategy == "auto" else {}
        return definition_of(method.settings) | routed

    @contextmanager
    def connect(
        self, folder: RunWriter, budget: Budget, methods: list[GraphMethod], repeats: int
    ) -> Iterator[Ask]:
        def ask(input: dict[str, Any], method: GraphMethod, repeat: int) -> dict[str, Any]:
            # The server keeps its own prompts, unless the caller set others.
            context = definition_of(method.settings)
            context |= {"response_schema": self._schema} if self._schema else {}
            context |= {"reuse_plans": False} if repeat else {}
            # The calls are made out of sight: pay for the most, and take back what was not used.
            calls, made = most_calls(VicSettings(**context)), None
            budget.start(calls)
            try:
                output: Any = client.runs.wait(
                    None,
                    GRAPH_ID,
                    input=input,
                    context=context,
                    on_disconnect="cancel",
                    raise_error=False,
                )
                if failure := output.get("__error__"):
                    raise ServerError(f"{failure.get('error')}: {failure.get('message')}")
                made = output["trace"]["calls"]
            finally:
                budget.finish(calls, made)
            _record_models(folder, method.settings, output["trace"])
            return cast(dict[str, Any], output)

        # No limit on reading: a run may wait long in the server's queue.
        with get_sync_client(url=self._url, timeout=(10, None, 300, None)) as client:
            yield ask


def _record_models(folder: RunWriter, settings: VicSettings, trace: Trace) -> None:
    """Only a server's traces name its models."""
    calls = trace["calls"] + trace["reused"]
    planners = [call["model"] for call in calls if call["node"] in _PLANNER_NODES]
    first, *later = [call["model"] for call in calls if call["node"] not in _PLANNER_NODES]
    folder.record_model(settings.model or "model", first, is_alias=bool(settings.model))
    if settings.doubt_model and later and later[-1] != first:
        folder.record_model(settings.doubt_model, later[-1], is_alias=True)
    if planners and not (settings.model or settings.doubt_model):
        folder.record_model("planner", planners[0])
