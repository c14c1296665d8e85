"""From names to chat models, and one way to call them."""

from vic_graph.models.local import LocalVisionModel
from vic_graph.models.names import EMBEDDED_MODEL, model_name, resolve_model, resolve_models

__all__ = ["EMBEDDED_MODEL", "LocalVisionModel", "model_name", "resolve_model", "resolve_models"]
