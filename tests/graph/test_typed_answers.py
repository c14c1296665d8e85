import json
from datetime import date

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel, Field, create_model, model_validator
from typing_extensions import TypedDict

from tests.support.pictures import page
from tests.support.replies import NoJson, with_tokens
from vic_graph import VicInputError, VicModelError, VicSettings, aask, ask, create_vic_graph
from vic_graph.strategies import STRATEGIES, most_calls
from vic_graph.testing import FakeVisionModel, rated_reply


class Receipt(BaseModel):
    total: float = Field(description="With tax")
    day: date
    tip: float | None = None


class Totals(TypedDict):
    total: float


GOOD = '{"total": 8.6, "day": "2024-05-01", "tip": null}'
RECEIPT = Receipt(total=8.6, day=date(2024, 5, 1))
ANSWERING = ("glance", "closer", "direct", "cot", "reflect_answer", "reconcile")
THREAD = {"configurable": {"thread_id": "1"}}


def answering(*replies, **fields):
    """Gives the replies in turn, and then the last one again."""
    left = list(replies)

    def respond(call):
        if call.node in ANSWERING:
            return left.pop(0) if len(left) > 1 else left[0]
        return None

    return FakeVisionModel(respond, **fields)


@pytest.mark.parametrize("strategy", STRATEGIES)
async def test_every_strategy_returns_the_class_with_no_question(image, strategy):
    options = {"model": answering(GOOD), "response_format": Receipt, "strategy": strategy}
    for result in (ask(None, image, **options), await aask(None, image, **options)):
        assert result.structured_response == RECEIPT
        assert json.loads(result.answer) == json.loads(GOOD)
        assert list(result.fields) == ["total", "day", "tip"]


@pytest.mark.parametrize("schema", [Totals, {"properties": {"total": {"type": "number"}}}])
def test_a_typed_dict_or_json_schema_gives_a_dict(image, schema):
    result = ask(None, image, model=answering('{"total": 8.6}'), response_format=schema)
    assert result.structured_response == {"total": 8.6}


def test_without_a_schema_the_question_is_still_needed(image):
    with pytest.raises(VicInputError, match="question is empty"):
        ask(None, image, model=FakeVisionModel())


def test_the_planner_reads_the_fields_once_and_only_the_answer_gets_the_schema(image):
    model = answering(GOOD)
    graph = create_vic_graph(model, response_format=Receipt)
    graph.invoke({"images": [image]})
    plan, extract, answer = model.calls
    assert "With tax" in plan.text
    assert ["JSON Schema" in call.text for call in (plan, extract, answer)] == [False, False, True]
    assert len(graph.invoke({"images": [image]})["trace"]["calls"]) == 2


def test_a_files_name_in_a_description_reaches_no_blind_call(image):
    schema = create_model("Lines", longer=(str, Field(description="Of muller-lyer.png")))
    model = answering('{"longer": "top"}')
    ask(None, image, model=model, response_format=schema, strategy="auto")
    told = {call.node: "muller" in call.text for call in model.calls}
    assert told == {"route": False, "plan": False, "extract": False, "reflect_answer": True}


def test_every_field_is_covered_however_many_there_are(image):
    names = [f"item_{n}" for n in range(40)]
    model = answering(json.dumps(dict.fromkeys(names, 1)))
    ask(None, image, model=model, response_format=create_model("Many", **dict.fromkeys(names, int)))
    assert all(name in model.calls[1].text.replace(" ", "_") for name in names)


def test_an_invalid_reply_gets_one_repair_that_names_the_fault(image):
    model = answering('{"total": "much"}', GOOD)
    result = ask(None, image, model=model, response_format=Receipt, strategy="direct")
    assert (result.structured_response, len(result.calls)) == (RECEIPT, 2)
    assert "day" in model.calls[-1][-1].text
    assert "repaired" in result.warnings[0]


@pytest.mark.parametrize("reply", ['{"total": 8.6}', '{"total": 8.6, "day": "2024-05-01', "No."])
def test_half_an_object_is_never_returned(image, reply):
    model = answering(reply)
    with pytest.raises(VicModelError, match="no valid object in two tries"):
        ask(None, image, model=model, response_format=Receipt, strategy="direct")
    assert len(model.calls) == 2


def test_only_the_valid_object_is_streamed(image):
    graph = create_vic_graph(answering("{", GOOD), response_format=Receipt)
    events = graph.stream({"images": [image]}, stream_mode="messages")
    assert "".join(chunk.text for chunk, _ in events) == GOOD


def test_checkpoints_hold_json_and_callers_get_their_class(image, caplog):
    saver = InMemorySaver()
    graph = create_vic_graph(answering(GOOD), response_format=Receipt, checkpointer=saver)
    assert graph.invoke({"images": [image]}, THREAD)["structured_response"] == RECEIPT
    assert graph.get_state(THREAD).values["structured_response"] == RECEIPT
    assert saver.get(THREAD)["channel_values"]["structured_response"] == json.loads(GOOD)
    assert not caplog.records


