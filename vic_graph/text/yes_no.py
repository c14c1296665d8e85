"""Reading yes or no. The "no" of "no dog is visible" is not a verdict."""

import re

from vic_graph.text.declining import cannot_tell

HEDGE = r"(?:(?:most )?likely|probably|therefore|thus|clearly|definitely|indeed),? "

_ENDS = r"(?= ?(?:[^\w\s-]|-(?!\w)|$)| (?:because|since|as|it|there|the|they|this|he|she|an?|I)\b)"
_YES = rf"(?:yes|yeah|yep|affirmative)\b|(?:true|^correct(?=,)|是的?){_ENDS}"
_NO = (
    r"no|nope|nah|negative(?=\.?$)|false|(?:absolutely|certainly|definitely|probably) not"
    r"|not (?:really|at all)|否|不是"
)
VERDICT = rf"(?:(?P<yes>{_YES})|(?:{_NO}){_ENDS}(?!\. ?\d))"
_OPENING = re.compile(
    r"(?i)(?:answer: ?|the answer is:? |it is |it's )??"
    rf"\W{{0,6}}(?:{HEDGE}|a (?:clear |definite |firm )?|but |not \S+ but \W?)??{VERDICT}(?!\?)"
)
_BOTH = re.compile(
    r"(?i)\b(?:yes\W{0,3}(?:or|and|/)\W{0,3}no|no\W{0,3}(?:or|/)\W{0,3}yes"
    r"|true\W{0,3}(?:or|/)\W{0,3}false|yes +no(?=\W*$)"
    r"|(?:yes|no) (for|on|in|when)\b[^.\n]{0,120}\b(?:yes|no) \1"
    r"|(?:yes|no),? if\b[^.\n]{0,120}\b(?:yes|no)\b(?! (?!if|other)))\b"
)


def yes_or_no(text: str) -> bool | None:
    """The verdict that a reply opens with. None if it has none, guesses, or cannot tell."""
    found = opening_verdict(text.strip())
    if not found or cannot_tell(text) or {"probably", "likely"} & {*found[0].lower().split()}:
        return None
    return bool(found["yes"])


def opening_verdict(text: str) -> re.Match[str] | None:
    """The words of the verdict, sure or not. Their group `yes` is set for a yes."""
    return _OPENING.match(without_both(text.partition("\n")[0]))


def without_both(text: str) -> str:
    """Without "yes or no" and the like, which give no verdict."""
    return _BOTH.sub("either", text)
