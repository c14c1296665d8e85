"""Currencies, so that "17.66" answers "€17.66" and "$17.66" does not."""

import json
import re
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from vic_graph.evaluation.questions import Question
from vic_graph.text.currencies import CURRENCY
from vic_graph.text.found import cldr_table, plain
from vic_graph.text.numbers import FIGURES, read_amount

_NAMES = {"dollar": "$", "euro": "€", "yen": "¥", "rupee": "rs"}
_MONEY = re.compile(
    rf"(?:(?P<before>{CURRENCY})\.? ?[-(]?)?(?P<figures>{FIGURES})"
    rf"(?:(?: \w+illion)? ?(?:(?P<after>{CURRENCY})(?! ?\d)|(?P<name>{'|'.join(_NAMES)})s?\b))?"
)


class _Money(NamedTuple):
    amount: Decimal | None
    written: str
    """Its currency's code or sign."""
    codes: frozenset[str]
    """The currencies that it may be in."""


def money_facts(gold: str, path: str = "") -> dict[str, str]:
    """For `Question.facts`: a gold answer, or a field's, as written, if it names a currency."""
    return {_fact(path): gold} if _money_in(gold) else {}


def golds_as_written(question: Question) -> tuple[str, ...]:
    """`Question.answers`, with their currencies."""
    facts = question.facts
    if question.expected.kind != "object":
        return (facts[_fact("")],) if _fact("") in facts else question.answers
    gold = {
        path: facts.get(_fact(path), each) for path, each in json.loads(question.answer).items()
    }
    return (json.dumps(gold, ensure_ascii=False),)


def other_currency(question: Question, reply: str, path: str = "") -> str | None:
    """The currency in which the reply gives a gold amount, if that cannot be the gold one."""
    if not (golds := _money_in(question.facts.get(_fact(path), ""))):
        return None
    said = _money_in(reply)
    for amount in dict.fromkeys(gold.amount for gold in golds):
        wanted = {code for gold in golds if gold.amount == amount for code in gold.codes}
        own = [money for money in said if money.amount == amount]
        if own and not any(money.codes & wanted for money in own):
            return own[0].written
    return None


def _fact(path: str) -> str:
    return f"money in {path}" if path else "money"


def _money_in(text: str) -> list[_Money]:
    found = []
    for each in _MONEY.finditer(plain(text)):
        signs = filter(None, (each["before"], each["after"], _NAMES.get(each["name"])))
        # In "$5 CAD", the code says which dollar.
        if known := [sign for sign in signs if _codes(sign)]:
            sign = min(known, key=lambda sign: len(_codes(sign)))
            found.append(_Money(read_amount(each["figures"]), sign.upper(), _codes(sign)))
    return found


@cache
def _codes(sign: str) -> frozenset[str]:
    table = cldr_table("currencies")
    return frozenset(code for code in table if sign in map(plain, (code, *table[code])))
