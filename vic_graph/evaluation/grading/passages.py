"""Finds the parts of a reply in which an answer is given, whatever its kind."""

import re
from collections import deque
from typing import NamedTuple

HEDGE = r"(?:(?:most )?likely|probably|therefore|thus|clearly|definitely|indeed),? "

_REACH = 400
"""An answer lies within this many characters of the words that announce it."""

_QUALIFIER = r"(?: (?:to|for|of|that|which|here|among)\b[^.:\n]{0,80}?)?"
_IS = (
    r"(?:[\"']? ?[:=]| ?\n| (?:->?|→)(?= )"
    r"|,? (?:is|are|(?:would|should|must|will|(?:would have|has) to) be)\b)"
)
_FINAL = re.compile(rf"(?i)\bfinal (?:answer|choice|verdict){_QUALIFIER}{_IS}|最终答案[是为:]")
_STATED = re.compile(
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
_SUPPOSING = re.compile(r"(?i)\b(?:if|otherwise|unless|^were|^had)\b[^.\n]*$")
_NEXT_TURN = re.compile(r"\n ?(?:Question|Hint|Human|User|Q):")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\bFig\.)(?<!\be\.g\.)(?<!\bi\.e\.)\s+|\n")
_CONCLUDING = re.compile(
    r"(?i)(?:^|, )so\b|\b(?:therefore|thus|hence|conclu(?:de|sion)|in summary|overall)\b"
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
_SECOND_THOUGHT = (
    r"(?:wait|hold on|oops|sorry|correction|edit|actually|rather)(?= ?[,.:!—-]| (?:no|yes|it's)\b)"
    r"|actually|I meant?|scratch that|make that|my (?:mistake|bad)|I was wrong|on second thoughts?"
    r"|I take (?:that|it) back|I made (?:a mistake|an error)|never mind|(?:my )?apologies"
    r"|(?:up)?on (?:a )?(?:closer|second) (?:inspection|look|examination)|on reflection"
    r"|looking (?:again|closer|more (?:closely|carefully))"
    r"|(?:let me )?re-?(?:count|consider)(?:ing)?|let me correct (?:that|myself)|hm+(?=,)"
    r"|(?<=or )rather|no(?=, (?:it's )?\(?(?-i:[A-Z]|[\d.]+)\)?[.!]?$)"
)
_CORRECTION = re.compile(
    rf"(?i)(?:(?<=[.!?,;…—-] )|(?<=[\n—(])|(?<=\.\.\.)|(?<=but is )|(?<=but it is ))"
    rf"(?:(?:but|however|oh|hm+|no|or)\b[ ,.]+){{0,2}}"
    rf"(?:(?:{_SECOND_THOUGHT})\b[ ,.:!—\n-]*(?:no[,.:!—][ \n]*)?){{1,3}}"
)
_MILD = (
    "hmm",
    "actually",
    "rather",
    "looking closer",
    "looking more closely",
    "on closer inspection",
)
_ADMITTING = re.compile(r"(?i)(?:that|this)(?:'s| is| was) (?:wrong|incorrect|not right)")
_COMMITTING = re.compile(
    r"(?i)(?:(?:it|that)(?:'s| is| should be| must be) |there (?:are|is) |I (?:count|see) )?"
    r"(?:(?:actually|only|just|really|option) )?"
    r"(?:(?:yes|no)\b[,.!]|[^\s,]{1,30}(?: \w+)?(?:[.!,]|$))"
)
_ENDS_IN_A_NUMBER = re.compile(r"[:.] -?[\d.,]*\d\.?$")
_CONFIRMING = re.compile(r"(?i)\b(?:that|it|this)(?:'s| is| was) (?:right|correct)|\bconfirm")
_CONFIDENCE = re.compile(
    r"(?i)[,(]? ?\b(?:with |my )?(?:confidence|certainty)(?: level| score)?(?::| =| is| of)? ?"
    r"[\d.]*\d(?: ?%|/\d+)?\)?"
    r"|,? ?\b(?:I'm|I am|with) (?:about )?[\d.]+ ?% (?:sure|certain\w*|confiden\w+)"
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
_ALSO = re.compile(r"(?i)\b(?:answer|it) (?:could|might|may) also be (.*)$")
_OPENS_WITH_ANSWER = re.compile(
    r"\W{0,2}(?:(?i:yes|no)|[A-Z]|-?[\d.,]*\d)(?:[.,)\n]| -| is (?:correct|right))"
)
_SECOND_ITEM = re.compile(r"\n\(?[2Bb][.):] ")


class Correction(NamedTuple):
    before: str
    after: str
    retracts: bool
    """It takes back what came before, where a mere "actually" may only add to it."""
    says_no: bool


def last_correction(text: str) -> Correction | None:
    for found in deque(_CORRECTION.finditer(text), maxlen=1):
        words = found[0].casefold()
        before, after = text[: found.start()].rstrip(" ,-—("), text[found.end() :]
        says_no = bool(re.search(r"\bno\b", words))
        retracts = says_no or words.strip(" ,.:\n") not in _MILD or bool(_ADMITTING.match(after))
        return Correction(before, after, retracts, says_no)
    return None


def commits(text: str) -> bool:
    """Whether what follows a correction gives an answer, and not a remark."""
    is_marked = any(marker.search(text) for marker in (_FINAL, _STATED, _ENDS_IN_A_NUMBER))
    return is_marked or bool(_COMMITTING.match(text)) or any(map(concludes, sentences(text)[-1:]))


def confirms(text: str) -> bool:
    return bool(_CONFIRMING.search(text))


def without_confidence(text: str) -> str:
    return _CONFIDENCE.sub("", text).strip()


def without_reported_answers(text: str) -> str:
    """Drop what the reply cites only to set aside, as in "Usually the answer is yes, but"."""
    text = _FIRST_IMPRESSION.sub("", text)
    leads = opens_with_answer(text)
    parts, has_answer = re.split(f"({_SENTENCE_END.pattern}|(?<=;) )", text), leads
    for at, part in enumerate(parts):
        if not (found := _STATED.search(part)):
            continue
        lead, contrast = part[: found.start()], _CONTRAST.search(part, found.end())
        if _OTHER_FIGURE.search(lead):
            is_cited = has_answer or contrast or _HERE.search("".join(parts[at + 1 : at + 5]))
        else:
            is_cited = (has_answer or contrast) and (
                _OTHER_VIEW.search(lead) or found[0].endswith("would be")
            )
        is_qualified = (contrast or _SUPPOSING.search(lead)) and not _is_plain_lead(lead, at)
        is_aside = is_qualified or lead.startswith("(") or _CONDITION.search(part, found.end())
        if (is_cited and not concludes(lead)) or (leads and is_aside):
            rest = part[contrast.end() :] if contrast else ""
            parts[at] = f"{lead.partition(',')[0]}. {rest}" if leads and at == 0 else rest
        else:
            has_answer = True
    return "".join(parts).strip()


def opens_with_answer(text: str) -> bool:
    """Unlike the first item of a list of steps or options."""
    return bool(_OPENS_WITH_ANSWER.match(text)) and not _SECOND_ITEM.search(text)


def rivals(text: str) -> list[str]:
    """What may dispute the last "the answer is", unless that is plainly the reply's conclusion."""
    leads = [
        found.string[: found.start()] for found in map(_STATED.search, sentences(text)) if found
    ]
    others = _ALSO.findall(text[-_REACH:])
    if not leads or _is_plain_lead(leads[-1], 1):
        return others
    if opens_with_answer(text):
        return [*others, text]
    return others + after_answer(text)[-1:] * _is_plain_lead(leads[0], 0)


def _is_plain_lead(lead: str, sentence_number: int) -> bool:
    return (
        concludes(lead)
        or bool(_MENDING.search(lead))
        or (len(lead.split()) <= 2 and not (sentence_number == 0 and "," in lead))
    )


def after_final_answer(text: str) -> list[str]:
    """What follows each "Final answer:", the last first."""
    return _following(_FINAL, text)


def after_answer(text: str) -> list[str]:
    """What follows each "The answer is" or the like, the last first."""
    return _following(_STATED, text)


def last_word(text: str) -> list[str]:
    """The bare answer that a reply closes on, as in "..., so no"."""
    return _LAST_WORD.findall(text[-_REACH:])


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
