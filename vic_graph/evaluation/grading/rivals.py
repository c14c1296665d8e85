"""Tells a reply's own answer from those that it cites or leaves open."""

import re

from vic_graph.evaluation.grading.passages import (
    REACH,
    SENTENCE_END,
    STATED,
    SUPPOSING,
    after_answer,
    concludes,
    sentences,
)

_CONTRAST = re.compile(r"(?i)(?:[,;] | )(?:but|however|yet)\b,? ?")
_FIRST_IMPRESSION = re.compile(
    r"(?i)(?:(?<=[.!?] )|(?<=\n)|^)[^.!?\n]{0,60}?"
    r"\b(?:(?:at|I) first|initially|tempting|(?:might|may|could)"
    r" (?:think|say|guess|expect|assume|seem))\b[^\n]{0,160}?[,;.] (?=(?:but|however|yet)\b)"
)
_OTHER_FIGURE = re.compile(
    r"(?i)\b(?:usually|normally|typically|ordinarily|classic|original|famous|well-known|textbook"
    r"|unedited|illusion|in (?:most|other|real))"
)
_OTHER_VIEW = re.compile(
    r"(?i)\b(?:usual|normal|typical|general|standard|common|naive|intuitive|obvious\b|expected"
    r"|previous|earlier|last time|people|some\b|many\b|you\b|would|might|without|tempting|at first"
    r"|initial|claims|says|another|second|alternative|less\b|^if\b)"
)
_MENDING = re.compile(r"(?i)\b(?:(?:in)?correct|wrong|mistake|actual|revised|updated)\b")
_HERE = re.compile(r"(?i)\b(?:but|however|though|here|in this)\b")
_CONDITION = re.compile(r"(?i) (?:if|unless|only|(?:for|in) the (?:other|original))\b")
_LAST_WORD = re.compile(
    r"(?i)(?:[.,] so|\bbut\b[^.]{0,60},(?= yes| no)|\b(?:therefore|thus|hence)),? "
    r"(?:it(?:'s| is) )?([^\s,]{1,12})$"
)
_AFTERTHOUGHT = re.compile(
    r"[.!]\s(?:(?:[A-Za-z']+ ){0,2}[A-Za-z]+, (?:it(?:'s| is) )?|It(?:'s| is) )?"
    r"(\(?[A-Z]\)?|-?\d[\d.,]*|(?i:yes|no))[.!]?$"
)
_ALSO = re.compile(r"(?i)\b(?:answer|it) (?:could|might|may) also be (.*)$")
_OPENS_WITH_ANSWER = re.compile(
    r"\W{0,2}(?:(?i:yes|no)|[A-Z]|-?[\d.,]*\d)(?:[.,)\n]| -| is (?:correct|right))"
)
_SECOND_ITEM = re.compile(r"\n\(?[2Bb][.):] ")


def without_reported_answers(text: str) -> str:
    """Drop what the reply cites only to set aside, as in "Usually the answer is yes, but"."""
    text = _FIRST_IMPRESSION.sub("", text)
    leads = _opens_with_answer(text)
    parts, has_answer = re.split(f"({SENTENCE_END.pattern}|(?<=;) )", text), leads
    for at, part in enumerate(parts):
        if not (found := STATED.search(part)):
            continue
        lead, contrast = part[: found.start()], _CONTRAST.search(part, found.end())
        if _OTHER_FIGURE.search(lead):
            is_cited = bool(has_answer or contrast or _HERE.search("".join(parts[at + 1 : at + 5])))
        else:
            is_cited = bool(has_answer or contrast) and bool(
                _OTHER_VIEW.search(lead) or found[0].endswith("would be")
            )
        is_qualified = (contrast or SUPPOSING.search(lead)) and not _is_plain_lead(lead, at)
        is_aside = is_qualified or lead.startswith("(") or _CONDITION.search(part, found.end())
        if (is_cited and not concludes(lead)) or (leads and is_aside):
            rest = part[contrast.end() :] if contrast else ""
            parts[at] = f"{lead.partition(',')[0]}. {rest}" if leads and at == 0 else rest
        else:
            has_answer = True
    return "".join(parts).strip()


def _opens_with_answer(text: str) -> bool:
    """Unlike the first item of a list of steps or options."""
    return bool(_OPENS_WITH_ANSWER.match(text)) and not _SECOND_ITEM.search(text)


def disputing(text: str) -> list[str]:
    """What may dispute the last "the answer is", unless that is plainly the reply's conclusion."""
    leads = [
        found.string[: found.start()] for found in map(STATED.search, sentences(text)) if found
    ]
    others = _ALSO.findall(text[-REACH:])
    if not leads or _is_plain_lead(leads[-1], 1):
        return others
    if _opens_with_answer(text):
        return [*others, text]
    return others + after_answer(text)[-1:] * _is_plain_lead(leads[0], 0)


def _is_plain_lead(lead: str, sentence_number: int) -> bool:
    return (
        concludes(lead)
        or bool(_MENDING.search(lead))
        or (len(lead.split()) <= 2 and not (sentence_number == 0 and "," in lead))
    )


def afterthought(text: str) -> list[str]:
    """The bare answer in a short last sentence, whatever words lead to it."""
    return _AFTERTHOUGHT.findall(text[-REACH:])


def last_word(text: str) -> list[str]:
    """The bare answer that a reply closes on, as in "..., so no"."""
    return _LAST_WORD.findall(text[-REACH:])
