"""Run methods over a benchmark, into a folder from which a stopped run resumes."""

import math
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets import load_questions, sample
from vic_graph.evaluation.questions import Scorer
from vic_graph.evaluation.runs.answering import Answerer
from vic_graph.evaluation.runs.budget import Budget
from vic_graph.evaluation.runs.estimate import estimate
from vic_graph.evaluation.runs.folder import MANIFEST, read_manifest
from vic_graph.evaluation.runs.methods import Methods, choose_methods
from vic_graph.evaluation.runs.models import retrying
from vic_graph.evaluation.runs.progress import say, show_progress
from vic_graph.evaluation.runs.resuming import Start, find_start
from vic_graph.evaluation.runs.setup import Setup
from vic_graph.evaluation.runs.summaries import summarize_run
from vic_graph.evaluation.runs.targets import AgentServer, Router
from vic_graph.evaluation.runs.upgrade import settings_as_begun
from vic_graph.evaluation.runs.workers import group_by_picture, spread_equal_prompts, work_through
from vic_graph.evaluation.runs.writer import RunWriter, check_is_ours, locked
from vic_graph.models import ModelLike, handle_for
from vic_graph.models.redaction import secrets_of
from vic_graph.settings import VicSettings

API_CONCURRENCY = 8
EMBEDDED_CONCURRENCY = 32
"""The embedded model is fastest on a full batch."""
_LARGEST = {"concurrency": 1000, "repeats": 100}


def evaluate(
    benchmark: str,
    data: Any,
    out: str | Path,
    *,
    images: str | Path | None = None,
    encoding: str | None = None,
    methods: Methods = ("direct", "cot", "vic"),
    model: ModelLike | None = None,
    planner: ModelLike | None = None,
    models: Mapping[str, ModelLike] | None = None,
    judge: ModelLike | None = None,
    scorer: Scorer | None = None,
    router: str | Path | Router | None = None,
    settings: VicSettings | None = None,
    response_format: Any = None,
    repeats: int = 1,
    concurrency: int | None = None,
    limit: int | None = None,
    seed: int = 0,
    rpm: float | None = None,
    max_calls: int | None = None,
    max_dollars: float | None = None,
    dry_run: bool = False,
    server: str | None = None,
) -> dict[str, dict[str, Any]]:
    """Do what `vic eval` does, and return each method's metrics.

    Each result goes into the folder `out` as it finishes, and the same call resumes from there.
    The arguments are the command's flags, and these.

    Args:
        data: A path, a list of dicts, a DataFrame or a `datasets.Dataset`. None fetches the
            benchmark from Hugging Face.
        methods: Built-in methods' names, or a dict from names of your own to a built-in's name, a
            `VicSettings`, or a Runnable or function from the graph's input to {"answer": ...}.
        models: The models that methods may choose by alias. The default is `VIC_MODELS`.
        scorer: Grades in place of the rules: `scorer(question, reply)` is a bool, or from 0 to 1.
        settings: What the methods start from.
        response_format: The schema of the object that each row asks for.

    Returns:
        Beside its metrics a method has `errors` (failed) and `pending` (left by a cap), neither of
        which is scored, `warnings` (questions that had any) and `dollars`. With `dry_run`, it has
        only `pending`, and estimates of `calls` and `dollars`.

    Raises:
        VicInputError: An argument or the data cannot be used, or `out` holds a different run.
        VicError: The provider denies access, or keeps failing. Finished results are kept.
    """
    out = Path(out).expanduser()
    settings = VicSettings.model_validate(settings or {})
    if (out / MANIFEST).is_file():
        settings = settings_as_begun(read_manifest(out), settings)
    chosen = choose_methods(methods, settings)
    _check_numbers(concurrency=concurrency, limit=limit, repeats=repeats, max_calls=max_calls)
    _check_numbers(rpm=rpm, max_dollars=max_dollars, whole=False)
    setup = Setup(
        chosen,
        settings,
        model=model,
        planner=planner,
        models=models,
        judge=judge,
        scorer=scorer,
        router=router,
        response_format=response_format,
        server=server,
    )
    if max_dollars is not None:
        setup.check_prices()
    whole = load_questions(
        benchmark,
        Path(data).expanduser() if isinstance(data, str | Path) else data,
        images=None if images is None else Path(images).expanduser(),
        need_images=True,
        encoding=encoding,
        schema=setup.schema,
    )
    questions = sample(whole, limit, seed)

    def find() -> Start:
        now = setup.manifest(benchmark, seed, repeats)
        return find_start(out, now, whole, questions, setup.roles())

    if dry_run:
        check_is_ours(out)
        start = find()
        todo = start.todo(questions, chosen, repeats)
        return estimate(start, todo, setup)

    if isinstance(setup.target, AgentServer):
        setup.target.check()
    budget = Budget(rpm, max_calls, max_dollars)
    concurrency = concurrency or (EMBEDDED_CONCURRENCY if setup.embedded else API_CONCURRENCY)
    with locked(out):
        start = find()
        todo = start.todo(questions, chosen, repeats)
        queue = [question for question in questions if todo[question.id]]
        if setup.embedded:
            queue = group_by_picture(queue)
        elif max_calls is None and max_dollars is None:  # A cap should end a run on whole pairs.
            queue = spread_equal_prompts(queue, concurrency)
        total = len(questions) * len(chosen) * repeats
        done = total - sum(map(len, todo.values()))
        with ExitStack() as stack:
            folder = stack.enter_context(closing(RunWriter(out, start)))
            stack.callback(lambda: folder.record_same_code(setup.changed_code()))
            for note in start.new_notes:
                say(note)
            ask = None
            if setup.target:
                connection = setup.target.connect(folder, budget, setup.graph_methods, repeats)
                ask = stack.enter_context(connection)
            answerer = Answerer(
                todo=todo,
                methods=chosen,
                most_calls={name: setup.most_calls(each) for name, each in chosen.items()},
                ask=ask,
                judge=setup.judge and handle_for(retrying(setup.judge, budget)),
                scorer=scorer,
                folder=folder,
                budget=budget,
                secrets=secrets_of(setup.handles),
                on_row=stack.enter_context(show_progress(benchmark, done, total, concurrency)),
            )
            work_through(queue, answerer.answer, concurrency, stop=budget.closed)
        if budget.failure:
            raise budget.failure
        return summarize_run(benchmark, out, questions, chosen, repeats)


def _check_numbers(*, whole: bool = True, **numbers: float | None) -> None:
    for name, number in numbers.items():
        flag = f"--{name.replace('_', '-')}"
        if number is None:
            continue
        if not (number > 0 and math.isfinite(number)):
            raise VicInputError(f"{flag} must be above 0, not {number}.")
        if whole and number != int(number):
            raise VicInputError(f"{flag} takes a whole number, not {number}.")
        if number > _LARGEST.get(name, math.inf):
            raise VicInputError(f"{flag} can be {_LARGEST[name]} at most.")
