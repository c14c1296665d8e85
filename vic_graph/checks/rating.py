"""Which check an answer gets: that of values, or that of prose."""

import re
import unicodedata
from dataclasses import replace

from vic_graph.answers.draft import Draft
from vic_graph.checks.agreement import check_without_print
from vic_graph.checks.claims import check_claims
from vic_graph.checks.printed import check_against_print, in_printed_words
from vic_graph.evidence.verdicts import PrintVerdict
from vic_graph.looks.by_text import Verdicts, print_verdicts
from vic_graph.prompts.standard import DESCRIBE_QUESTION
from vic_graph.run import Run
from vic_graph.runtime import Calls, InThread
from vic_graph.state import Turn
from vic_graph.text.declining import cannot_tell, declines, first_clause
from vic_graph.text.yes_no import yes_or_no

_MOST_WORDS, _MOST_CHARACTERS = 5, 60
_OPTION = re.compile(r"\(?[A-Ha-h]\)?")


def rated(run: Run[Turn], draft: Draft) -> Calls[Draft]:
    """The draft with its doubts, its sources, and what was found against it."""
    source = run.settings.confidence_source
    if source == "off":
        return draft
    does_not_know = cannot_tell(first_clause(draft.stated)[0])
    if draft.is_agents_reply or (does_not_know and draft.based_on == "nothing"):
        return (yield from check_claims(run, draft))
    if does_not_know:
        return replace(draft, answer=draft.answer.without("unrated").doubted({"unchecked": 0}))
    if not run.pages or (not run.schema and _is_a_choice(draft.stated)):
        has_values = run.schema or _is_short(run, draft) or source == "tokens"
        return (yield from (check_without_print if has_values else check_claims)(run, draft))

    draft = yield InThread(lambda: in_printed_words(run, draft))
    verdicts: Verdicts = yield InThread(lambda: print_verdicts(run, draft))
    if run.schema or (yield InThread(lambda: _is_on_a_page(run, draft, verdicts[None]))):
        return (yield from check_against_print(run, draft, verdicts))
    return (yield from _unprinted_text(run, draft, verdicts[None]))


def _unprinted_text(run: Run[Turn], draft: Draft, verdict: PrintVerdict) -> Calls[Draft]:
    """A figure that is not printed may be invented, or counted. Listing its claims tells which."""
    is_short = _is_short(run, draft)
    if is_short and verdict.rival:  # Its label stands beside another value.
        return (yield from check_against_print(run, draft, {None: verdict}))
    is_due = run.model.should_be_printed(draft.stated, run.state["asked"]) if is_short else None
    if is_due is None:
        checked = yield from check_claims(run, draft)
        if checked.claims is not None or not is_short or verdict.says == "silent":
            return checked
    elif not is_due:
        return (yield from check_without_print(run, draft))
    elif verdict.says == "silent":
        verdict = PrintVerdict("not_printed")
    return (yield from check_against_print(run, draft, {None: verdict}))


def _is_on_a_page(run: Run[Turn], draft: Draft, verdict: PrintVerdict) -> bool:
    """Whether all of the text is printed, here or for something else."""
    if verdict.matches or verdict.near_miss or verdict.says == "two_ways":
        return True
    return verdict.says != "silent" and any(page.find(draft.stated) for page in run.pages)


def _is_a_choice(text: str) -> bool:
    return bool(_OPTION.fullmatch(text)) or (text.isalpha() and yes_or_no(text) is not None)


def _is_short(run: Run[Turn], draft: Draft) -> bool:
    """One value, verdict or option. With no question to ask again, even that is a claim."""
    text = draft.stated
    if declines(text):  # "I can't see a dog" claims something, and "I can't see an image" does not.
        return False
    # Chinese and Japanese have about a word for every two characters, and no spaces.
    words = len(text.split()) + sum(unicodedata.east_asian_width(c) == "W" for c in text) // 2
    has_question = run.state["asked"] != DESCRIBE_QUESTION
    return has_question and words <= _MOST_WORDS and len(text) <= _MOST_CHARACTERS
