"""How a node makes its calls: written once, and run sync or async, in parallel or cached.

A node is a generator. It yields a request, is sent the reply, and returns its state update:

    reply = yield request
    replies = yield Parallel(requests)
"""

from vic_graph.runtime.calls import Calls, InThread, Parallel, Request
from vic_graph.runtime.node import GeneratorNode, Update, emit, merged

__all__ = [
    "Calls",
    "GeneratorNode",
    "InThread",
    "Parallel",
    "Request",
    "Update",
    "emit",
    "merged",
]
