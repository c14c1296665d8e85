"""One question in one line, for scripts and notebooks."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from vic_graph.answers.rater import Rater
from vic_graph.evidence.reading import ReadFunction
from vic_graph.graph import VicGraph, create_vic_graph
from vic_graph.images import ImageSource
from vic_graph.models import ModelLike
from vic_graph.plans.memory_cache import RecentCache
from vic_graph.result import VicResult
from vic_graph.settings import VicSettings
from vic_graph.views.locator import Locator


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
    functions = {"rater": rater, "locator": locator, "reader": reader}
    graph = _graph(model, planner, models, response_format, functions, settings)
    output = graph.invoke(_input(question, images, chain, findings), output_keys=_OUTPUT)
    return VicResult._from_output(output)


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
    functions = {"rater": rater, "locator": locator, "reader": reader}
    graph = await asyncio.to_thread(
        _graph, model, planner, models, response_format, functions, settings
    )
    output = await graph.ainvoke(_input(question, images, chain, findings), output_keys=_OUTPUT)
    return VicResult._from_output(output)


_OUTPUT = ["messages", "answer", "structured_response", "trace", "pictures"]
_PLANS = RecentCache()


def _graph(
    model: ModelLike | None,
    planner: ModelLike | None,
    models: Mapping[str, ModelLike] | None,
    response_format: Any,
    functions: dict[str, Any],
    settings: dict[str, Any],
) -> VicGraph:
    # Plans outlive a call only for a named planner: two objects may differ in ways no key shows.
    possible_planners = [planner or model, *(models or {}).values()]
    named = all(isinstance(each, str | None) for each in possible_planners)
    return create_vic_graph(
        model,
        planner=planner,
        models=models,
        settings=VicSettings(**settings),
        cache=_PLANS if named else None,
        trust_inputs=True,
        response_format=response_format,
        **functions,
    )


def _input(question: str | None, images: Sequence[ImageSource], chain: Any, findings: Any) -> Any:
    given = {"question": question, "images": list(images), "chain": chain, "findings": findings}
    return {key: value for key, value in given.items() if value is not None}
