"""From names to models, what differs between them, and one way to call them."""

from vic_graph.models.aliases import Models, aliases_from_environment, load_models
from vic_graph.models.handle import ModelHandle, ModelLike, handle_for
from vic_graph.models.local import LocalVisionModel
from vic_graph.models.names import EMBEDDED_MODEL, resolve_model
from vic_graph.models.options import CallOptions
from vic_graph.models.profiles import Profile
from vic_graph.models.replies import Reply
from vic_graph.models.stated import with_profile

__all__ = [
    "EMBEDDED_MODEL",
    "CallOptions",
    "LocalVisionModel",
    "ModelHandle",
    "ModelLike",
    "Models",
    "Profile",
    "Reply",
    "aliases_from_environment",
    "handle_for",
    "load_models",
    "resolve_model",
    "with_profile",
]
