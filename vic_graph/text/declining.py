"""Replies that give no value: the thing is not there, or the model cannot tell."""

import re

NEGATION = re.compile(
    r"(?i)\b(?:no|not|none|nor|neither|never|nothing|nobody|nowhere|without|cannot|false|non"
    r"|nein|nicht|kein\w{0,2}|pas|aucune?|niet|geen|não|нет|не|nessun[ao]?|ningun[ao]?|nie|yok|لا"
    r"|ingen|inte|ikke|tidak|không|není|δεν|אין)\b|ไม่|n['’]t\b|[不没沒無无未없않]|ません|ない|नहीं"
)

_NOT = r"(?: not|n't|not)"
_PICTURE = (
    r"(?:image|picture|photo|photograph|screenshot|scene|page|document|receipt|form|screen|chart"
    r"|graph|diagram|dialog|invoice)"
)
_SHOWN = (
    r"(?:shown|visible|present|depicted|pictured|displayed|printed|given|provided|specified"
    r"|mentioned|stated|listed|found|seen)"
)
_HERE = rf"(?:{_SHOWN}|there|in (?:the|this) {_PICTURE})"
_ABSENT = re.compile(
    r"\bthere(?:'s| is| are| was| were| (?:appears?|seems?) to be)(?: \w+ly)?"
    r"(?: no| none| not|n't)\b(?! doubt)"
    rf"|\bthere (?:does|do){_NOT} (?:appear|seem) to be\b"
    rf"|\bi (?:(?:do|can|could){_NOT}|can't|am unable to) (?:\w+ly )?(?:see|find|spot|locate)\b"
    r"|\bi (?:can )?(?:see|find|found) no\b|\bi(?:'m| am) not seeing\b"
    rf"|\b(?:{_PICTURE}(?: \w+){{0,2}}|^it) (?:(?:shows|contains|has) no|does{_NOT}(?: \w+ly)?"
    r" (?:appear to )?(?:show|contain|include|depict|feature|display|mention|provide|have))\b"
    rf"|(?:^not|(?:\b(?:is|are|was|were)|'s){_NOT}|\b(?:cannot|can't) be)(?: \w+ly)? {_HERE}\b"
    rf"|\b(?:does|do){_NOT} (?:exist|appear(?! to))\b|\b(?:is|are) absent\b"
    rf"|^no (?!\d).{{0,60}}\b(?:{_HERE}|exists?|appears?)\b"
)
_CANNOT_TELL = re.compile(
    r"(?:\b(?:cannot|can not|can't|unable to"
    r"|(?:impossible|not possible|not able|hard|difficult|no way) to)(?: be)?(?: \w+ly)?"
    r" (?:tell|told|say|know|read|make out|help|assist|(?:determine|calculate|provide)d?"
    r"|(?:answer|confirm)(?:ed)?|identif(?:y|ied))"
    r"|(?:\bnot|n't)(?: \w+ly)? (?:legible|readable)|\btoo \w+ to (?:read|tell|see|make out)"
    r"|\b(?:is|are) (?:cut off|cropped) (?:in|at|from) th(?:e|is|ese)"
    r"|\bi (?:do not|don't) know|\b(?:not sure|no idea|no (?:\w+ )?indication of wh(?:o|y|at))"
    r"|\bi(?:'m| am) (?:unsure|uncertain|not certain)"
    r"|(?:\bno|\bnot|n't)(?: \w+){0,3} (?:information|context)(?= (?:to|about|on|in|is)\b|\W*$)"
    r"|(?:\binsufficient|(?:\bnot|n't) (?:have |provide )?enough|\bneed (?:more|additional))"
    r" (?:information|data|context|details)|\binformation(?: \w+)? is insufficient"
    r"|(?:^[\[(]?|\bit is |\bit's )(?:un(?:clear|sure|certain|answerable|readable)|illegible))\b"
)
_REFUSAL = re.compile(
    r"\bi (?:cannot|can not|can't) |\bi(?:'m| am) (?:unable|not able) to "
    r"|^i (?:do not|don't) (?!think)|\b(?:don't|do not) have (?:access|the ability)"
    r"|[.,!] please provide\b|\bnone of the (?:\w+ )?(?:options|choices)"
)
# "Null" with a capital is a surname.
_PLACEHOLDER = re.compile(
    r"(?i)(?:(?-i:null|NULL)|n[/.]a|none|nil|nothing|unknown|[-–—]+"
    rf"|not (?:{_SHOWN}|available|applicable)(?: [io]n th(?:e|is) {_PICTURE})?)\.?"
)
_CLAUSE_END = re.compile(r"[.!?](?:\s|$)|[;\n—]|,? (?:but|however|only|just|instead|so)\b")
_APOLOGY = re.compile(
    r"(?:(?:i'm |i am )?sorry|i apologi[sz]e|no|actually|unfortunately)[,.!] (?:but )?"
)


def says_absent(text: str) -> bool:
    """Whether a reply opens by saying that something is not there. English only."""
    return bool(_ABSENT.search(clause := first_clause(text)[0])) and not cannot_tell(clause)


def cannot_tell(text: str) -> bool:
    """Whether a reply says, anywhere, that the model does not know or cannot make it out."""
    return bool(_CANNOT_TELL.search(_plain(text)))


def declines(text: str) -> bool:
    """Whether the model cannot tell, or refuses the question, as in "I can't see an image"."""
    return cannot_tell(text) or bool(_REFUSAL.search(_plain(text)))


def is_placeholder(text: str) -> bool:
    """Whether the text stands for no value, as "N/A" does."""
    return bool(_PLACEHOLDER.fullmatch(text.strip()))


def first_clause(text: str) -> tuple[str, str]:
    """A reply's first statement, in lower case, and what follows it."""
    text = _plain(text)
    start = apology.end() if (apology := _APOLOGY.match(text)) else 0
    end = _CLAUSE_END.search(text, start)
    return (text[start : end.start()], text[end.end() :].strip()) if end else (text[start:], "")


def _plain(text: str) -> str:
    return text.lower().replace("’", "'").replace("*", "").strip()
