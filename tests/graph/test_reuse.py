import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_openai import ChatOpenAI
from langgraph.cache.memory import InMemoryCache
from langgraph.cache.sqlite import SqliteCache

from tests.support.pictures import picture
from vic_graph import create_vic_graph
from vic_graph.testing import FakeVisionModel


def asked(question="Is it red?", colour="red"):
    return {"question": question, "images": [picture(colour)]}


def count(model, node="plan"):
    return sum(call.node == node for call in model.calls)


def slow_planner(call):
    time.sleep(0.3 * (call.node == "plan"))


def test_plan_and_route_are_reused_for_another_image():
    model = FakeVisionModel()
    graph = create_vic_graph(model)
    first, second = (
        graph.invoke(asked(colour=colour), context={"strategy": "auto"})["trace"]
        for colour in ("red", "blue")
    )
    assert (count(model), count(model, "route"), count(model, "extract")) == (1, 1, 2)
    assert second["reused"] == first["calls"][:2]
    assert [call["node"] for call in second["calls"]] == ["extract", "reflect_answer"]


@pytest.mark.parametrize(
    ("request_", "context"),
    [
        (asked("Is it blue?"), {}),
        (asked() | {"messages": [("user", "Think of cats.")]}, {}),
        (asked(), {"plan_prompt": "Plan well."}),
        (asked(), {"prompt_style": "small"}),
        (asked(), {"reuse_plans": False}),
    ],
)
def test_whatever_shapes_the_reply_is_in_the_key(request_, context):
    model = FakeVisionModel()
    graph = create_vic_graph(model)
    graph.invoke(asked())
    graph.invoke(request_, context=context)
    assert count(model) == 2


def test_a_shared_cache_tells_planners_apart_and_holds_no_key(provider, tmp_path):
    cache = SqliteCache(path=str(tmp_path / "plans.sqlite"))
    variants = [{}, {"model": "b"}, {"temperature": 0.5}, {"base_url": f"{provider.url}/other"}]
    for options in variants * 2:
        planner = ChatOpenAI(**{"model": "a"} | options)
        create_vic_graph(FakeVisionModel(), planner=planner, cache=cache).invoke(asked())
    assert len(provider.requests) == len(variants)
    assert not any(b"loopback-secret" in file.read_bytes() for file in tmp_path.iterdir())


def test_a_cached_plan_is_cut_to_each_run():
    graph = create_vic_graph(FakeVisionModel(), cache=InMemoryCache())
    traces = [graph.invoke(asked(), context={"max_steps": n})["trace"] for n in (1, 8)]
    assert [len(trace["steps"]) for trace in traces] == [1, 2]


def test_sixteen_threads_make_one_planner_call():
    model = FakeVisionModel(slow_planner)
    with ThreadPoolExecutor(16) as pool:
        outputs = list(pool.map(create_vic_graph(model).invoke, [asked()] * 16))
    assert count(model) == 1
    assert sorted(len(output["trace"]["calls"]) for output in outputs) == [2] * 15 + [3]


async def test_sixteen_tasks_make_one_planner_call():
    model = FakeVisionModel(slow_planner)
    await create_vic_graph(model).abatch([asked()] * 16)
    assert (count(model), count(model, "reflect_answer")) == (1, 16)


@pytest.mark.parametrize("cancelled", [0, 1])
async def test_cancelling_one_run_spares_the_other(cancelled):
    release = threading.Event()
    graph = create_vic_graph(FakeVisionModel(lambda _: release.wait(10) and None))
    runs = []
    for _ in range(2):
        runs.append(asyncio.create_task(graph.ainvoke(asked())))
        await asyncio.sleep(0.2)
    runs.pop(cancelled).cancel()
    await asyncio.sleep(0.05)
    release.set()
    assert (await runs[0])["answer"] == "Yes."


def test_failures_and_fallbacks_are_never_cached():
    replies = [OSError("down"), "I cannot help with that.", "", None]

    def respond(call):
        reply = replies.pop(0) if call.node == "plan" else None
        if isinstance(reply, Exception):
            raise reply
        return reply

    graph = create_vic_graph(FakeVisionModel(respond))
    with pytest.raises(OSError, match="down"):
        graph.invoke(asked())
    assert [len(graph.invoke(asked())["trace"]["warnings"]) for _ in range(4)] == [1, 1, 0, 0]


class BrokenCache(InMemoryCache):
    def __init__(self, fault):
        super().__init__()
        self.fault = fault

    def get(self, keys):
        if self.fault == "read":
            raise ConnectionError("redis://me:hunter2@cache")
        return {} if self.fault == "write" else dict.fromkeys(keys, self.fault)

    def set(self, pairs):
        if self.fault == "write":
            raise OSError("disk full")


@pytest.mark.parametrize("fault", ["read", "write", "junk", {"call": {"reply": 7}}, [1]])
async def test_a_cache_that_is_down_or_damaged_costs_a_warning(fault):
    graph = create_vic_graph(FakeVisionModel(), cache=BrokenCache(fault))
    for output in (graph.invoke(asked()), await graph.ainvoke(asked())):
        (warning,) = output["trace"]["warnings"]
        assert "plan cache failed" in warning
        assert "hunter2" not in warning
        assert len(output["trace"]["calls"]) == 3
