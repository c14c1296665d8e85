"""Release 0.1's import path for `vic_graph.prompts.small`."""

from vic_graph.prompts.small import EXAMPLES, MAX_TOKENS, PROMPTS, quoted

__all__ = ["EXAMPLES", "MAX_TOKENS", "PROMPTS", "quoted"]
