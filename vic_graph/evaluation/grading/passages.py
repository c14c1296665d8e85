"""Finds the parts of a reply in which an answer is given, whatever its kind."""

import re
from collections import deque

from vic_graph.text.declining import says_absent

REACH = 400
"""An answer lies within this many characters of the words that announce it."""

_QUALIFIER = r"(?: (?:to|for|of|that|which|here|among)\b[^.:\n]{0,80}?)?"
_IS = (
    r"(?:[\"']? ?[:=]| ?\n| (?:->?|→)(?= )"
    r"|,? (?:is|are|(?:would|should|must|will|(?:would have|has) to) be)\b)"
)
_FINAL = re.compile(rf"(?i)\bfinal (?:answer|choice|verdict){_QUALIFIER}{_IS}|最终答案[是为:]")
STATED = re.compile(
    rf"""(?ix)(?<!wrong\ )(?<!incorrect\ )(?<!step\ \d\ )(?:
        \b(?:answer|ans\.?|verdict)(?-x:{_QUALIFIER}{_IS})
        | \b(?:correct|right|best|closest|likely)\ (?:option|choice)(?:\ letter)?
          (?-x:{_QUALIFIER}{_IS})
        | \bfinal\ (?:value|result|list)(?-x:{_IS})
        | \bI(?:'d|'ll|\ would|\ will)?\ (?:choose|pick|select|go\ with|say|lean\ towards?)\b
        | \bmy\ (?:best\ )?(?:guess|estimate)(?-x:{_IS})
        | 答案(?:应该)?[是为选:] | 选(?=\(?[A-Z])
    )"""
)
SUPPOSING = re.compile(r"(?i)\b(?:if|otherwise|unless|^were|^had)\b[^.\n]*$")
_NEXT_TURN = re.compile(r"\n ?(?:Question|Hint|Human|User|Q):")
SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\bFig\.)(?<!\be\.g\.)(?<!\bi\.e\.)\s+|\n")
_CONCLUDING = re.compile(
    r"(?i)(?:^|, )so\b|\b(?:therefore|thus|hence|conclu(?:de|sion)|in summary|overall)\b"
    r"|所以|因此"
)
_INSTRUCTING = re.compile(r"(?i)\b(?:check|determine|decide|see|verify|assess) (?:if|whether)\b")
_CONFIDENCE = re.compile(
    r"(?i)[,(]? ?\b(?:with |my )?(?:confidence|certainty)(?: level| score)?(?::| =| is| of)? ?"
    r"[\d.]*\d(?: ?%|/\d+)?\)?"
    r"|,? ?\b(?:I'm|I am|with) (?:about )?[\d.]+ ?% (?:sure|certain\w*|confiden\w+)"
)


def without_confidence(text: str) -> str:
    return _CONFIDENCE.sub("", text).strip()


def after_final_answer(text: str) -> list[str]:
    """What follows each "Final answer:", the last first."""
    return _following(_FINAL, text)


def after_answer(text: str) -> list[str]:
    """What follows each "The answer is" or the like, the last first."""
    return _following(STATED, text)


def own_turn(text: str) -> str:
    """Some models answer, and then make up more questions and answer those."""
    return _NEXT_TURN.split(text, maxsplit=1)[0]


def sentences(text: str) -> list[str]:
    """The sentences that state something."""
    return [part for part in SENTENCE_END.split(text) if part and not part.endswith("?")]


def concludes(sentence: str) -> bool:
    return bool(_CONCLUDING.search(sentence))


def instructs(sentence: str) -> bool:
    """A step of a plan, such as "Check if the wings are open", claims nothing."""
    return bool(_INSTRUCTING.search(sentence))


def denies(text: str, question: str) -> bool:
    """Whether the reply says that the thing is not there: as its answer, first or last."""
    # "No cup." denies the cup of a question about one, and answers "What is on the table?".
    short = re.fullmatch(r"(?i)no (?:[\w-]+ ){0,2}(?!one\b)(\w+)\.?", text.strip())
    if short and re.search(rf"(?i)\b{short[1]}\b", question):
        return True
    announced = after_final_answer(text) or after_answer(text)
    return any(map(says_absent, announced[:1] or [text, text.rpartition("\n")[2]]))


def _following(marker: re.Pattern[str], text: str) -> list[str]:
    passages = []
    for found in deque(marker.finditer(text), maxlen=20):
        before = text[max(0, found.start() - REACH) : found.start()]
        if found[0].endswith("would be") and SUPPOSING.search(before):
            continue
        after = text[found.end() : found.end() + REACH].lstrip(" \n:,>#")
        passages.append(after)
    return [passage for passage in reversed(passages) if passage]
