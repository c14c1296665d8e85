"""Where the questions go: a graph in this process, or one on a LangGraph Agent Server."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, cast

from langchain_core.language_models import BaseChatModel
from langgraph.cache.sqlite import SqliteCache
from langgraph_sdk import get_sync_client

from vic_graph.errors import VicError, VicInputError
from vic_graph.evaluation.runs.budget import Budget
from vic_graph.evaluation.runs.failures import ServerError, describe
from vic_graph.evaluation.runs.folder import PLANS
from vic_graph.evaluation.runs.methods import most_calls
from vic_graph.evaluation.runs.writer import RunWriter
from vic_graph.graph import create_vic_graph
from vic_graph.models import model_name, resolve_models
from vic_graph.redaction import secrets_of
from vic_graph.router import LearnedRouter, load_router
from vic_graph.settings import VicSettings

GRAPH_ID = "vic"
API_CONCURRENCY = 8
EMBEDDED_CONCURRENCY = 32
"""The embedded model is fastest on a full batch."""

Ask = Callable[[dict[str, Any], VicSettings], dict[str, Any]]
"""The graph's input and a method's settings -> the graph's output."""


class LocalGraph:
    def __init__(
        self,
        model: str | BaseChatModel | None,
        planner: str | BaseChatModel | None,
        router: str | Path | Callable[[str], Any] | None,
    ) -> None:
        self._router = load_router(router) if isinstance(router, str | Path) else router
        self.router_name = _router_name(self._router)
        self.model, self.planner = resolve_models(model, planner)
        embedded = model_name(self.model).startswith("local:")
        self.concurrency = EMBEDDED_CONCURRENCY if embedded else API_CONCURRENCY

    def context(self, settings: VicSettings) -> dict[str, Any]:
        return settings.model_dump(mode="json")

    @contextmanager
    def connect(self, folder: RunWriter, budget: Budget) -> Iterator[Ask]:
        model = budget.meter(self.model)
        planner = model if self.planner is self.model else budget.meter(self.planner)
        with closing(_PlanCache(path=str(folder.path / PLANS))) as cache:
            graph = create_vic_graph(model, planner=planner, router=self._router, cache=cache)
            retrying = budget.retrying(cast(Any, graph))
            yield lambda input, settings: retrying.invoke(input, context=settings)


class _PlanCache(SqliteCache[Any]):
    def close(self) -> None:
        with self._lock:
            self._conn.close()


class AgentServer:
    model = planner = None
    router_name = "the server's"
    concurrency = API_CONCURRENCY

    def __init__(self, url: str) -> None:
        if not url.startswith(("http://", "https://")):
            raise VicInputError("--server takes a URL, such as http://127.0.0.1:2024.")
        self._url = url
        try:
            with get_sync_client(url=url, timeout=10) as client:
                assistants = client.assistants.search(graph_id=GRAPH_ID, limit=1)
        except Exception as error:
            reason = describe(error, secrets_of([]))
            raise VicError(
                f"No Agent Server with a graph {GRAPH_ID!r} answered: {reason}"
            ) from None
        if not assistants:
            raise VicInputError(f"The server has no graph {GRAPH_ID!r}. See its langgraph.json.")

    def context(self, settings: VicSettings) -> dict[str, Any]:
        """The server keeps its own prompts, unless the caller set others."""
        return {
            name: value
            for name, value in settings.model_dump(mode="json").items()
            if name in settings.model_fields_set or not name.endswith("_prompt")
        }

    @contextmanager
    def connect(self, folder: RunWriter, budget: Budget) -> Iterator[Ask]:
        def ask(input: dict[str, Any], settings: VicSettings) -> dict[str, Any]:
            # The calls are made out of sight: pay for the most, and take back what was not used.
            budget.spend(most_calls(settings))
            output: Any = client.runs.wait(
                None,
                GRAPH_ID,
                input=input,
                context=self.context(settings),
                on_disconnect="cancel",
                raise_error=False,
            )
            if failure := output.get("__error__"):
                raise ServerError(f"{failure.get('error')}: {failure.get('message')}")
            trace = output["trace"]
            budget.refund(most_calls(settings) - len(trace["calls"]))
            for call in trace["calls"] + trace["reused"]:
                role = "planner" if call["node"] in ("plan", "route") else "model"
                folder.record_model(role, call["model"])
            return cast(dict[str, Any], output)

        # No limit on reading: a run may wait long in the server's queue.
        with get_sync_client(url=self._url, timeout=(10, None, 300, None)) as client:
            yield ask


def _router_name(router: Callable[[str], Any] | None) -> str:
    """A name that changes when the router does."""
    if router is None:
        return "the planner"
    if isinstance(router, LearnedRouter):
        return f"learned:{router.fingerprint}"
    if code := getattr(router, "__code__", None):
        constants = [each for each in code.co_consts if isinstance(each, str | int | float)]
        digest = hashlib.sha256(code.co_code + repr((constants, code.co_names)).encode())
        return f"{code.co_name}:{digest.hexdigest()[:12]}"
    return type(router).__name__
