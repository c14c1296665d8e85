"""Puts one question to each method in turn, grades the replies and writes the rows."""

import time
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, cast

from langchain_core.runnables import RunnableLambda

from vic_graph.errors import VicError
from vic_graph.evaluation.grading.verdicts import grade
from vic_graph.evaluation.questions import Graded, Question, Scorer, verdict_to_json
from vic_graph.evaluation.runs.budget import Budget, Meter
from vic_graph.evaluation.runs.failures import describe
from vic_graph.evaluation.runs.folder import ResultRow
from vic_graph.evaluation.runs.methods import GraphMethod, Method
from vic_graph.evaluation.runs.own_code import ask_own_code
from vic_graph.evaluation.runs.prices import dollars_of, is_embedded
from vic_graph.evaluation.runs.resuming import FolderRefusedError, Todo
from vic_graph.evaluation.runs.targets import Ask
from vic_graph.evaluation.runs.thumbnails import images_in, named_pages
from vic_graph.evaluation.runs.writer import RunWriter
from vic_graph.images import load_image
from vic_graph.images.pages import Page
from vic_graph.models import ModelHandle
from vic_graph.models.stopping import StopRule, denies_access


@dataclass
class Answerer:
    todo: Todo
    methods: Mapping[str, Method]
    most_calls: Mapping[str, int]
    ask: Ask | None
    """None where all the methods are the user's own."""
    judge: ModelHandle | None
    scorer: Scorer | None
    folder: RunWriter
    budget: Budget
    secrets: Sequence[str] = field(repr=False)
    on_row: Callable[[bool], None]
    _stop_rule: StopRule = field(default_factory=StopRule)

    def answer(self, question: Question) -> None:
        todo = self.todo[question.id]
        calls = sum(self.most_calls[name] + bool(self.judge) for name, _ in todo)
        with self.budget.reserve(calls):
            input = None
            pages: list[tuple[str, Page]] = []
            for (method, repeat), earlier in todo.items():
                row = earlier.copy() if earlier else ResultRow(id=question.id, method=method)
                row.pop("error", None)
                if repeat:
                    row["repeat"] = repeat
                try:
                    if "response" not in row:
                        if input is None:
                            input, pages = self._input(question)
                        self._ask(row, input)
                        self._keep_later_pages(row, pages)
                    graded = self._grade(row, question)
                except FolderRefusedError:
                    raise
                except Exception as error:
                    self._fail(row, question, error, is_first_try=earlier is None)
                else:
                    self._stop_rule.note_success()
                    self._write(cast(ResultRow, row | verdict_to_json(graded)))

    def _input(self, question: Question) -> tuple[dict[str, Any], list[tuple[str, Page]]]:
        images = [load_image(picture.read()) for picture in question.pictures]
        pages = named_pages(question, images)
        for name, page in pages:
            if not page.index:
                self.folder.keep_thumbnail(name, page)
        parts = {"question": question.prompt, "images": images, "chain": list(question.chain)}
        return {key: value for key, value in parts.items() if value}, pages

    def _keep_later_pages(self, row: ResultRow, pages: Sequence[tuple[str, Page]]) -> None:
        """Only those that the trace names, as a document may have hundreds."""
        if any(page.index for _, page in pages):
            used = set(images_in(row.get("trace", {})))
            for number, (name, page) in enumerate(pages, 1):
                if number in used or not page.index:
                    self.folder.keep_thumbnail(name, page)
                    row.setdefault("thumbnails", {})[str(number)] = name

    def _ask(self, row: ResultRow, input: dict[str, Any]) -> None:
        method, started = self.methods[row["method"]], time.perf_counter()
        if isinstance(method, GraphMethod):
            assert self.ask is not None
            output = self.ask(input, method, row.get("repeat", 0))
        else:
            output = ask_own_code(method, deepcopy(input), Meter(self.budget))
        row["response"], seconds = output["answer"], time.perf_counter() - started
        if trace := output["trace"]:
            row["trace"] = trace
            if (dollars := dollars_of(trace["calls"])) is not None:
                row["dollars"] = dollars
            if any(is_embedded(call["model"]) for call in trace["calls"]):
                # The clock would count its wait behind the other questions.
                seconds = sum(call["seconds"] for call in trace["calls"])
        row["seconds"] = round(seconds, 3)

    def _grade(self, row: ResultRow, question: Question) -> Graded:
        if self.judge is None and self.scorer is None:
            return grade(question, row["response"])
        # The reply is paid for: keep it, whatever happens while it is graded.
        self.folder.append({**row, "error": "The run stopped before the reply was judged."})
        grading = RunnableLambda[str, Graded](
            lambda reply: grade(question, reply, self.judge, self.scorer)
        )
        return grading.invoke(row["response"], {"callbacks": [Meter(self.budget)]})

    def _fail(
        self, row: ResultRow, question: Question, error: Exception, *, is_first_try: bool
    ) -> None:
        """Write an error row. It keeps the reply where only the grading failed."""
        reason = describe(error, self.secrets)
        culprit = "model" if "response" not in row else "scorer" if self.scorer else "judge"
        why = self._stop_rule.note_failure(
            error, question.pictures[:1], is_first_try=is_first_try, culprit=culprit
        )
        if why:
            self.budget.closed.set()
        if "response" in row:
            self._write({**row, "error": f"The {culprit} failed. {reason}"})
        elif not denies_access(error):
            self._write({**row, "error": reason})
        if why:
            raise VicError(f"{why} {reason}") from None

    def _write(self, row: ResultRow) -> None:
        self.folder.append(row)
        self.on_row("error" in row)
