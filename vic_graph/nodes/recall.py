"""Bringing in the earlier images that a plan names."""

from vic_graph.runtime import Update
from vic_graph.state import VicState


def recall(state: VicState, *, trust_inputs: bool) -> Update:
    return {}
