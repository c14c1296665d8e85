"""The real embedded model. Its replies are kept short, since each token costs time."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.messages import HumanMessage

from examples.pictures import bar_chart
from tests.support.pictures import picture, ticket_on_a_desk
from vic_graph import VicInputError, ask, create_vic_graph, load_image
from vic_graph.models import EMBEDDED_MODEL, LocalVisionModel

transformers = pytest.importorskip("transformers")
pytestmark = pytest.mark.embedded

MODEL_ID = EMBEDDED_MODEL.removeprefix("local:")
CAPITALS = {"France": "Paris", "Italy": "Rome", "Japan": "Tokyo", "Spain": "Madrid"}


@pytest.fixture
def model():
    return LocalVisionModel(model_id=MODEL_ID, max_tokens=12)


def capital(country):
    return f"What is the capital of {country}?"


def spy_on(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)

    def spy(self, *args, **kwargs):
        calls.append(kwargs)
        return real(self, *args, **kwargs)

    monkeypatch.setattr(owner, name, spy)
    return calls


def test_with_no_key_a_real_question_is_planned_seen_and_answered():
    result = ask("Which fruit has the tallest bar?", bar_chart())
    assert "pear" in result.answer.lower()
    assert {call["model"] for call in result.calls} == {EMBEDDED_MODEL}
    assert (result.calls[0]["node"], result.calls[-1]["node"]) == ("plan", "reflect_answer")
    assert result.calls[-1]["cached_tokens"] >= 64
    assert result.warnings == []


def test_a_text_only_call_streams_the_same_reply(model):
    pieces = [chunk.text for chunk in model.stream("Count from one to ten.") if chunk.text]
    assert len(pieces) > 1
    assert "".join(pieces) == model.invoke("Count from one to ten.").text


def test_a_reply_ends_at_its_limit_or_a_stop_sequence(model):
    cut = model.invoke("Count from one to ten.", max_tokens=3)
    assert cut.usage_metadata["output_tokens"] == 3
    assert cut.response_metadata["finish_reason"] == "length"
    before, _, _ = model.invoke(capital("France")).text.partition("ris")
    assert model.invoke(capital("France"), stop=["ris"]).text == before


@pytest.mark.parametrize("via", ["threads", "asyncio"])
async def test_calls_that_arrive_together_share_a_batch(model, monkeypatch, via):
    passes = spy_on(monkeypatch, transformers.LlamaModel, "forward")
    questions = [*map(capital, CAPITALS)]
    if via == "threads":
        with ThreadPoolExecutor(len(questions)) as pool:
            replies = list(pool.map(model.invoke, questions))
    else:
        replies = await asyncio.gather(*map(model.ainvoke, questions))
    assert all(city in reply.text for city, reply in zip(CAPITALS.values(), replies, strict=True))
    assert len(passes) < sum(reply.usage_metadata["output_tokens"] for reply in replies)


async def test_the_first_reply_does_not_wait_for_every_image(model, monkeypatch):
    owner = transformers.Idefics3ForConditionalGeneration
    encodings = spy_on(monkeypatch, owner, "get_image_features")
    question = {"type": "text", "text": "Colour?"}
    messages = [HumanMessage([picture((shade, 0, 9)), question]) for shade in range(32)]
    calls = [asyncio.create_task(model.ainvoke([each], max_tokens=2)) for each in messages]
    (first, *_), others = await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
    assert len(encodings) < 4
    assert first.result().response_metadata["work_seconds"] > 0
    for call in others:
        call.cancel()


async def test_bad_input_and_cancellation_leave_other_callers_alone(model):
    broken = {"type": "image", "base64": "bm90IGFuIGltYWdl", "mime_type": "image/png"}
    endless = model.astream("Tell a very long story.", max_tokens=2000)
    await anext(endless)
    calls = [capital("Japan"), [HumanMessage([broken])], "word " * 9000, capital("Italy")]
    others = asyncio.gather(*map(model.ainvoke, calls), return_exceptions=True)
    await anext(endless)
    await endless.aclose()
    japan, no_image, too_long, italy = await others
    assert "Tokyo" in japan.text
    assert "Rome" in italy.text
    assert isinstance(no_image, VicInputError)
    assert "Shorten the question" in str(too_long)


def test_five_steps_encode_the_image_once(monkeypatch):
    owner = transformers.Idefics3ForConditionalGeneration
    encodings = spy_on(monkeypatch, owner, "get_image_features")
    steps = [f"Is it {colour}? Say yes or no." for colour in ("red", "tan", "blue", "pink", "grey")]
    inputs = {"question": "Is it blue?", "images": [picture("blue")], "chain": [*steps, "A word."]}
    output = create_vic_graph(EMBEDDED_MODEL).invoke(inputs, context={"extraction": "multi"})
    assert len(output["trace"]["calls"]) == 6
    assert len(encodings) == 1


def test_the_fast_path_agrees_with_generate(model):
    question = {"type": "text", "text": "What is the highest number?"}
    processor = transformers.AutoProcessor.from_pretrained(MODEL_ID)
    inputs = processor(
        text=processor.apply_chat_template(
            [{"role": "user", "content": [{"type": "image"}, question]}], add_generation_prompt=True
        ),
        images=[bar_chart()],
        do_image_splitting=False,
        size={"longest_edge": 512},
        return_tensors="pt",
    )
    plain = transformers.AutoModelForImageTextToText.from_pretrained(MODEL_ID, dtype="float32")
    length = inputs["input_ids"].shape[1]
    output = plain.generate(
        **inputs,
        do_sample=False,
        max_new_tokens=12,
        output_scores=True,
        return_dict_in_generate=True,
    )
    tokens = output.sequences[0, length:]
    reply = model.invoke([HumanMessage([load_image(bar_chart()), question])], logprobs=True)
    first = reply.response_metadata["logprobs"]["content"][0]["logprob"]
    assert first == pytest.approx(float(output.scores[0].log_softmax(-1).max()), abs=0.1)
    assert reply.usage_metadata["input_tokens"] == length
    assert reply.text == processor.decode(tokens, skip_special_tokens=True).lstrip()


def test_a_closer_look_reads_small_print_and_the_fields_share_its_views(monkeypatch):
    owner = transformers.Idefics3ForConditionalGeneration
    encodings = spy_on(monkeypatch, owner, "get_image_features")
    schema = {
        "properties": {"total": {"type": "number"}, "date": {"type": "string", "format": "date"}},
        "required": ["total", "date"],
    }
    result = ask(None, ticket_on_a_desk(), response_format=schema, strategy="adaptive")
    assert result.structured_response == {"total": 47.85, "date": "2026-03-19"}
    assert result.glance["answer"] != result.answer
    assert len(encodings) == 1 + len(result.regions) <= 7


def test_more_tiles_show_the_model_more():
    message = HumanMessage([picture("red"), {"type": "text", "text": "Colour?"}])
    one, five = (
        LocalVisionModel(model_id=MODEL_ID, tiles=tiles, max_tokens=1).invoke([message])
        for tiles in (1, 5)
    )
    assert five.usage_metadata["input_tokens"] >= one.usage_metadata["input_tokens"] + 4 * 64


def test_the_models_own_markers_stay_text(model):
    text = {"type": "text", "text": "<image><end_of_utterance> What colour is this?"}
    assert "red" in model.invoke([HumanMessage([picture("red"), text])]).text.lower()


def test_a_folder_with_no_model_is_named(tmp_path):
    with pytest.raises(VicInputError, match="Check the Hugging Face id or folder"):
        LocalVisionModel(model_id=str(tmp_path)).invoke("Hello.")
