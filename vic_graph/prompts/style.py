"""How requests are worded and sized for one kind of model. The defaults suit a capable one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from vic_graph.prompts import standard


@dataclass(frozen=True)
class Style:
    prompts: Mapping[str, str] = field(default_factory=dict)
    """By the name of a setting: what takes the place of its default."""
    examples: Mapping[str, Sequence[tuple[str, str]]] = field(default_factory=dict)
    """By a call's label: texts and their replies, which come before it as turns."""
    max_tokens: Mapping[str, int] = field(default_factory=dict)
    """By a call's label."""
    max_answer_tokens: int | None = None
    """For any other call."""
    captions: bool = True
    """Whether each closer view comes with a line that says where it is."""
    text_budget: int = 8000
    """How many characters of the printed text a call gets."""
    text_heading: str = standard.READ_TEXT
    cut_text_heading: str = f"{standard.READ_TEXT} Only the most relevant lines are given."
    second_look: str = standard.SHORT_ANSWER
    """Ends the question of a look that checks a text answer against the print."""
    view_alone: bool = False
    """Whether a field is asked of one view alone, with only that view's text."""

    @property
    def views_each(self) -> int:
        """How many views the printed text chooses for each thing sought."""
        return 1 if self.view_alone else 2
