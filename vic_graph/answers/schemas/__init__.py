"""Typed answers: what a response format asks for, and reading replies to it."""

from vic_graph.answers.schemas.fields import SchemaField, value_at, with_values
from vic_graph.answers.schemas.replies import InvalidReply, RuleFailed
from vic_graph.answers.schemas.response import ResponseSchema, question_with_fields

__all__ = [
    "InvalidReply",
    "ResponseSchema",
    "RuleFailed",
    "SchemaField",
    "question_with_fields",
    "value_at",
    "with_values",
]
