"""Run methods over a benchmark, into a folder from which a stopped run goes on."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets import load_questions, sample
from vic_graph.evaluation.grading.scoring import summarize
from vic_graph.evaluation.questions import Graded, Question
from vic_graph.evaluation.runs.budget import Budget
from vic_graph.evaluation.runs.examiner import Examiner, Todo
from vic_graph.evaluation.runs.folder import ResultRow, read_rows
from vic_graph.evaluation.runs.methods import choose_methods
from vic_graph.evaluation.runs.progress import show_progress
from vic_graph.evaluation.runs.setup import Setup, fingerprint, sampling
from vic_graph.evaluation.runs.targets import AgentServer, LocalGraph
from vic_graph.evaluation.runs.workers import spread_equal_prompts, work_through
from vic_graph.evaluation.runs.writer import open_run
from vic_graph.models import model_name, resolve_model
from vic_graph.redaction import secrets_of
from vic_graph.settings import VicSettings

MAX_CONCURRENCY = 1000


def evaluate(
    benchmark: str,
    data: str | Path,
    out: str | Path,
    *,
    images: str | Path | None = None,
    methods: str | Sequence[str] = ("direct", "cot", "vic"),
    model: str | BaseChatModel | None = None,
    planner: str | BaseChatModel | None = None,
    judge: str | BaseChatModel | None = None,
    router: str | Path | Callable[[str], Any] | None = None,
    settings: VicSettings | None = None,
    concurrency: int | None = None,
    limit: int | None = None,
    seed: int = 0,
    rpm: float | None = None,
    max_calls: int | None = None,
    server: str | None = None,
) -> dict[str, dict[str, Any]]:
    """Do what `vic eval` does, and return each method's metrics.

    Each result goes into the folder `out` as it finishes, and the same call goes on from there.
    Beside its metrics a method has `errors`, the questions that failed, and `pending`, those that
    `max_calls` left unasked. Neither kind is scored.

    Raises:
        VicInputError: An argument or the data cannot be used, or `out` holds a different run.
        VicError: The provider denies access, or keeps failing. Finished results are kept.
    """
    settings, out = settings or VicSettings(), Path(out).expanduser()
    chosen = choose_methods(methods, settings)
    _check_numbers(concurrency=concurrency, limit=limit, rpm=rpm, max_calls=max_calls)
    if server is not None:
        _refuse_beside_server(model=model, planner=planner, router=router)
    if router is not None and "auto" not in chosen:
        raise VicInputError("--router serves the auto method. Add auto to --methods.")

    image_folder = None if images is None else Path(images).expanduser()
    questions = load_questions(
        benchmark, Path(data).expanduser(), images=image_folder, need_images=True
    )
    data_fingerprint = fingerprint(questions)
    if limit is not None:
        questions = sample(questions, limit, seed)

    target = LocalGraph(model, planner, router) if server is None else AgentServer(server)
    judge = None if judge is None else resolve_model(judge)
    setup = Setup(
        benchmark=benchmark,
        data=data_fingerprint,
        seed=seed,
        server=server is not None,
        model=_name(target.model),
        planner=_name(target.planner),
        judge=_name(judge),
        router=target.router_name if "auto" in chosen else None,
        sampling=sampling(model=target.model, planner=target.planner, judge=judge),
        settings={k: v for k, v in target.context(settings).items() if k != "strategy"},
    )
    budget = Budget(rpm, max_calls)
    concurrency = concurrency or target.concurrency

    with open_run(out, setup, questions, list(chosen)) as folder:
        todo = _todo(out, questions, chosen)
        queue = [question for question in questions if todo[question.id]]
        if max_calls is None:  # A run that ends at a cap should end on whole pairs.
            queue = spread_equal_prompts(queue, concurrency)
        total = len(questions) * len(chosen)
        done = total - sum(map(len, todo.values()))
        with target.connect(folder, budget) as ask, show_progress(benchmark, done, total) as on_row:
            examiner = Examiner(
                todo=todo,
                methods=chosen,
                ask=ask,
                judge=None if judge is None else budget.meter(judge),
                folder=folder,
                budget=budget,
                secrets=secrets_of([target.model, target.planner, judge]),
                on_row=on_row,
            )
            work_through(queue, examiner.examine, concurrency, stop=budget.closed)
        return _summaries(benchmark, out, questions, chosen)


def _check_numbers(**numbers: float | None) -> None:
    for name, number in numbers.items():
        if number is not None and not number > 0:
            raise VicInputError(f"--{name.replace('_', '-')} must be above 0, not {number}.")
    if (numbers["concurrency"] or 0) > MAX_CONCURRENCY:
        raise VicInputError(f"--concurrency can be {MAX_CONCURRENCY} at most.")


def _refuse_beside_server(**flags: object) -> None:
    if given := [f"--{name}" for name, value in flags.items() if value is not None]:
        raise VicInputError(
            f"With --server, the server owns the models and the router. Drop {' and '.join(given)}."
        )


def _name(model: BaseChatModel | None) -> str | None:
    return None if model is None else model_name(model)


def _todo(folder: Path, questions: Sequence[Question], methods: Collection[str]) -> Todo:
    todo: dict[str, dict[str, ResultRow | None]] = {q.id: dict.fromkeys(methods) for q in questions}
    for row in read_rows(folder):
        if row["method"] in todo.get(row["id"], ()):
            if "error" in row:
                todo[row["id"]][row["method"]] = row
            else:
                del todo[row["id"]][row["method"]]
    return todo


def _summaries(
    benchmark: str, folder: Path, questions: Sequence[Question], methods: Collection[str]
) -> dict[str, dict[str, Any]]:
    by_id = {question.id: question for question in questions}
    graded: dict[str, dict[str, Graded]] = {method: {} for method in methods}
    errors: Counter[str] = Counter()
    for row in read_rows(folder):
        id, method = row["id"], row["method"]
        if id not in by_id or method not in graded:
            continue
        if "error" in row:
            errors[method] += 1
        else:
            graded[method][id] = Graded(by_id[id], row["extracted"], row["correct"])
    return {
        method: {
            **summarize(benchmark, [grades[id] for id in by_id if id in grades]),
            "errors": errors[method],
            "pending": len(by_id) - len(grades) - errors[method],
        }
        for method, grades in graded.items()
    }
