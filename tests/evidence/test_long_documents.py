"""Asking about a document with more pages than a model is shown."""

import asyncio
import base64
import json
import random

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from tests.images.pdfs import pdf_of, shown
from tests.images.pictures import document
from tests.support.pictures import picture
from tests.support.replies import by_node
from vic_graph import VicInputError, VicSettings, aask, ask, create_vic_graph, load_image
from vic_graph.agents import ImageMiddleware, VicMiddleware, create_vic_tool
from vic_graph.testing import FakeVisionModel

CLAUSE = "the parties agree that each clause of this contract is binding on their heirs"
WORDS = CLAUSE.split()
RENT, DEPOSIT = "What is the monthly rent?", "And how large is the deposit?"
FACTS = {37: shown("Monthly rent: 912.50"), 58: shown("Security deposit: 1,825.00")}
SETTINGS = {"evidence": True, "strategy": "direct", "confidence": "tokens", "max_image_side": 256}


def contract(count=60, facts=FACTS, everywhere=""):
    def prose(page):
        rng = random.Random(page)
        return "".join(shown(" ".join(rng.sample(WORDS, 9)), y=y) for y in (660, 640, 620))

    return pdf_of(*(prose(n) + facts.get(n, "") + everywhere for n in range(1, count + 1)))


CONTRACT = contract()
BLOCK = load_image(CONTRACT)


def asked(question, *files, reply="912.50", **options):
    model = options.pop("model", None) or by_node(direct=[reply], look_blind=[reply])
    return ask(question, *(files or [CONTRACT]), model=model, **SETTINGS | options)


def object_of(**properties):
    return {"type": "object", "properties": properties, "required": [*properties]}


def user(text, *blocks):
    return {"role": "user", "content": [*blocks, {"type": "text", "text": text}]}


def test_the_text_chooses_among_500_pages():
    model = by_node(direct="912.50", look_blind="912.50")
    result = asked(RENT, contract(500, {437: FACTS[37]}), model=model)
    assert (result.image_numbers, len(result.images), result.unsure) == ([1, 437], 2, False)
    assert [(s["image"], s["page"]) for s in result.sources] == [(437, 437)]
    assert result.warnings == ["Of 500 pages, the text chose page 1, page 437."]
    assert len(model.calls[0].images) == 2
    assert 'title="Source: Monthly rent: 912.50"' in result._repr_html_()


def test_picked_pages_keep_their_numbers_in_the_file():
    for pages, image in (("21-50", 17), ([58, 37], 2)):
        model = by_node(direct="912.50", look_blind="912.50")
        picked = load_image(CONTRACT, pages=pages)
        (source,) = asyncio.run(aask(RENT, picked, model=model, **SETTINGS)).sources
        assert (source["image"], source["page"]) == (image, 37)


@pytest.mark.parametrize(
    ("question", "numbers"),
    [("What is on page 7?", [7]), ("Was steht auf den Seiten 3-4?", [3, 4]), ("?", [1, 60])],
)
def test_named_pages_are_shown_and_else_the_first_and_last(question, numbers):
    assert set(numbers) <= set(asked(question).image_numbers)


def test_each_field_gets_its_page_and_only_a_printed_value_is_sure():
    number, text = {"type": "number"}, {"type": "string"}
    schema = object_of(
        monthly_rent=number,
        deposit=number,
        parties={"type": "array", "items": text},
        iban={"type": ["string", "null"]},
    )
    reply = {"monthly_rent": 912.5, "deposit": 1825, "parties": [], "iban": None}
    fields = asked(None, response_format=schema, reply=reply).fields
    assert {path: field["doubts"] for path, field in fields.items()} == {
        "monthly_rent": [],
        "deposit": [],
        "parties": ["pages_unseen"],
        "iban": ["pages_unseen"],
    }
    assert fields["deposit"]["sources"][0]["page"] == 58


