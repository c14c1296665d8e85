"""The graph that `langgraph dev` serves. The environment chooses its models.

The server has no authentication, so its input is not trusted, and it brings its own checkpointer.
"""

from vic_graph.graph import create_vic_graph

graph = create_vic_graph(None)
