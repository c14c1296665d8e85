"""Release 0.1's import path for `vic_graph.evaluation.grading`."""

from vic_graph.evaluation.grading import read_answer, same_answer

__all__ = ["read_answer", "same_answer"]
