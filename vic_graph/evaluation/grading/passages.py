"""Finds the parts of a reply in which an answer is given, whatever its kind."""

import re
import unicodedata
from collections import deque

HEDGE = r"(?:(?:most )?likely|probably|therefore|thus|clearly|definitely|indeed),? "

_REACH = 400
"""An answer lies within this many characters of the words that announce it."""
_LONGEST_END = 10_000
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴-⁹]+")
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]{0,80}\}){1,200})\}")
_LATEX = [
    (re.compile(r"\\(?:text|textbf|mathrm|mathbf)\{([^{}]{0,200})\}"), r"\1"),
    (re.compile(r"\\[dt]?frac\{([^{}]{1,40})\}\{([^{}]{1,40})\}"), r"\1/\2"),
    (re.compile(r"\^\{?\\circ\}?"), "°"),
    (re.compile(r"\\sqrt"), "√"),
    (re.compile(r"\\pi\b"), "π"),
    (re.compile(r"\{,\}"), ","),
    (re.compile(r"\\[()\[\],;! ]|\\(?=[%$])|\$"), ""),
]
_EMPHASIS = re.compile(r"\*\*+|(?<![\d) ])\*|\*(?![\d( ])|`+|(?<!\w)_+|(?<!_)_++(?!\w)")
_SPELLINGS = str.maketrans("−–‘’“”⁄。", "--''\"\"/.")

_QUALIFIER = r"(?: (?:to|for|of|that|which|here|among)\b[^.:\n]{0,80}?)?"
_IS = r"(?:[\"']? ?[:=]| ?\n| -(?= )|,? (?:is|would be|should be|must be|will be|are)\b)"
_FINAL = re.compile(rf"(?i)\bfinal (?:answer|choice|verdict){_QUALIFIER}{_IS}|最终答案[是为:]")
_STATED = re.compile(
    rf"""(?ix)(?<!wrong\ )(?<!incorrect\ )(?<!step\ \d\ )(?:
        \banswer(?-x:{_QUALIFIER}{_IS})
        | \b(?:correct|right|best|closest|likely)\ (?:option|choice)(?:\ letter)?
          (?-x:{_QUALIFIER}{_IS})
        | \bfinal\ (?:value|result|list)(?-x:{_IS})
        | \bI(?:'d|'ll|\ would|\ will)?\ (?:choose|pick|select|go\ with|say)\b
        | \bmy\ (?:best\ )?(?:guess|estimate)(?-x:{_IS})
        | 答案(?:应该)?[是为选:] | 选(?=\(?[A-Z])
    )"""
)
_SUPPOSING = re.compile(r"(?i)\b(?:if|otherwise|unless)\b[^.\n]*$")
_NEXT_TURN = re.compile(r"\n ?(?:Question|Hint|Human|User|Q):")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\bFig\.)(?<!\be\.g\.)(?<!\bi\.e\.)\s+|\n")
_CONCLUDING = re.compile(
    r"(?i)(?:^|, )so\b|\b(?:therefore|thus|hence|conclu(?:de|sion)|in summary|overall|actually)\b"
    r"|所以|因此"
)
_INSTRUCTING = re.compile(r"(?i)\b(?:check|determine|decide|see|verify|assess) (?:if|whether)\b")
_DECLINING = re.compile(
    r"(?i)\b(?:can(?:no|')t|can not|unable to|(?:(?:not |im)possible|not able|hard|difficult) to)"
    r" (?:be |\w+ly )?(?:answer|determin|tell|say|see|provid|help|calculat|know|confirm|identif)"
    r"|\b(?:not (?:have |provide )?enough|insufficient) (?:information|data|context)"
    r"|\b(?:I'm|I am) (?:sorry|not sure|unsure)|\bI (?:don't|do not) know|\bun(?:clear|certain)\b"
    r"|\b(?:need|provide) (?:more|additional) (?:information|context|details)|\bplease provide\b"
    r"|\b(?:don't|do not) have access|\bnone of the (?:\w+ )?(?:options|choices)"
)


def plain(reply: str) -> str:
    """The reply without its hidden reasoning, its markup and its odd spellings."""
    text = reply.rpartition("</think>")[2].partition("<think>")[0]
    if len(text) > 2 * _LONGEST_END:  # A model caught in a loop: its answer is at one end.
        text = f"{text[:_LONGEST_END]}…\n…{text[-_LONGEST_END:]}"
    text = _SUPERSCRIPTS.sub(r"^\g<0>", re.sub("(?<=\\d)(?=[¼-¾⅓-⅞])", " ", text))
    text = unicodedata.normalize("NFKC", text).translate(_SPELLINGS)
    text = text.replace("<answer>", "\nFinal answer: ").replace("</answer>", "\n")
    for pattern, spelling in _LATEX:
        text = pattern.sub(spelling, text)
    text = _EMPHASIS.sub("", _BOXED.sub(r"\nFinal answer: \1\n", text))
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def after_final_answer(text: str) -> list[str]:
    """What follows each "Final answer:", the last first."""
    return _following(_FINAL, text)


def after_answer(text: str) -> list[str]:
    """What follows each "The answer is" or the like, the last first."""
    return _following(_STATED, text)


def bold(reply: str) -> list[str]:
    return [plain(span) for span in reply.rpartition("</think>")[2].split("**")[1::2]]


def own_turn(text: str) -> str:
    """Some models answer, and then go on to make up more questions and answer those."""
    return _NEXT_TURN.split(text, maxsplit=1)[0]


def sentences(text: str) -> list[str]:
    """The sentences that state something."""
    return [part for part in _SENTENCE_END.split(text) if part and not part.endswith("?")]


def concludes(sentence: str) -> bool:
    return bool(_CONCLUDING.search(sentence))


def instructs(sentence: str) -> bool:
    """A step of a plan, such as "Check if the wings are open", claims nothing."""
    return bool(_INSTRUCTING.search(sentence))


def declines(text: str) -> bool:
    return bool(_DECLINING.search(text))


def _following(marker: re.Pattern[str], text: str) -> list[str]:
    passages = []
    for found in deque(marker.finditer(text), maxlen=20):
        before = text[max(0, found.start() - _REACH) : found.start()]
        if found[0].endswith("would be") and _SUPPOSING.search(before):
            continue
        after = text[found.end() : found.end() + _REACH].lstrip(" \n:,>#")
        passages.append(after)
    return [passage for passage in reversed(passages) if passage]
