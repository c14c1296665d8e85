"""Stopping for a person: at the plan, and at the answer.

Nothing here makes a call, because a node runs again from its start on resume. A bad reply asks
again, since raising would leave the thread stuck with it.
"""

from vic_graph.review.answer import reviewed_answer
from vic_graph.review.form import Subject, subject_of
from vic_graph.review.plan import reviewed_plan

__all__ = ["Subject", "reviewed_answer", "reviewed_plan", "subject_of"]
