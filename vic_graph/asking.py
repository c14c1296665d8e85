"""One question in one line, for scripts and notebooks."""

import asyncio
from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel

from vic_graph.graph import VicGraph, create_vic_graph
from vic_graph.images import ImageSource
from vic_graph.models.reuse import RecentCache
from vic_graph.result import VicResult
from vic_graph.settings import VicSettings
from vic_graph.state import VicInput


def ask(
    question: str,
    *images: ImageSource,
    model: BaseChatModel | str | None = None,
    planner: BaseChatModel | str | None = None,
    **settings: Any,
) -> VicResult:
    """Answer a question about images.

    Args:
        question: What you want to know.
        *images: Paths, URLs, data URLs, bytes, PIL images or content blocks. They are trusted,
            as by `load_image`: give input from strangers to `create_vic_graph`'s graph.
        model: As for `create_vic_graph`.
        planner: As for `create_vic_graph`.
        **settings: Fields of `VicSettings`, such as `strategy="cot"`.
    """
    graph, request = _set_up(question, images, model, planner, settings)
    return VicResult._from_output(graph.invoke(request))


async def aask(
    question: str,
    *images: ImageSource,
    model: BaseChatModel | str | None = None,
    planner: BaseChatModel | str | None = None,
    **settings: Any,
) -> VicResult:
    """`ask`, for async code."""
    graph, request = await asyncio.to_thread(_set_up, question, images, model, planner, settings)
    return VicResult._from_output(await graph.ainvoke(request))


_PLANS = RecentCache()


def _set_up(
    question: str,
    images: Sequence[ImageSource],
    model: BaseChatModel | str | None,
    planner: BaseChatModel | str | None,
    settings: dict[str, Any],
) -> tuple[VicGraph, VicInput]:
    # Plans outlive a call only for a named planner: two objects may differ in ways no key shows.
    named = not isinstance(planner or model, BaseChatModel)
    graph = create_vic_graph(
        model,
        planner=planner,
        settings=VicSettings(**settings),
        cache=_PLANS if named else None,
        trust_inputs=True,
    )
    return graph, {"question": question, "images": list(images)}
