"""`response_format` through each provider's own structured output."""

import datetime
import math

import pytest
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from tests.support.provider import Reply, usual_reply
from vic_graph import VicModelError, ask, create_vic_graph


class Item(BaseModel):
    name: str


class Receipt(BaseModel):
    total: float
    date: datetime.date | None = None
    items: list[Item]


WRITTEN = '{"total": 12.5, "date": "2024-03-01", "items": [{"name": "Tea"}]}'
RECEIPT = Receipt.model_validate_json(WRITTEN)
MODELS = {
    "openai": lambda: "openai:gpt-5.4-mini",
    "responses": lambda: ChatOpenAI(model="gpt-test", use_responses_api=True),
    "gemini": lambda: "google_genai:gemini-3-test",
    "compatible server": lambda: "openai:SmolVLM-500M.gguf",
}


@pytest.fixture(params=MODELS)
def graph(request, provider):
    return create_vic_graph(MODELS[request.param](), response_format=Receipt)


def test_only_the_answering_call_gets_the_schema(run_graph, provider, graph, asked):
    provider.respond = lambda r: WRITTEN if r.schema and r.images else usual_reply(r)
    assert run_graph(graph, asked)["structured_response"] == RECEIPT
    planning, looking, answering = provider.requests
    assert ("total" in str(planning.schema), looking.schema) == (False, None)
    assert list(answering.schema["properties"]) == ["total", "date", "items"]
    assert answering.images


def test_a_reply_cut_off_at_the_token_limit_gets_one_repair(run_graph, provider, graph, asked):
    replies = [Reply(WRITTEN[:-5], finish="length"), WRITTEN]
    provider.respond = lambda _: replies.pop(0)
    output = run_graph(graph, asked, strategy="direct")
    assert output["structured_response"] == RECEIPT
    assert "repaired. It was cut off at the token limit." in output["trace"]["warnings"][-1]
    assert provider.requests[0].schema == provider.requests[1].schema


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (Reply(WRITTEN[:-5], finish="length"), "token limit", 2),
        (Reply('{"total": "much", "items": []}'), "total", 2),
        (Reply(WRITTEN, finish="safety"), "safety filter", 1),
    ],
)
def test_half_an_object_is_never_returned(
    run_graph, provider, graph, asked, reply, message, requests
):
    provider.respond = lambda _: reply
    with pytest.raises(VicModelError, match=message):
        run_graph(graph, asked, strategy="direct")
    assert len(provider.requests) == requests


def test_each_field_is_rated_by_its_own_tokens(run_graph, provider, asked):
    tokens = [(t, math.log(0.4) if "2024" in t else 0.0) for t, _ in Reply(WRITTEN).tokens]
    provider.respond = lambda _: Reply(logprobs=tokens)
    graph = create_vic_graph("openai:gpt-5.4-mini", response_format=Receipt)
    fields = run_graph(graph, asked, strategy="direct", confidence="auto")["trace"]["fields"]
    assert {path: field["confidence"] for path, field in fields.items()} == {
        "total": 1,
        "date": 0.4,
        "items": 1,
    }
    assert provider.requests[0].body["response_format"]["json_schema"]["strict"]


def test_a_model_without_structured_output_reads_the_schema_in_the_prompt(provider, image):
    provider.respond = lambda _: f"Here it is:\n```json\n{WRITTEN}\n```"
    inner = ChatOpenAI(model="a")
    model = RunnableLambda(lambda messages: inner.invoke(messages))
    result = ask(None, image, model=model, response_format=Receipt, strategy="direct")
    assert result.structured_response == RECEIPT
    (request,) = provider.requests
    assert request.schema is None
    assert '"properties"' in request.text


class Ticket(BaseModel):
    issued: datetime.datetime
    departs: datetime.time | None = None


@pytest.mark.parametrize("name", [*MODELS, "claude"])
def test_a_time_stays_as_printed(provider, image, name):
    def respond(request):
        zone = "Z" * ("'format'" in str(request.schema))  # As decoding to RFC 3339 must.
        return f'{{"issued": "2024-03-01T09:30:00{zone}", "departs": "10:15:00{zone}"}}'

    provider.respond = respond
    model = MODELS.get(name, lambda: "claude-sonnet-4-6")()
    result = ask(None, image, model=model, response_format=Ticket, strategy="direct")
    assert result.structured_response == Ticket(issued="2024-03-01T09:30", departs="10:15")
    assert str(provider.requests[0].schema).count("only if one is shown") == 2
