"""Each request as rendered. After a change that you meant, run with UPDATE_SNAPSHOTS=1."""

import os
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from vic_graph import VicSettings, create_vic_graph, prompts
from vic_graph.small import prompts as small_prompts
from vic_graph.testing import FakeVisionModel

SNAPSHOTS = Path(__file__).parent / "snapshots"
RUNS = [
    {"strategy": "auto"},
    {"extraction": "multi"},
    {"extraction": "parallel"},
    {"strategy": "direct"},
    {"strategy": "mutual"},
]


def rendered(call):
    return "\n".join(
        f"[{message.type}] " + "".join(b.get("text", "<image>\n") for b in message.content_blocks)
        for message in call
    )


def requests(image, model, planner=None, **settings):
    """Each node's distinct requests, over all the branches."""
    graph = create_vic_graph(model, planner=planner)
    for run in RUNS:
        inputs = {"question": "Is the left bar taller?\nAnswer yes or no.", "images": [image]}
        graph.invoke(inputs, context=run | settings)
    return sorted({f"=== {call.node} ===\n{rendered(call)}\n" for call in model.calls})


@pytest.mark.parametrize(("style", "name"), [("standard", "large-70B"), ("small", "tiny-500M")])
def test_requests_match_their_snapshots(image, style, name):
    text = "\n".join(requests(image, FakeVisionModel(model_name=name)))
    if os.environ.get("UPDATE_SNAPSHOTS"):
        (SNAPSHOTS / f"{style}.txt").write_text(text)
    assert text == (SNAPSHOTS / f"{style}.txt").read_text()


@pytest.mark.parametrize("name", ["gpt-5.4-mini", "Qwen3-VL-235B", "llama-8b-128k", "glm-1000m"])
def test_a_large_model_gets_the_standard_prompts(image, name):
    standard = requests(image, FakeVisionModel(), prompt_style="standard")
    assert requests(image, FakeVisionModel(model_name=name)) == standard


def test_a_small_planner_does_not_change_what_a_large_model_is_told(image):
    planner = FakeVisionModel(model_name="tiny-256M")
    looks = requests(image, FakeVisionModel(), planner)
    assert looks == requests(image, FakeVisionModel(), FakeVisionModel())
    assert all(small_prompts.PROMPTS[f"{call.node}_prompt"] in call.text for call in planner.calls)


@pytest.mark.parametrize("name", ["large-70B", "tiny-500M"])
def test_a_prompt_that_is_set_is_used_as_written(image, name):
    nodes = ("plan", "route", "extract", "extract_step", "reflect", "answer", "cot", "direct")
    own = {f"{node}_prompt": f"My {{own}} words for {node}!" for node in (*nodes, "reconcile")}
    text = "".join(requests(image, FakeVisionModel(model_name=name), **own))
    assert [prompt for prompt in own.values() if prompt not in text] == []


def test_a_prompt_set_to_the_standard_text_is_kept_on_a_small_model(image):
    model = FakeVisionModel(model_name="tiny-500M")
    settings = VicSettings(extract_prompt=prompts.EXTRACT, review_plan=True)
    graph = create_vic_graph(model, settings=settings, checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    inputs = {"question": "Red?", "images": [image]}
    graph.invoke(inputs, thread, context={"reflect_prompt": prompts.REFLECT})
    graph.invoke(Command(resume=True), thread)
    plan, extract, answer = model.calls
    assert (prompts.EXTRACT in extract.text, prompts.REFLECT in answer.text) == (True, True)
    assert prompts.PLAN not in plan.text
