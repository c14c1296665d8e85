"""The ablation in which the planner sees the image. The graph's own plan node stays blind."""

from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.runnables import RunnableConfig, RunnableLambda

from vic_graph.images import prepare_images
from vic_graph.models.wrappers import AnyRunnable

_IMAGES = "images_for_the_planner"


def sighted(planner: AnyRunnable) -> AnyRunnable:
    """A planner whose request gains the images that `showing` puts in the run's config."""
    return RunnableLambda(_with_images) | planner


def showing(images: list[Any], max_side: int) -> RunnableConfig:
    ready = prepare_images(images, max_side=max_side, trust_inputs=False)
    return {"configurable": {_IMAGES: ready}}


def _with_images(messages: list[BaseMessage], config: RunnableConfig) -> list[BaseMessage]:
    *instructions, question = messages
    return [
        *(
            each.model_copy(update={"content": each.text.replace(" that you cannot see", "")})
            for each in instructions
        ),
        HumanMessage([*config["configurable"][_IMAGES], {"type": "text", "text": question.text}]),
    ]
