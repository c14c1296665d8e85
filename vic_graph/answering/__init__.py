"""Asking for an answer, as text or as an object, and rating how sure it is."""

from vic_graph.answering.drafts import draft_answer, is_unsure, require_whole

__all__ = ["draft_answer", "is_unsure", "require_whole"]
