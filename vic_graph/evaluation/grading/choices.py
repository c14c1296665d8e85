"""Reads which option a reply takes: by its letter, else by its text."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS

from vic_graph.evaluation.grading.option_text import equal_to, named_in, negated, unquoted
from vic_graph.evaluation.grading.passages import concludes, instructs, sentences
from vic_graph.evaluation.grading.yes_no import read_yes_no
from vic_graph.text.declining import declines
from vic_graph.text.yes_no import HEDGE

# "A" and "I" are words too, so they need more than a space after them to be a label.
_OPENING = re.compile(
    rf"""(?x)["']?(?i-x:{HEDGE})?
    (?i:(?:the\ )?(?:option|choice|letter)(?:\ letter)?:?\ |选项)?["']?
    (?: [(\[<]([A-Za-z])[)\]>]
      | ([A-Za-z])(?=[)"':;]\B|\)|\.(?!\w\.)|$)
      | ([A-Z])(?=,|\ [-(]|\ is\b(?!\ (?:possible|plausible|tempting))
                 |\ (?:because|since|as|or|and)\b|\ ?[—\u4e00-\u9fff])
      | ([B-HJ])(?=\ [^=+<>])(?!\ [A-Z]\b) )"""
)
_LABEL = re.compile(
    r"""(?x) (?<![\w)])[(\[]([A-Za-z])[)\]]
    | (?i:\b(?:option|choice)\ |选项)["']?([A-Z]|[b-h])\b
    | (?:(?<=\bis\ )(?<!so\ is\ )|(?<=\bbe\ )|(?<=[Ii]t's\ )|(?<=but\ )|(?<=leaves\ )|(?<=leaving\ )
      |(?<=:\ )|(?<=\b[Ss]o\ )|(?<=[eos],\ )|^)
      ([A-Z])(?=[.)](?!\w)|$|,\ (?:I|as|because|since|not)\b|:\ (?i:correct|right))
    | (?<!and\ )\b([A-Z])(?=\ is\ (?:the\ )?(?:correct|best|better|right\b(?!\ [a-z]{2})|answer))
    | \b([A-Z])(?=\?\ Yes\b)"""
)
_LINE_LABEL = re.compile(r"(?m)^(?:- )?(?:Option )?\(?([A-Za-z])[.):]")
_SECOND_LABEL = re.compile(
    r"[)\]]?(?:,? (?:or|and) (?:maybe |perhaps |possibly )?|/"
    r"|, (?:maybe |perhaps |possibly )?)"
    r"(?:\([A-Za-z]\)|[A-Z](?:[.,]|$| (?:are|both|and|or) ))"
)
_ANYWAY = re.compile(r"(?i)\b(?:but|however|closest)\b.*")
_PRAISED = re.compile(r"(?i)[^(\n]{0,60}?(?:\bis|:) (?:the )?(?:correct|right|best|answer)\b")
_REJECTED = re.compile(
    r"(?i)\)?(?: [\w°%]+){0,2} is"
    r"(?:(?: not|n't) (?:correct|right|it|the answer)| incorrect| wrong| (?:ruled )?out)\b"
    r"|\)?:? (?:no|wrong|incorrect)(?=[,.;]|$)"
)


def opening_choice(passage: str, options: Sequence[str]) -> str | None:
    """The option in what follows "The answer is"."""
    if (found := _OPENING.match(passage)) and _letter(found, options):
        return _opening_letter(passage, options)
    first = next(iter(sentences(passage)), "")
    return _lettered(equal_to(passage, options)) or _in_sentence(first, options)


def read_choice(text: str, options: Sequence[str], bold: Sequence[str] = ()) -> str | None:
    if len(text) > len("(a).") and (whole := equal_to(text, options)) is not None:
        return LETTERS[whole]
    stated = [sentence for sentence in sentences(text) if not instructs(sentence)]
    conclusions = [sentence for sentence in stated if concludes(sentence)][-1:]
    if letter := _only_label(conclusions, options):
        return letter
    if len(bold) == 1 and bold[0] and not _OPENING.match(text):
        before, _, after = text.partition(bold[0])
        stressed = _opening_letter(bold[0], options) or _lettered(equal_to(bold[0], options))
        if stressed and not negated(before) and not _REJECTED.match(after):
            return stressed
    labels = _LINE_LABEL.findall(text)
    leads = bool(_LINE_LABEL.match(text)) and labels[0] != min(labels)
    goes_through_options = len(set(labels)) > 1 and not leads
    if goes_through_options and re.search(r"\n\(?[A-Z]\)?\.?$", text):
        return _opening_letter(text.rpartition("\n")[2], options)
    if goes_through_options:
        return _only_label(text.split("\n"), options, praised=True) or _first(conclusions, options)
    for line in (text.partition("\n")[0], text.rpartition("\n")[2]):
        found = _OPENING.match(line)
        if found and _letter(found, options) and not _is_rejected(found, options):
            return opening_choice(line, options)
    if declines(text):
        anyway = _only_label(_ANYWAY.findall(text), options)
        return anyway or _first(conclusions + stated[:1], options)
    return (
        _only_label(stated, options)
        or _only_label(stated, options, praised=True)
        or _lettered(equal_to(text, options))
        or _by_verdict(text, options)
        or _first([*conclusions, *stated[:1], *stated[-1:], " ".join(stated)], options)
    )


def without_echo(text: str, options: Sequence[str]) -> str:
    """Drop a copy of the list of options."""
    labelled = zip(LETTERS, options, strict=False)
    echo = r"[\s,;.-]{0,4}(?:or )?".join(
        rf"\(?{letter}[.):] ?{re.escape(option)}" for letter, option in labelled
    )
    return re.sub(echo, "", text, flags=re.IGNORECASE).strip()


def _opening_letter(passage: str, options: Sequence[str]) -> str | None:
    """Not where another letter follows it."""
    if not (found := _OPENING.match(passage)) or not (letter := _letter(found, options)):
        return None
    has_rival = _SECOND_LABEL.match(passage, found.end(found.lastindex or 0))
    return None if has_rival else letter


def _is_rejected(label: re.Match[str], options: Sequence[str]) -> bool:
    """The reply "(B) no" turns B down, unless "no" is B's text."""
    found = _REJECTED.match(label.string, label.end())
    return bool(found and equal_to(found[0].strip("): "), options) is None)


def _first(candidates: Sequence[str], options: Sequence[str]) -> str | None:
    return next(filter(None, (_in_sentence(sentence, options) for sentence in candidates)), None)


def _in_sentence(sentence: str, options: Sequence[str]) -> str | None:
    if declines(sentence):  # It takes no option, unless one is "cannot be determined".
        return _lettered(named_in(sentence, options))
    return (
        _only_label([sentence], options)
        or _by_verdict(sentence, options)
        or _lettered(named_in(sentence, options))
    )


def _only_label(
    passages: Sequence[str], options: Sequence[str], *, praised: bool = False
) -> str | None:
    """The one letter that the passages name and do not turn down."""
    letters = {
        letter
        for text in passages
        for found in _LABEL.finditer(text)
        if (letter := _letter(found, options))
        and not negated(text[max(0, found.start() - 60) : found.start()])
        and not _is_rejected(found, options)
        and (not praised or _PRAISED.match(text, found.end()))
    }
    return letters.pop() if len(letters) == 1 else None


def _by_verdict(text: str, options: Sequence[str]) -> str | None:
    spellings = [unquoted(option).casefold() for option in options]
    for yes, no in (("yes", "no"), ("true", "false"), ("correct", "incorrect")):
        if yes in spellings and no in spellings and (verdict := read_yes_no(text)):
            return LETTERS[spellings.index(yes if verdict == "yes" else no)]
    return None


def _letter(found: re.Match[str], options: Sequence[str]) -> str | None:
    letter = found[found.lastindex or 0].upper()
    return letter if letter in LETTERS[: len(options)] else None


def _lettered(at: int | None) -> str | None:
    return None if at is None else LETTERS[at]
