"""Puts one question to each method in turn, grades the replies and writes the rows."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableLambda

from vic_graph.errors import VicError
from vic_graph.evaluation.grading.scoring import grade
from vic_graph.evaluation.questions import Graded, Question
from vic_graph.evaluation.runs.budget import Budget, RunStoppedError
from vic_graph.evaluation.runs.failures import denies_access, describe
from vic_graph.evaluation.runs.folder import ResultRow
from vic_graph.evaluation.runs.methods import most_calls
from vic_graph.evaluation.runs.setup import FolderRefusedError
from vic_graph.evaluation.runs.targets import Ask
from vic_graph.evaluation.runs.writer import RunWriter
from vic_graph.images import ImageBlock, load_image
from vic_graph.settings import VicSettings

MAX_FAILURES_IN_A_ROW = 50

Todo = Mapping[str, Mapping[str, ResultRow | None]]
"""Question id -> method -> the error row of an earlier try, if there was one."""


@dataclass
class Examiner:
    todo: Todo
    methods: Mapping[str, VicSettings]
    ask: Ask
    judge: BaseChatModel | None
    folder: RunWriter
    budget: Budget
    secrets: Sequence[str] = field(repr=False)
    on_row: Callable[[bool], None]
    _failures_in_a_row: int = 0

    def examine(self, question: Question) -> None:
        todo = self.todo[question.id]
        calls = sum(most_calls(self.methods[name]) + bool(self.judge) for name in todo)
        with self.budget.reserve(calls):
            image = None
            for method, earlier in todo.items():
                row = earlier.copy() if earlier else ResultRow(id=question.id, method=method)
                row.pop("error", None)
                try:
                    if "response" not in row:
                        image = image or self._image(question)
                        self._answer(row, question, image)
                    graded = self._grade(row, question)
                except (FolderRefusedError, RunStoppedError):
                    raise
                except Exception as error:
                    self._fail(row, error, is_first_try=earlier is None)
                else:
                    self._failures_in_a_row = 0
                    self._write({**row, "extracted": graded.extracted, "correct": graded.correct})

    def _image(self, question: Question) -> ImageBlock:
        assert question.picture is not None
        image = load_image(question.picture.read())
        self.folder.keep_thumbnail(question, image)
        return image

    def _answer(self, row: ResultRow, question: Question, image: ImageBlock) -> None:
        started = time.perf_counter()
        input = {"question": question.prompt, "images": [image]}
        output = self.ask(input, self.methods[row["method"]])
        row["response"], row["trace"] = output["answer"], output["trace"]
        row["seconds"] = round(time.perf_counter() - started, 3)

    def _grade(self, row: ResultRow, question: Question) -> Graded:
        if self.judge is None:
            return grade(question, row["response"])
        # The reply is paid for: keep it, whatever happens while the judge reads.
        self.folder.append({**row, "error": "The run stopped before the reply was judged."})
        judging = RunnableLambda[str, Graded](lambda text: grade(question, text, self.judge))
        return self.budget.retrying(judging).invoke(row["response"])

    def _fail(self, row: ResultRow, error: Exception, *, is_first_try: bool) -> None:
        """Write an error row. It keeps the reply where only the judge failed."""
        reason = describe(error, self.secrets)
        culprit = "judge" if "response" in row else "model"
        denied = denies_access(error)
        if denied:
            self.budget.closed.set()
        if "response" in row:
            self._write({**row, "error": f"The judge failed. {reason}"})
        elif not denied:
            self._write({**row, "error": reason})
        if denied:
            raise VicError(f"Stopped: check the {culprit}'s name and key. {reason}") from None
        # Questions that failed before don't count, or they could block the rest for ever.
        self._failures_in_a_row += is_first_try
        if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            raise VicError(
                f"Stopped after {MAX_FAILURES_IN_A_ROW} failures in a row. The last: {reason}"
            ) from None

    def _write(self, row: ResultRow) -> None:
        self.folder.append(row)
        self.on_row("error" in row)
