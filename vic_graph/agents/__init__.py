"""The graph inside a LangChain agent: as a tool that it may call, or as middleware."""

from vic_graph.agents.checking import CheckMiddleware
from vic_graph.agents.middleware import ImageMiddleware, VicMiddleware
from vic_graph.agents.tool import create_vic_tool

__all__ = ["CheckMiddleware", "ImageMiddleware", "VicMiddleware", "create_vic_tool"]