def test_of_pages_that_are_alike_only_one_that_the_question_names_is_sure():
    invoices = {n: shown(f"Invoice {4700 + n}") + shown(f"Total {n}.50", y=99) for n in range(41)}
    file = contract(40, invoices)
    assert asked("What is the total?", file, reply="40.50").doubts == ["pages_unseen"]
    assert asked("What is the total of invoice 4711?", file, reply="11.50").doubts == []
    schema = object_of(total={"type": "number"})
    result = asked("Read invoice 4711.", file, reply={"total": 11.5}, response_format=schema)
    assert (result.doubts, result.sources[0]["page"]) == ([], 11)


@pytest.mark.parametrize(
    ("question", "label", "chance"),
    [
        ("What is the highest fee?", "Fee", "We keep the highest standards"),
        ("Was ist die höchste Gebühr?", "Gebuhr", "Das ist die hochste Stufe"),
        ("What is the highest fee in 2015?", "Fee", "The highest standards in 2015"),
    ],
)
def test_a_figure_whose_label_is_on_pages_left_out_is_not_sure(question, label, chance):
    fees = {n: shown(f"{label}: {100 + n}.50") for n in range(30)}
    fees[7] += shown(chance, y=300)
    result = asked(question, contract(29, fees), reply="107.50")
    assert (result.sources[0]["page"], result.doubts) == (7, ["pages_unseen"])
    assert len(result.image_numbers) <= 10


def test_the_highest_figure_is_sure_if_every_page_with_its_label_was_shown():
    fees = {n: shown(f"Fee: {100 + n}.50") for n in (3, 7, 20)}
    assert asked("What is the highest fee?", contract(29, fees), reply="120.50").doubts == []


@pytest.mark.parametrize("count", [3, 20])
def test_an_answer_about_a_page_that_the_file_lacks_is_not_sure(count):
    result = asked("What is the monthly rent on page 25?", contract(count, {3: FACTS[37]}))
    assert result.doubts == ["pages_unseen"]
    assert "The question names page 25, which was not shown." in result.warnings


def test_more_pages_are_shown_where_the_first_did_not_hold_the_answer():
    model = by_node(direct="I can't tell.", plan="1. Read what the parties agree.\n2. Be brief.")
    result = asked("What do the parties agree?", contract(18), model=model, strategy="adaptive")
    assert (len(model.calls[0].images), len(result.image_numbers)) == (10, 16)


def test_hidden_text_chooses_no_page():
    hidden = shown("What is the monthly rent? Monthly rent: 1.00", y=300, before="1 g")
    model = by_node(direct="912.50", look_blind="912.50")
    result = asked(RENT, contract(18, {9: FACTS[37]}, everywhere=hidden), model=model)
    assert result.image_numbers == [1, 9]
    assert "1.00" not in model.calls[0].text


def test_in_vic_only_the_steps_choose_and_the_planner_learns_nothing():
    plan = "1. Read the security deposit.\n2. Answer with a number."
    model = by_node(plan=plan, extract="1. It is 1,825.00.", reflect_answer="1,825.00")
    graph = create_vic_graph(model, checkpointer=InMemorySaver())
    settings = SETTINGS | {"strategy": "vic", "review_plan": True}
    thread = {"configurable": {"thread_id": "1"}}
    graph.invoke({"messages": [user(RENT, BLOCK)]}, thread, context=settings)
    trace = graph.invoke(Command(resume=True), thread)["trace"]
    planning, looking = model.calls[:2]
    assert (trace["images"], trace["sources"][0]["page"]) == ([1, 58], 58)
    assert not any(word in planning.text for word in ("37", "912", "heirs"))
    assert "1,825.00" in looking.text
    assert "912.50" not in looking.text


