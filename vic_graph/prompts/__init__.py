"""What models are told: the standard prompts, those for very small models, and the requests."""

from vic_graph.prompts.standard import (
    ANSWER,
    CLOSER,
    COT,
    EXTRACT,
    EXTRACT_STEP,
    GENERAL_FORMAT,
    GENERAL_STEP,
    LOCATE,
    PLAN,
    RECONCILE,
    REFLECT,
    ROUTE,
)

__all__ = [
    "ANSWER",
    "CLOSER",
    "COT",
    "EXTRACT",
    "EXTRACT_STEP",
    "GENERAL_FORMAT",
    "GENERAL_STEP",
    "LOCATE",
    "PLAN",
    "RECONCILE",
    "REFLECT",
    "ROUTE",
]
