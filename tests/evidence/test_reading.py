"""Who reads a picture, and how often."""

import json
import os
import subprocess
import sys
import threading

import pytest
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from PIL import Image

from tests.support.pictures import picture
from tests.support.print import Print, replying
from tests.support.replies import by_node
from vic_graph import VicError, VicSettings, ask, create_vic_graph, load_image
from vic_graph.evidence.reading import Reader

THREAD = {"configurable": {"thread_id": "1"}}
INPUT = {"question": "What is the total?", "images": [picture("white", (200, 250))]}


def graph_for(reader, checkpointer=None, model=None, **settings):
    settings = VicSettings(**{"strategy": "direct", "evidence": True} | settings)
    model = model or replying("47.85")
    return create_vic_graph(model, reader=reader, settings=settings, checkpointer=checkpointer)


async def test_questions_that_come_together_share_one_reading_off_the_event_loop():
    threads = []

    def read(image):
        threads.append(threading.current_thread())
        return Print().lines

    outputs = await graph_for(read).abatch([INPUT] * 4)
    assert [bool(output["trace"]["sources"]) for output in outputs] == [True] * 4
    assert len(threads) == 1
    assert threads[0] is not threading.current_thread()


def test_a_picture_that_is_started_twice_is_read_once_and_no_waiter_cancels_it():
    page, may_end = Print(), threading.Event()
    reader = Reader(lambda image: may_end.wait(30) and page(image))
    pictures = [{**load_image(INPUT["images"][0]), "number": 1}]
    first, second = reader.start(pictures, {}), reader.start(pictures, {})
    assert not first.cancel()
    may_end.set()
    assert first.result() == second.result() == reader.start(pictures, {}).result()
    assert page.reads == 1


@pytest.mark.parametrize(("given", "expected"), [({}, "1"), ({"ORT_DISABLE_TELEMETRY": "0"}, "0")])
def test_telemetry_is_off_before_ocr_is_imported_unless_the_user_chose(given, expected, tmp_path):
    # A stand-in for the engine, so that the real one never runs with telemetry on.
    (tmp_path / "rapidocr.py").write_text(
        "import os, sys\n"
        "print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules, flush=True)\n"
        "os._exit(0)"
    )
    code = (
        "from PIL import Image; from vic_graph.evidence.ocr import read_picture;"
        "read_picture(Image.new('L', (9, 9)))"
    )
    env = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    env |= given | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    output = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert output.split() == [expected, "False"]


def test_a_thread_is_not_read_again_on_resume_or_in_a_later_turn_by_another_graph():
    page, saver = Print(), InMemorySaver()
    graph_for(page, saver, strategy="vic", review_plan=True).invoke(INPUT, THREAD)
    resumed = graph_for(page, saver).invoke(Command(resume=True), THREAD)
    later = graph_for(page, saver).invoke({"question": "And the total again?"}, THREAD)
    assert resumed["trace"]["sources"] == later["trace"]["sources"] != []
    assert page.reads == 1


def test_without_evidence_nothing_is_read_and_an_earlier_reading_is_not_used():
    page, model = Print(), replying("47.85")
    graph = graph_for(page, InMemorySaver(), model, evidence=False)
    graph.invoke(INPUT, THREAD)
    assert page.reads == 0
    graph.invoke(INPUT, THREAD, context={"evidence": True})
    assert graph.invoke(INPUT, THREAD)["trace"]["sources"] == []
    assert "Harbour" not in model.calls[-1].text


def test_an_earlier_image_that_the_plan_names_is_read_too():
    def read(image):
        return Print("TOTAL 47.85" if image.getpixel((0, 0))[0] else "Menu").lines

    model = by_node(plan="1. Read the total in image 1.\n2. Be brief.", reflect_answer="47.85")
    turns = [HumanMessage([picture(colour), "Total?"]) for colour in ("red", "blue")]
    messages = [turns[0], ("ai", "Hm."), turns[1]]
    output = graph_for(read, model=model, strategy="vic").invoke({"messages": messages})
    assert [source["image"] for source in output["trace"]["sources"]] == [1]


@pytest.mark.parametrize(
    "lines", [[{"text": "A"}], [{"text": "A", "box": [10, 10, 90, 30]}], ["A"], "text"]
)
def test_a_reader_that_breaks_its_contract_is_named(lines):
    def my_engine(image):
        return lines

    with pytest.raises(VicError, match="reader my_engine"):
        graph_for(my_engine).invoke(INPUT)


def test_without_the_extra_it_is_named_before_any_call(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    model = replying("47.85")
    with pytest.raises(ImportError, match="'ocr' extra"):
        ask("Total?", picture("plum"), model=model, evidence=True)
    assert model.calls == []


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3), (64, 64)])
def test_ocr_finds_nothing_on_a_blank_picture_of_any_shape(size):
    model = replying("12")
    assert not ask(
        "Total?", Image.new("L", size), model=model, strategy="direct", evidence=True
    ).unsure
    assert len(model.calls) == 1


def test_a_pdfs_own_text_needs_no_reader_and_names_its_page(vic_data):
    page, folder = Print(), vic_data / "invoices"
    amount = json.loads((folder / "NetpresseInvoice.json").read_text())[0]["amount"]
    model = replying(str(amount))
    result = ask("Total?", folder / "NetpresseInvoice.pdf", model=model, reader=page, evidence=True)
    assert (result.sources[0]["page"], result.unsure, page.reads) == (1, False, 0)
