"""The Visual Inference Chain as a LangGraph component: plan blind, look, then answer."""

from vic_graph.answers.rater import Claim
from vic_graph.asking import aask, acheck, ask, check
from vic_graph.errors import VicError, VicInputError, VicModelError
from vic_graph.graph import create_vic_graph
from vic_graph.images import load_image
from vic_graph.models import with_profile
from vic_graph.result import VicResult
from vic_graph.router import load_router
from vic_graph.settings import VicSettings

__all__ = [
    "Claim",
    "VicError",
    "VicInputError",
    "VicModelError",
    "VicResult",
    "VicSettings",
    "aask",
    "acheck",
    "ask",
    "check",
    "create_vic_graph",
    "load_image",
    "load_router",
    "with_profile",
]
