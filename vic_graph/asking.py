"""One question, or one answer to check, in one line: for scripts and notebooks."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from typing import Any

from pydantic import BaseModel

from vic_graph.answers.rater import Rater
from vic_graph.errors import VicInputError
from vic_graph.evidence.reading import ReadFunction
from vic_graph.graph import VicGraph, create_vic_graph
from vic_graph.images import ImageSource
from vic_graph.models import ModelLike
from vic_graph.result import VicResult
from vic_graph.runtime.cache import RecentCache
from vic_graph.settings import VicSettings
from vic_graph.views.pointing import Locator

_OUTPUT = ["messages", "answer", "structured_response", "trace", "pictures"]
_PLANS = RecentCache()


def ask(
    question: str | None,
    *images: ImageSource,
    model: ModelLike | None = None,
    planner: ModelLike | None = None,
    models: Mapping[str, ModelLike] | None = None,
    response_format: Any = None,
    rater: Rater | None = None,
    locator: Locator | None = None,
    reader: ReadFunction | None = None,
    chain: Sequence[str] | None = None,
    findings: Sequence[str] | None = None,
    **settings: Any,
) -> VicResult:
    """Answer a question about images.

    Args:
        question: What you want to know. With a `response_format` it may be None.
        *images: Paths, URLs, data URLs, bytes, PIL images or content blocks. They are trusted,
            as by `load_image`: give input from strangers to `create_vic_graph`'s graph.
        model: As for `create_vic_graph`, or an alias from `models`.
        planner: As for `create_vic_graph`.
        models: As for `create_vic_graph`.
        response_format: As for `create_vic_graph`. The object is `structured_response`.
        rater: As for `create_vic_graph`.
        locator: As for `create_vic_graph`.
        reader: As for `create_vic_graph`.
        chain: Your own plan: the steps to look at, then how to word the answer.
        findings: What was seen at each of those steps, so that only the answer is asked.
        **settings: Fields of `VicSettings`, such as `strategy="adaptive"`.
    """
    graph = _graph(model, planner, models, response_format, rater, locator, reader, **settings)
    asked = _input(question=question, images=list(images), chain=chain, findings=findings)
    return VicResult._from_output(graph.invoke(asked, output_keys=_OUTPUT))


async def aask(
    question: str | None,
    *images: ImageSource,
    model: ModelLike | None = None,
    planner: ModelLike | None = None,
    models: Mapping[str, ModelLike] | None = None,
    response_format: Any = None,
    rater: Rater | None = None,
    locator: Locator | None = None,
    reader: ReadFunction | None = None,
    chain: Sequence[str] | None = None,
    findings: Sequence[str] | None = None,
    **settings: Any,
) -> VicResult:
    """`ask`, for async code."""
    graph = await asyncio.to_thread(
        _graph, model, planner, models, response_format, rater, locator, reader, **settings
    )
    asked = _input(question=question, images=list(images), chain=chain, findings=findings)
    return VicResult._from_output(await graph.ainvoke(asked, output_keys=_OUTPUT))


def check(
    answer: object, *images: ImageSource, question: str | None = None, **keywords: Any
) -> VicResult:
    """Check an answer that you already have. It is rated, and never rewritten.

    Args:
        answer: Text in any language, or an object. A dict needs a `response_format`.
        *images: As for `ask`.
        question: What it answers. A short answer, such as "47.85", means little without it.
        **keywords: Those of `ask`, such as `model` or `evidence=True`.
    """
    graph = _checking_graph(answer, **keywords)
    given = _input(question=question, images=list(images), given_answer=answer)
    return VicResult._from_output(graph.invoke(given, output_keys=_OUTPUT))


async def acheck(
    answer: object, *images: ImageSource, question: str | None = None, **keywords: Any
) -> VicResult:
    """`check`, for async code."""
    graph = await asyncio.to_thread(_checking_graph, answer, **keywords)
    given = _input(question=question, images=list(images), given_answer=answer)
    return VicResult._from_output(await graph.ainvoke(given, output_keys=_OUTPUT))


def _checking_graph(answer: object, response_format: Any = None, **keywords: Any) -> VicGraph:
    if answer is None or answer == "":
        raise VicInputError("There is no answer to check. Give a text or an object.")
    if response_format is None and (isinstance(answer, BaseModel) or is_dataclass(answer)):
        response_format = type(answer)
    return _graph(response_format=response_format, **keywords)


def _graph(
    model: ModelLike | None = None,
    planner: ModelLike | None = None,
    models: Mapping[str, ModelLike] | None = None,
    response_format: Any = None,
    rater: Rater | None = None,
    locator: Locator | None = None,
    reader: ReadFunction | None = None,
    **settings: Any,
) -> VicGraph:
    # Plans outlive a call only for a named planner: two objects may differ in ways no key shows.
    possible_planners = [planner or model, *(models or {}).values()]
    named = all(isinstance(each, str | None) for each in possible_planners)
    return create_vic_graph(
        model,
        planner=planner,
        models=models,
        response_format=response_format,
        settings=VicSettings(**settings),
        rater=rater,
        locator=locator,
        reader=reader,
        cache=_PLANS if named else None,
        trust_inputs=True,
    )


def _input(**given: Any) -> Any:
    return {key: value for key, value in given.items() if value is not None}
