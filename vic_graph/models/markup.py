"""Removing what a model writes beside its reply: reasoning, and its family's special tokens."""

import textwrap

# The marks that open and close reasoning.
_REASONING = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<reasoning>": "</reasoning>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",  # Mistral
    "◁think▷": "◁/think▷",  # Kimi
    "<|channel>": "<channel|>",  # Gemma
    "<unused94>": "<unused95>",  # MedGemma
    "<|think|>": "<|content|>",  # Solar
    "<|START_THINKING|>": "<|END_THINKING|>",  # Cohere
    "<|begin_of_thought|>": "<|end_of_thought|>",  # OpenThinker
    "<|inner_prefix|>": "<|inner_suffix|>",  # Apertus
    "<|channel|>analysis": "<|channel|>final<|message|>",  # gpt-oss
}
# Apriel, and gpt-oss on a server that drops special tokens, open theirs with ordinary words.
_CLOSINGS = (*_REASONING.values(), "[BEGIN FINAL RESPONSE]", "assistantfinal")
_WRAPPING_TOKENS = (
    *("<|begin_of_box|>", "<|end_of_box|>", "<|begin_of_solution|>", "<|end_of_solution|>"),
    *("<|START_RESPONSE|>", "<|END_RESPONSE|>", "<|START_TEXT|>", "<|END_TEXT|>"),
    "[END FINAL RESPONSE]",
)
_END_TOKENS = (
    *("<|end|>", "<|return|>", "<|im_end|>", "<|eot_id|>", "<|endoftext|>"),
    *("<end_of_turn>", "<end_of_utterance>", "<turn|>"),
)
_MARK_STARTS, _LONGEST_MARK = "<[◁", 64
_REREAD_GROWTH = 1.005


def without_markup(text: str) -> str:
    """The reply itself. Reasoning comes first, so a tag that the reply names later on stays."""
    # Stripped alone, an indented list's first item would stand further out than the rest.
    return textwrap.dedent(_unmarked(text)).strip()


def closes_unopened_reasoning(text: str) -> bool:
    return not _opening(text) and _after_unopened_reasoning(text) != text


class PartialReply:
    """A reply that is being written. It gives out the text that can no longer prove markup."""

    def __init__(self, *, omits_opening_tag: bool = False) -> None:
        self._omits_opening_tag = omits_opening_tag
        self._raw = self._given = ""
        self._read_at = 0

    def add(self, piece: str, *, is_last: bool = False) -> str:
        self._raw += piece
        # Reading it anew at each token would take quadratic time over long reasoning.
        if not is_last and len(self._raw) < self._read_at * _REREAD_GROWTH:
            return ""
        self._read_at = len(self._raw)
        text = _unmarked(self._raw)
        if self._omits_opening_tag and text == self._raw and not is_last:
            return ""
        text = text.lstrip() if is_last else _before_unfinished_mark(text.lstrip())
        # Text before a closing tag that nothing opened is reasoning, but has gone out already.
        is_new_start = not (text.startswith(self._given) or self._given.startswith(text))
        new = text if is_new_start else text[len(self._given) :]
        self._given = text if new else self._given
        return new


def _before_unfinished_mark(text: str) -> str:
    starts = (text.find(start, -_LONGEST_MARK) for start in _MARK_STARTS)
    return text[: min((at for at in starts if at >= 0), default=None)]


def _unmarked(text: str) -> str:
    reply = text if _opening(text) else _after_unopened_reasoning(text)
    while opening := _opening(reply):
        reply = reply.partition(_REASONING[opening])[2]
    if reply != text and reply.lstrip().startswith("<answer>"):
        reply = reply.strip().removeprefix("<answer>").removesuffix("</answer>")
    for token in _WRAPPING_TOKENS:
        reply = reply.replace(token, "")
    ends = (token for token in _END_TOKENS if reply.rstrip().endswith(token))
    return reply.rstrip().removesuffix(end) if (end := next(ends, None)) else reply


def _opening(text: str) -> str | None:
    return next(filter(text.lstrip().startswith, _REASONING), None)


def _after_unopened_reasoning(text: str) -> str:
    """Some chat templates open the reasoning themselves, so that the reply only closes it.

    A closing mark ends a sentence or a line. In JSON, or after its own opening, it was copied.
    """
    for closing in () if text.lstrip().startswith("{") else _CLOSINGS:
        before, found, after = text.partition(closing)
        is_at_an_end = before.rstrip(" ")[-1:] in "\n.!?。" or after.startswith("\n")
        if found and is_at_an_end and not any(opening in before for opening in _REASONING):
            return after
    return text
