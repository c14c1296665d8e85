import signal
import subprocess
import sys

import pytest
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import Command

from benchmarks.checkpoints import megabytes
from tests.hosts.durable_app import IMAGE, STEPS, THREAD, asking, build, checkpointer
from tests.support.dev_server import ROOT
from vic_graph.testing import FakeVisionModel, rated_reply

either_host = pytest.mark.parametrize("host", ["alone", "under a parent"])


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def address(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "checkpoints.db")
    address = request.getfixturevalue("postgres")
    with checkpointer(address) as saver:
        saver.delete_thread(THREAD["configurable"]["thread_id"])
    return address


def kill_in_a_look(address, host, strategy):
    command = [sys.executable, "-m", "tests.hosts.durable_app", address, host, strategy]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "hanging\n"
        finally:
            process.kill()
    assert process.returncode == -signal.SIGKILL


@pytest.mark.slow
@either_host
def test_after_a_kill_adaptive_resumes_at_its_closer_look(tmp_path, host):
    address = str(tmp_path / "checkpoints.db")
    kill_in_a_look(address, host, "adaptive")
    model = FakeVisionModel(lambda _: rated_reply("A reading.", 0.99))
    with checkpointer(address) as saver:
        output = build(model, saver, host).invoke(None, THREAD)
    (call,) = model.calls
    assert (call.node, output["messages"][-1].text) == ("closer", "A reading.")
    assert len(call.images) > 2


@pytest.mark.slow
@either_host
def test_after_a_kill_in_the_loop_no_finished_call_is_repeated(address, host):
    kill_in_a_look(address, host, "vic")
    model = FakeVisionModel()
    with checkpointer(address) as saver:
        # Built with the default, single extraction: the run's own settings were stored.
        output = build(model, saver, host).invoke(None, THREAD)
    third, fourth, answer = model.calls
    assert STEPS[2] in third.text
    assert STEPS[3] in fourth.text
    assert answer.text.count("Seen before the crash.") == 2
    assert [call.images for call in model.calls] == [[IMAGE]] * 3
    assert [message.type for message in output["messages"]] == ["human", "ai"]
    if host == "alone":
        assert len(output["trace"]["calls"]) == 6


@either_host
def test_a_review_and_a_follow_up_outlast_the_graph_that_began_them(address, host, caplog):
    model = FakeVisionModel()
    edit = Command(resume=["Count the dots.", "Give a number."])
    for inputs in (asking(IMAGE), edit, {"messages": "And green?"}, Command(resume=True)):
        with checkpointer(address) as saver:
            output = build(model, saver, host, review_plan=True).invoke(inputs, THREAD)
    assert [call.node for call in model.calls] == ["plan", "extract", "reflect_answer"] * 2
    assert "Count the dots." in model.calls[1].text
    assert model.calls[-1].images == [IMAGE]
    assert [message.type for message in output["messages"]] == ["human", "ai"] * 2
    assert not caplog.records  # Such as a stored type that a later LangGraph will block.


async def test_async_runs_resume_too(address):
    Saver = AsyncSqliteSaver
    if address.startswith("postgresql:"):
        from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver as Saver
    model = FakeVisionModel()
    for inputs in ({"question": "How many?", "images": [IMAGE]}, Command(resume=True)):
        async with Saver.from_conn_string(address) as saver:
            output = await build(model, saver, "alone", review_plan=True).ainvoke(inputs, THREAD)
    assert (output["answer"], len(model.calls), model.calls[-1].images) == ("Yes.", 3, [IMAGE])


@pytest.mark.parametrize(
    ("host", "limit"),
    [("question and images", 8), ("messages", 8), ("messages, under a parent", 13)],
)
def test_checkpoints_are_small_and_more_steps_add_no_copy_of_the_image(host, limit):
    few, many = megabytes(host, steps=3), megabytes(host, steps=10)
    assert 1 < few <= many < limit
    assert many - few < 0.5


def test_only_a_run_that_can_look_closer_stores_the_original_and_only_once():
    scaled = {"steps": 3, "max_image_side": 64}
    plain = megabytes("messages", **scaled)
    closer = megabytes("messages", **scaled, extraction="closer")
    assert megabytes("messages", **scaled, extraction="closer", max_views=0) < plain + 0.1
    assert 1.3 < closer - plain < 1.6
