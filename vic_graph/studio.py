"""The graph that `langgraph dev` serves. The environment chooses its models.

The server has no authentication, so its input is not trusted, and it brings its own checkpointer.
"""

from vic_graph.graph import create_vic_graph
from vic_graph.models import aliases_from_environment

graph = create_vic_graph(models=aliases_from_environment())
