"""The things that a very small model names, and asking it whether one is there.

These rules read English only, as that model does.
"""

import re

from vic_graph.answers.reading import read_text
from vic_graph.capable.model import Seen
from vic_graph.models import Reply
from vic_graph.text.declining import NEGATION
from vic_graph.text.yes_no import yes_or_no

_MOST_SENTENCES = 12
_ARTICLES = ("a", "an", "the", "some", "any")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_IS_THERE = re.compile(r"(?:is|are) there (.+?)(?: in (?:the|this) (?:image|picture))?\?", re.I)
_DEFINITE = r"\b(?:the|this|that|these|those|whose|my|your|his|her|its|our|their) "
_ASKS_IF_THERE = re.compile(
    r"\W*(?:(?:is|are) there|(?:can|do) you see|(?:is|are) .*\b(?:visible|present|shown))\b", re.I
)
_PRONOUN = re.compile(r"\b(?:its?|they|them|their|he|him|his|she|her|that|those|one)\b", re.I)
_IN_EVERY_IMAGE = re.compile(
    r"(?:\w+ )?(?:image|picture|photo|photograph|screenshot|scene|background|foreground|weather"
    r"|colou?r|subject|object|thing|answer|option|question|camera|text|document|page|statement"
    r"|number of .*)s?",
    re.IGNORECASE,
)


def is_it_shown(thing: str) -> str:
    """The thing comes with its article: "the total", "an oven", or none for "gloves"."""
    article = thing.partition(" ")[0]
    if article == "the":
        return f"Does the picture show {thing}?\nAnswer yes or no."
    verb = "Are" if article not in ("a", "an") and thing.endswith("s") else "Is"
    return f"{verb} there {thing} in the image? Answer yes or no."


def seen_in(reply: Reply) -> Seen:
    """From the reply to `is_it_shown`, rated by its first word."""
    doubts = read_text(reply, (0, len(reply.text.partition(" ")[0].rstrip(",")))).doubts
    return Seen(None if reply.failure else yes_or_no(reply.text), reply.text, doubts)


def without_instructions(question: str) -> str:
    """Up to the first question mark, or else the first sentence.

    Shown "Answer in one word" too, it answers the question and names nothing.
    """
    asked, mark, _ = question.partition("?")
    return asked + mark if mark else _SENTENCE_END.split(question)[0]


def premise_in(reply: str, question: str, conversation: str) -> str | None:
    """It names a thing for any question, by asking "Is there a dog?".

    That is a premise only where the question speaks of it as known: "the dog", or else "it".
    """
    if _ASKS_IF_THERE.match(question) or not (asked := _IS_THERE.match(reply)):
        return None
    if _mentions(question, asked[1]):
        is_known = _mentions(question, asked[1], rf"{_DEFINITE}(?:[\w'’-]+ )?\W?")
    else:
        is_known = bool(_PRONOUN.search(question)) and _mentions(conversation, asked[1])
    return asked[1] if is_known else None


def sentences_in(text: str) -> list[str]:
    """Those that may name a thing as being there."""
    sentences = filter(str.strip, _SENTENCE_END.split(text))
    return [sentence for sentence in sentences if not NEGATION.search(sentence)][:_MOST_SENTENCES]


def named(reply: str, sentence: str) -> list[str]:
    """The things that a reply lists, as far as the sentence really names them."""
    listed = (thing.strip(" .").lower() for thing in reply.partition("\n")[0].split(","))
    return [thing for thing in listed if _mentions(sentence, thing)]


def _mentions(text: str, thing: str, before: str = r"\b") -> bool:
    article, _, rest = thing.partition(" ")
    noun = rest if article.lower() in _ARTICLES else thing
    mention = rf"{before}{re.escape(noun.removesuffix('s'))}(?:e?s)?\b"
    return bool(noun and not _IN_EVERY_IMAGE.fullmatch(noun) and re.search(mention, text, re.I))
