"""All that opens a thread which an earlier release stopped in the middle of a turn.

A turn's format is in its `resolved_settings`: 1 is from 0.1, 2 from 0.2, and 3 from 0.3.
"""

from collections.abc import Mapping
from functools import wraps
from typing import Any, TypeVar

from langgraph.channels import EphemeralValue, LastValue
from langgraph.graph.state import CompiledStateGraph

from vic_graph.answers.answer import Answer
from vic_graph.answers.draft import Draft
from vic_graph.answers.schemas import ResponseSchema
from vic_graph.models.markup import without_markup
from vic_graph.node import NodeFunction
from vic_graph.nodes.check import check
from vic_graph.nodes.closer import ask_again, closer
from vic_graph.nodes.extract import extract, extract_from_views
from vic_graph.nodes.reflect_answer import reconcile, reflect_answer
from vic_graph.nodes.route import route
from vic_graph.run import Run
from vic_graph.runtime import Calls, Update
from vic_graph.settings import FORMAT, VicSettings
from vic_graph.state import ExtractInput, PlanInput, Turn, is_denied
from vic_graph.trace import Doubt

Graph = TypeVar("Graph", bound=CompiledStateGraph[Any, Any, Any, Any])

_RETIRED_NODES = {
    "extract_parallel": "extract",
    "locate_steps": "extract",
    "extract_closer": "extract",
    "glance": "direct",
    "locate": "check",
    "weigh_premises": "check",
}
_NEWER_KEYS: dict[str, Any] = {
    **dict.fromkeys(("schema", "new_draft", "draft", "first_draft", "unrivalled_images")),
    **dict.fromkeys(("has_given_findings", "has_unviewed_pages"), False),
    **{key: [] for key in ("doubted_fields", "shown_images", "unseen_images", "readings")},
    **{key: [] for key in ("regions", "premises", "resized", "long_documents")},
    "check_replies": {},
}


def opening_old_threads(graph: Graph) -> Graph:
    """A stop before a retired node starts its successor. None of this is drawn or streamed."""
    for retired, successor in _RETIRED_NODES.items():
        graph.channels[f"branch:to:{retired}"] = EphemeralValue(Any, guard=False)
        graph.nodes[successor].triggers.append(f"branch:to:{retired}")
    graph.channels["doubt"] = LastValue(str)  # Now `stage`.
    for node in graph.nodes.values():
        if isinstance(node.channels, list) and "stage" in node.channels:
            node.channels.append("doubt")
    return graph.validate()


def resuming(node: NodeFunction) -> NodeFunction:
    """The node, which in a turn of an older format first brings the state up to date."""

    @wraps(node)
    def resumed(run: Run[Any]) -> Update | Calls[Update]:
        if run.state["resolved_settings"].get("format") == FORMAT:
            return node(run)
        is_first = "stage" not in run.state  # Only the new `check` and `closer` write it.
        run = run.with_state(_current(run, node))
        return _IN_OLD_TURNS.get(node, node)(run) if is_first else node(run)

    return resumed


def _current(run: Run[Any], node: NodeFunction) -> Update:
    old: Update = run.state
    state = _NEWER_KEYS | {"stage": old.get("doubt", "")} | old
    state["resolved_settings"] = _settings(old["resolved_settings"])
    if "candidates" in state:
        state["candidates"] = {p: without_markup(text) for p, text in old["candidates"].items()}
    for key in ("first_draft", "draft"):
        state[key] = state[key] and _draft(state[key], run.with_state(state).schema)
    # On its way deeper, an old turn held the glance only as `first_draft`.
    if state["stage"] and not state["draft"]:
        state["draft"] = state["first_draft"]
        if node is check and not {"stage", "new_draft"} & old.keys():
            state["stage"] = ""  # It had not set out yet.
    return {"goes_deeper": bool(state["stage"])} | state


def _settings(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 holds every prompt, and one with the standard text counts as not set."""
    if "format" in stored:
        return stored
    standard = {n: f.default for n, f in VicSettings.model_fields.items() if n.endswith("_prompt")}
    return {name: value for name, value in stored.items() if value != standard.get(name, ...)}


def _draft(stored: Mapping[str, Any], schema: ResponseSchema | None) -> Mapping[str, Any]:
    """Early in format 2, a draft was a text or an object, with one figure for each field."""
    if "answer" in stored:
        return stored
    source: Doubt = "looks_disagree" if "looks" in stored else "low_probability"
    unreadable = stored.get("unreadable", {})

    def doubts(confidence: float | None) -> dict[Doubt, float]:
        return {"unrated": 0} if confidence is None else {source: confidence}

    if schema is None:
        answer = Answer(stored["text"], doubts(stored["confidence"]))
    else:
        answer = Answer.of(stored["value"], schema.shape)
        rated = stored["field_confidences"] | dict.fromkeys(unreadable, 0.0)
        answer = answer.with_parts(
            {
                path: part.doubted_throughout(doubts(rated[path]))
                for path, part in answer.fields.items()
            }
        )
    reasons = " ".join(f"{path}: {why}" for path, why in unreadable.items())
    return Draft(answer, stored["message"], problem=stored.get("problem") or reasons).to_json()


def _route(run: Run[PlanInput]) -> Calls[Update]:
    """In format 1, `path` was "vic" until the router had spoken."""
    is_open = run.settings.strategy == "auto" and not run.state["given_chain"]
    return (yield from route(run.with_state({"path": "auto"}) if is_open else run))


def _extract(run: Run[ExtractInput]) -> Calls[Update]:
    """`locate_steps` may have chosen the regions already."""
    is_located = run.state["regions"] and run.settings.extraction != "parallel"
    return (yield from extract_from_views(run) if is_located else extract(run))


def _closer(run: Run[Turn]) -> Calls[Update]:
    """`locate` has chosen the regions already."""
    return {"stage": run.state["stage"]} | (yield from ask_again(run))


def _check(run: Run[Turn]) -> Calls[Update]:
    """`check_premises` came before the answer to given findings, and `cot` before `reconcile`."""
    state, update = run.state, {}
    if not (state["new_draft"] or state["draft"] or is_denied(state)):
        if state["has_given_findings"]:
            update = yield from reflect_answer(run)
        elif state["path"] == "mutual":
            update = yield from reconcile(run)
    return update | {"stage": state["stage"]} | (yield from check(run.with_state(update)))


_IN_OLD_TURNS: dict[NodeFunction, NodeFunction] = {
    route: _route,
    extract: _extract,
    closer: _closer,
    check: _check,
}