@pytest.mark.parametrize("built_with", [None, Receipt])
def test_a_runs_own_schema_holds_for_that_run(image, built_with):
    model = answering('{"shop": "Acme"}', GOOD)
    graph = create_vic_graph(model, response_format=built_with, checkpointer=InMemorySaver())
    settings = VicSettings(response_schema={"properties": {"shop": {"type": "string"}}})
    first = graph.invoke({"images": [image]}, THREAD, context=settings)
    second = graph.invoke({"question": "And this?", "images": [image]}, THREAD)
    assert first["structured_response"] == {"shop": "Acme"}
    assert second.get("structured_response") == (built_with and RECEIPT)


def test_adaptive_looks_closer_only_for_the_fields_in_doubt():
    glance = with_tokens(
        ('{"total": ', 0.1), ("8.6", 0.99), (', "day": "', 1), ("1999-01-01", 0.2),
        ('", "tip": ', 1), ("null", 0.99), ("}", 1),
    )  # fmt: skip
    replies = {
        "glance": glance,
        "locate": '[{"label": "day", "box_2d": [100, 100, 200, 300]}]',
        "closer": rated_reply('{"day": "2024-05-01"}', 0.5),
    }
    model = FakeVisionModel(lambda call: replies[call.node], model_name="qwen3-vl")
    result = ask(None, page(), model=model, response_format=Receipt, strategy="adaptive")
    assert result.structured_response == RECEIPT
    assert all("day" in call.text and "With tax" not in call.text for call in model.calls[1:])
    assert result.fields["total"] == {
        "confidence": 0.99,
        "unsure": False,
        "doubts": [],
        "sources": [],
        "region": None,
    }
    assert result.fields["day"]["doubts"] == ["low_probability"]
    assert result.fields["day"]["region"] == result.regions[0]
    assert (result.confidence, result.unsure) == (0.5, True)
    assert result._repr_html_().count("⚠ 0.50, unsure") == 1


@pytest.mark.parametrize("on_doubt", ["closer", "vic"])
def test_a_field_in_doubt_that_the_classs_validators_refuse_gets_its_repair(on_doubt):
    class Bill(BaseModel):
        tax: int
        total: int

        @model_validator(mode="after")
        def adds_up(self):
            assert self.tax < self.total, "the total includes the tax"
            return self

    def respond(call):
        if call.node == "glance":
            return with_tokens(('{"tax": 2, "total": ', 1), ("3", 0.2), ("}", 1))
        total = 10 if "the total includes the tax" in call.text else 1
        return rated_reply(f'{{"total": {total}}}', 0.99) if call.node in ANSWERING else None

    options = {"response_format": Bill, "strategy": "adaptive", "on_doubt": on_doubt}
    result = ask(None, page(), model=FakeVisionModel(respond), **options)
    assert result.structured_response == Bill(tax=2, total=10)
    assert "was repaired" in result.warnings[-1]


def test_the_most_calls_count_a_repair_for_each_look(image):
    model = FakeVisionModel(lambda call: GOOD if "cannot be used" in call.text else "{")
    schema = Receipt.model_json_schema()
    settings = {"strategy": "direct", "confidence": "agreement", "response_schema": schema}
    calls = ask(None, image, model=model, **settings).calls
    # One more may weigh free text that the looks word differently.
    assert len(calls) == most_calls(VicSettings(**settings)) - 1 == 6


def test_agreement_rates_each_field_by_itself(image):
    def respond(call):
        return GOOD if call.images == [image] else GOOD.replace("8.6", "3.6")

    options = {"strategy": "direct", "confidence": "agreement", "response_format": Receipt}
    result = ask(None, image, model=FakeVisionModel(respond), **options)
    assert [field["unsure"] for field in result.fields.values()] == [True, False, False]


def by_field(glanced_day, closer_day):
    def respond(call):
        if "tip" in call.text:
            return rated_reply("No.", 0.99)
        if "total" in call.text:
            return rated_reply("It is $8.60.", 0.99)
        return rated_reply(glanced_day if call.node == "glance" else closer_day, 0.5)

    model = NoJson(respond, model_name="SmolVLM-500M")
    return ask(None, page(), model=model, response_format=Receipt, strategy="adaptive")


def test_a_field_that_the_glance_cannot_fill_is_in_doubt():
    result = by_field("A receipt.", "1 May 2024")
    assert result.structured_response == RECEIPT
    assert [call["node"] for call in result.calls].count("closer") == 1


def test_where_the_closer_look_cannot_fill_a_field_the_glance_is_the_fallback():
    result = by_field("1 May 2024", "A receipt.")
    assert (result.structured_response, result.fields["day"]["confidence"]) == (RECEIPT, 0)
    assert "The glance is the fallback" in result.warnings[0]


def test_a_field_that_no_look_can_fill_is_an_error():
    with pytest.raises(VicModelError, match=r"no valid object\. day: The reply 'A receipt"):
        by_field("A receipt.", "A receipt.")
