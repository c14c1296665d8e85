"""Removing what a model writes beside its reply: reasoning, and its family's special tokens."""

import json
import re
import textwrap

_NAME = r"(?:think(?:ing)?|thoughts?|reasoning|scratchpad|(?:inner_)?monologue)"
_TAG = rf"(?:\w{{1,8}}:)?{_NAME}"
_HARMONY = r"(?:<\|start\|>assistant ?)?<\|channel\|>"
_REASONING = (
    (rf'<{_TAG}(?: \w+="[^"]{{0,40}}")*>', rf"</{_TAG}>"),
    (rf"<\|{_NAME}\|>", rf"<\|(?:/{_NAME}|content)\|>"),  # Solar
    (  # Cohere, OpenThinker
        rf"<\|(?:(?:start|begin_of)_{_NAME}|{_NAME}_(?:start|begin))\|>",
        rf"<\|(?:end(?:_of)?_{_NAME}|{_NAME}_end)\|>",
    ),
    (r"\[THINK(?:ING)?\]", r"\[/THINK(?:ING)?\]"),  # Mistral
    ("◁think▷", "◁/think▷"),  # Kimi
    (r"<\|channel>(?:thought)?", r"<channel\|>"),  # Gemma
    ("<unused94>", "<unused95>"),  # MedGemma
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    (  # Apriel. A sentence opens reasoning only where its closing follows.
        r"\AHere are my reasoning steps:(?=(?s:.*)\[BEGIN FINAL RESPONSE)",
        r"\[BEGIN FINAL RESPONSE\]",
    ),
    (  # Granite
        r"\AHere is my thought process:(?=(?s:.*)\nHere is my response:)",
        r"^Here is my response:",
    ),
    (  # gpt-oss, also from a server that drops its special tokens
        rf"{_HARMONY}(?:analysis|commentary)|\Aanalysis(?=(?s:.*)assistantfinal)",
        rf"{_HARMONY}final[^\n]{{0,40}}?<\|message\|>|assistantfinal",
    ),
)
_CODE = r"(?P<code>^```[^`\n]*\n(?s:.*?)^```|`[^`\n]{1,200}`)"
_MARK = re.compile(
    "|".join(
        [_CODE, *(f"(?P<open{n}>{a})|(?P<close{n}>{b})" for n, (a, b) in enumerate(_REASONING))]
    ),
    re.IGNORECASE | re.MULTILINE,
)
_CLOSINGS = [re.compile(closing, re.IGNORECASE | re.MULTILINE) for _, closing in _REASONING]
_WRAPPING_TOKEN = re.compile(
    r"<\|(?:(?:begin|end)_of_(?:box|solution)|(?:START|END)_(?:RESPONSE|TEXT))\|>"
    r"|\[END FINAL RESPONSE\]"
)
_END_TOKEN = re.compile(
    r"(?:<\|(?:end|return|im_end|eot_id|endoftext)\|>|<end_of_(?:turn|utterance)>|<turn\|>)\Z"
)
_ANSWER_TAGS = re.compile(r"\s*<(answer|response)>(.*?)(?:</\1>\s*)?", re.DOTALL)
_MAY_HOLD_MARKUP = re.compile(r"[<\[◁]|(?i:here (?:is|are) my|assistantfinal)")
_OPENING_WORDS = ("Here are my reasoning steps:", "Here is my thought process:", "analysis")
_MARK_START, _LONGEST_MARK = re.compile(r"[<\[◁]"), 64
_REREAD_GROWTH = 1.005
_QUOTES = ("``", '""', "''", "“”", "‘’", "「」")
_NAMED_AS_A_TAG = re.compile(r" (?:is|and|or|tags?|tokens?|marks|opens|appears)\b")


def without_markup(text: str) -> str:
    """The reply itself. A tag that it quotes, or names within a sentence, stays."""
    if not _MAY_HOLD_MARKUP.search(text):
        return textwrap.dedent(text).strip()
    # Stripped alone, an indented list's first item would stand further out than the rest.
    return textwrap.dedent(_unmarked(text)).strip()