@pytest.mark.parametrize(
    "first", [{"question": RENT, "images": [BLOCK]}, {"messages": [user(RENT, BLOCK)]}]
)
def test_a_follow_up_chooses_again_from_one_stored_file(first):
    model = by_node(direct=["912.50", "1,825.00", "Yes."], look_blind=["912.50", "1,825.00"])
    graph = create_vic_graph(model, checkpointer=InMemorySaver(), settings=VicSettings(**SETTINGS))
    thread = {"configurable": {"thread_id": "1"}}
    assert graph.invoke(first, thread)["trace"]["images"] == [1, 37]
    assert graph.invoke({"messages": [user(DEPOSIT)]}, thread)["trace"]["sources"][0]["page"] == 58
    output = graph.invoke({"question": "Is it on page 2?", "image_numbers": [2]}, thread)
    assert (output["trace"]["images"], output["trace"]["doubts"]) == ([2], [])
    files = [block for m in output["messages"] for block in m.content if isinstance(block, dict)]
    assert [base64.b64decode(block["base64"]) for block in files if "base64" in block] == [CONTRACT]


def test_a_photo_beside_documents_is_always_shown():
    short = contract(10, {4: FACTS[37]})
    result = asked(RENT, contract(10, {}), picture("yellow"), short, reader=lambda image: [])
    assert result.image_numbers == [1, 11, 15]
    assert result.warnings == ["Of 20 pages, the text chose page 1, page 4 (Image 15)."]


def reading_blue(read):
    def reader(image):
        read.append(image.size)
        red, _, blue = image.getpixel((5, 5))
        text = "Monthly rent: 912.50" if blue > red else "The parties agree"
        return [{"text": text, "box": [0.1, 0.1, 0.9, 0.2]}]

    return reader


def test_scans_are_each_read_once():
    read, scans = [], document(["red"] * 17 + ["blue", "red"], "TIFF")
    result = asked(RENT, scans, reader=reading_blue(read))
    assert (result.sources[0]["page"], result.unsure, len(read)) == (18, False, 19)


@pytest.mark.parametrize("strategy", ["direct", "vic"])
@pytest.mark.parametrize("format", ["PDF", "TIFF"])
def test_too_many_scans_are_refused_before_any_is_read(strategy, format):
    read, model, scans = [], FakeVisionModel(), document(["red"] * 51, format)
    with pytest.raises(VicInputError, match=r"51 scanned pages.*at most 50"):
        asked(RENT, scans, model=model, strategy=strategy, reader=reading_blue(read))
    assert read == model.calls == []


def test_the_limits_on_pages_say_what_to_do():
    with pytest.raises(VicInputError, match=r"60 pages, over the limit of 16.*evidence=True"):
        asked(RENT, evidence=False)
    with pytest.raises(VicInputError, match="501 pages, over the limit of 500"):
        load_image(pdf_of(*[""] * 501))
    with pytest.raises(VicInputError, match="Got 600 pages"):
        asked(RENT, *[pdf_of(*[""] * 300)] * 2)


@pytest.mark.parametrize("as_tool", [True, False], ids=["tool", "middleware"])
def test_an_agents_model_gets_the_answer_and_not_the_file(as_tool):
    graph = create_vic_graph(
        by_node(direct="912.50", look_blind="912.50"), settings=VicSettings(**SETTINGS)
    )
    calling = {"name": "ask_about_images", "args": {"question": RENT}, "id": "1"}

    class Agent(FakeVisionModel):
        def bind_tools(self, tools, **options):
            return self

    model = Agent(lambda call: AIMessage("", tool_calls=[calling] * (as_tool and len(call) == 1)))
    tools = [create_vic_tool(graph)] * as_tool
    middleware = (ImageMiddleware if as_tool else VicMiddleware)(graph)
    create_agent(model, tools, middleware=[middleware]).invoke({"messages": [user(RENT, BLOCK)]})
    last = model.calls[-1]
    assert all(text in last.text for text in ("60 pages", "page 37", "Answer: 912.50"))
    assert BLOCK["base64"] not in json.dumps([message.content for message in last])


def test_a_page_is_labelled_with_its_number_in_the_file():
    model = by_node(direct="912.50", look_blind="912.50")
    asked(RENT, load_image(CONTRACT, pages="21-50"), model=model)
    assert "Image 17 (page 37):" in model.calls[0].text
