"""Typed answers: what a response format asks for, and reading replies to it."""

from vic_graph.schemas.fields import SchemaField, value_at, with_values
from vic_graph.schemas.questions import FieldAnswers, FieldQuestion, ask_fields
from vic_graph.schemas.replies import InvalidReply
from vic_graph.schemas.response import ResponseSchema

__all__ = [
    "FieldAnswers",
    "FieldQuestion",
    "InvalidReply",
    "ResponseSchema",
    "SchemaField",
    "ask_fields",
    "value_at",
    "with_values",
]