def closes_unopened_reasoning(text: str) -> bool:
    first = _MARK.search(text) if _MAY_HOLD_MARKUP.search(text) else None
    is_closing = first is not None and (first.lastgroup or "").startswith("close")
    return is_closing and _without_reasoning(text) != text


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
        text = _unmarked(self._raw) if _MAY_HOLD_MARKUP.search(self._raw) else self._raw
        is_unchanged, text = text == self._raw, text.lstrip()
        if not is_last:
            if is_unchanged and (self._omits_opening_tag or _may_open_reasoning(text)):
                return ""
            unfinished = _MARK_START.search(text, max(0, len(text) - _LONGEST_MARK))
            text = text[: unfinished.start()] if unfinished else text
        # Text before a closing tag that nothing opened is reasoning, but has gone out already.
        is_new_start = not (text.startswith(self._given) or self._given.startswith(text))
        new = text if is_new_start else text[len(self._given) :]
        self._given = text if new else self._given
        return new


def _may_open_reasoning(text: str) -> bool:
    mark = _MARK.match(text)
    return (mark is not None and (mark.lastgroup or "").startswith("open")) or any(
        text[: len(words)] == words[: len(text)] for words in _OPENING_WORDS
    )


def _unmarked(text: str) -> str:
    text = _WRAPPING_TOKEN.sub(lambda token: token[0] if _is_quoted(token) else "", text)
    reply = text if _is_json(text) else _without_reasoning(text)
    if reply != text and (tagged := _ANSWER_TAGS.fullmatch(reply)):
        reply = tagged[2]
    if (end := _END_TOKEN.search(reply.rstrip())) and not _follows_a_word(end):
        reply = reply[: end.start()]
    return reply


def _without_reasoning(text: str) -> str:
    kept: list[str] = []
    start = position = 0
    named: set[int] = set()
    while mark := _MARK.search(text, position):
        kind, position = mark.lastgroup or "", mark.end()
        if kind == "code":
            continue
        family = int(kind.removeprefix("open").removeprefix("close"))
        if kind.startswith("close"):
            is_sentence = mark[0].endswith(":")  # Granite's, which anyone might write.
            if family in named:
                named.remove(family)
            elif not (is_sentence or _closing_is_mentioned(mark)):
                # The chat template opened the block, so all before it is reasoning.
                kept, start = [], position
        elif _opening_is_mentioned(mark, _CLOSINGS[family]):
            named.add(family)
        else:
            kept.append(text[start : mark.start()])
            closings = _CLOSINGS[family].finditer(text, position)
            closing = next((found for found in closings if not _is_quoted(found)), None)
            start = position = closing.end() if closing else len(text)
    return "".join([*kept, text[start:]])


def _opening_is_mentioned(mark: re.Match[str], closing: re.Pattern[str]) -> bool:
    if _is_quoted(mark):
        return True
    if _NAMED_AS_A_TAG.match(mark.string, mark.end()):
        # At the very start it may still open reasoning, as in "<think> is it A? </think>".
        end = mark.start() < 3 and closing.search(mark.string, mark.end())
        return not end or _closing_is_mentioned(end)
    return _follows_a_word(mark) and not mark.string.startswith("\n", mark.end())


def _closing_is_mentioned(mark: re.Match[str]) -> bool:
    after = mark.string[mark.end() : mark.end() + 2]
    if _is_quoted(mark) or _NAMED_AS_A_TAG.match(mark.string, mark.end()):
        return True
    return _follows_a_word(mark) and bool(re.match(r" [a-z(]|[.,;:!?)，。]|\s?\Z", after))


def _follows_a_word(mark: re.Match[str]) -> bool:
    before = mark.string[max(0, mark.start() - 2) : mark.start()]
    return bool(re.search(r"(?:[\w,:] |[(：一-鿿])\Z", before))


def _is_quoted(mark: re.Match[str]) -> bool:
    text, start, end = mark.string, mark.start(), mark.end()
    return text[max(0, start - 1) : start] + text[end : end + 1] in _QUOTES


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
