"""A name for a user's function or graph that changes when its code, or what it holds, does.

Where it also changes with vic-graph's own code, it ends in "@" and our version.
"""

from langchain_core.language_models import BaseChatModel
from langgraph.graph.state import CompiledStateGraph

from vic_graph.evaluation.runs.models import VERSION_MARK, sampling
from vic_graph.models import ModelHandle, handle_for
from vic_graph.models.digests import digest_of, parts_of_value


def fingerprint(code: object) -> str:
    """Such as "by_length:3f0a9c51d2e7". It is the same in every process."""
    packages = set()

    def parts(value: object) -> list[object]:
        if isinstance(value, BaseChatModel):
            handle = handle_for(value)
            return [handle.name, sampling("model", handle)]
        packages.add(str(getattr(value, "__module__", "")).partition(".")[0])
        if isinstance(value, ModelHandle):
            return [value.runnable]
        if isinstance(value, CompiledStateGraph):
            graph = value.builder
            nodes = {name: node.runnable for name, node in graph.nodes.items()}
            return [nodes, graph.edges, graph.waiting_edges, graph.branches, value.config]
        return parts_of_value(value)

    named = getattr(code, "func", None) or code
    name = getattr(named, "__name__", None) or type(named).__name__
    return f"{name}:{digest_of(code, parts)[:12]}{VERSION_MARK * ('vic_graph' in packages)}"
