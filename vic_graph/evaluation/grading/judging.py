"""Puts many replies to a judge, and loses no verdict if the judge fails midway."""

import hashlib
import json
import threading
import warnings
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from vic_graph.evaluation.grading.judge import ask_judge, judge_messages
from vic_graph.evaluation.questions import Question
from vic_graph.models import ModelHandle
from vic_graph.models.redaction import redacted, secrets_of

_CALLS_IN_FLIGHT = 8
_MOST_FAILURES_IN_A_ROW = 16


def judge_all(
    judge: ModelHandle, cases: Mapping[str, tuple[Question, str]], journal: Path
) -> dict[str, str]:
    """Each case's verdict, but for those that failed. Raises if the judge gave none at all.

    `journal` holds the verdicts until all are in, so that a second try asks only for the rest.
    """
    keys = {id_: _key(judge, *case) for id_, case in cases.items()}
    kept = _read(journal)
    verdicts = {id_: kept[key] for id_, key in keys.items() if key in kept}
    failures: list[Exception] = []
    lock, in_a_row = threading.Lock(), 0

    def ask(id_: str) -> None:
        nonlocal in_a_row
        if in_a_row >= _MOST_FAILURES_IN_A_ROW:
            return
        try:
            verdict = ask_judge(judge, *cases[id_])
        except Exception as error:  # Each provider has its own kinds of error.
            with lock:
                failures.append(error)
                in_a_row += 1
            return
        with lock, suppress(OSError):  # The predictions may lie in a read-only folder.
            verdicts[id_], in_a_row = verdict, 0
            with journal.open("a", encoding="utf-8") as file:
                file.write(f"\n{json.dumps([keys[id_], verdict])}")

    pool = ThreadPoolExecutor(_CALLS_IN_FLIGHT)
    try:
        list(pool.map(ask, [id_ for id_ in cases if id_ not in verdicts]))
    finally:
        pool.shutdown(cancel_futures=True)
    if not failures:
        with suppress(OSError):
            journal.unlink()
    elif not verdicts:
        raise failures[0]
    else:
        reason = redacted(f"{type(failures[-1]).__name__}: {failures[-1]}", secrets_of([judge]))
        saved = f" The verdicts are in {journal}: score again to resume." * journal.is_file()
        warnings.warn(
            f"The judge failed after {len(verdicts):,} of {len(cases):,} replies ({reason}). "
            f"The others are graded by the rules alone.{saved}",
            stacklevel=1,
        )
    return verdicts


def _key(judge: ModelHandle, question: Question, reply: str) -> str:
    asked = [message.text for message in judge_messages(question, reply)]
    return hashlib.sha256(json.dumps([judge.fingerprint, asked]).encode()).hexdigest()


def _read(journal: Path) -> dict[str, str]:
    kept = {}
    for line in journal.read_bytes().splitlines() if journal.is_file() else []:
        with suppress(ValueError, TypeError):  # A kill can tear a line.
            key, verdict = json.loads(line)
            kept[key] = verdict
    return kept
