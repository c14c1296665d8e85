"""The `messages` stream holds the answer, and none of the reasoning before it."""

import asyncio
import random
from itertools import pairwise

import pytest
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI

from tests.support.provider import Reply
from vic_graph import create_vic_graph
from vic_graph.models.markup import PartialReply
from vic_graph.testing import FakeVisionModel

THOUGHT = "<think>\nIs it 13? No.\n</think>\n\n"
DIRECT = {"strategy": "direct"}


def streamed(graph, asked, *, sync=True):
    options = {"context": DIRECT, "stream_mode": ["messages", "values"]}

    async def collect():
        return [event async for event in graph.astream(asked, **options)]

    events = list(graph.stream(asked, **options)) if sync else asyncio.run(collect())
    return [e[0].text for mode, e in events if mode == "messages" and e[0].text], events[-1][1]


@pytest.mark.parametrize("sync", [True, False])
@pytest.mark.parametrize("name", ["openai:a", "google_genai:a", "anthropic:claude-a"])
def test_the_answer_streams_word_by_word_and_the_trace_keeps_all(provider, asked, name, sync):
    if name.startswith("anthropic"):
        pytest.importorskip("langchain_anthropic")
    provider.respond = lambda _: f"{THOUGHT}It is 12."
    pieces, output = streamed(create_vic_graph(name), asked, sync=sync)
    assert pieces == ["It ", "is ", "12."]
    assert output["trace"]["calls"][0]["reply"] == f"{THOUGHT}It is 12."


def test_a_model_that_does_not_stream_gives_the_answer_whole(provider, asked):
    provider.respond = lambda _: f"{THOUGHT}It is 12."
    model = ChatOpenAI(model="a", disable_streaming=True).with_retry()
    pieces, output = streamed(create_vic_graph(model), asked)
    assert pieces == ["It is 12."]
    assert output["trace"]["calls"][0]["reply"].startswith(THOUGHT)


@pytest.mark.filterwarnings("ignore:`stream_events")
def test_protocol_events_hold_only_the_answer(provider, asked):
    provider.respond = lambda _: Reply(f"{THOUGHT}It is <12.")
    run = create_vic_graph("openai:a").stream_events(asked, context=DIRECT, version="v3")
    seen = [("".join(message.text), message.output.text) for message in run.messages]
    assert seen == [("It is <12.", "It is <12.")]
    assert run.output["trace"]["calls"][0]["reply"].startswith(THOUGHT)


def test_reasoning_that_the_template_opened_is_held_back_once_it_is_expected(asked):
    def graph(name):
        reply = AIMessage("Is it 13? No.\n</think>\nIt is 12.")
        return create_vic_graph(FakeVisionModel(lambda _: reply, model_name=name))

    assert "".join(streamed(graph("Qwen3-VL-8B-Thinking"), asked)[0]) == "It is 12."
    unknown = graph("unknown")
    first, second = ("".join(streamed(unknown, asked)[0]) for _ in range(2))
    assert first.endswith(second)
    assert second == "It is 12."


@pytest.mark.parametrize(
    "form",
    [
        "{answer}",
        "<think>{thought}</think>{answer}",
        "<think> is it {thought}</think>\n<answer>{answer}</answer>",
        "[THINK]{thought}[/THINK]{answer}",
        "<|channel|>analysis<|message|>{thought}<|end|><|start|>assistant<|channel|>final"
        "<|message|>{answer}<|return|>",
        "<think>{thought}</think><|begin_of_box|>{answer}<|end_of_box|>",
    ],
)
@pytest.mark.parametrize("answer", ["12", "Here is one: a < b, in [1].", 'It says "<think>" here.'])
def test_however_a_reply_is_split_its_pieces_spell_the_answer(form, answer):
    rng = random.Random(0)
    for _ in range(20):
        raw = form.format(thought="Perhaps 13? " * rng.randint(1, 30), answer=answer)
        cuts = sorted({0, len(raw), *rng.choices(range(len(raw)), k=rng.randint(0, len(raw)))})
        reply = PartialReply()
        pieces = [reply.add(raw[start:end]) for start, end in pairwise(cuts)]
        assert "".join([*pieces, reply.add("", is_last=True)]) == answer
