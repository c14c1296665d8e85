"""Claude, through its own SDK, against a loopback server that keeps its limits."""

import json
from typing import Literal

import pytest
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI
from pydantic import BaseModel, create_model

from tests.support.pictures import picture
from tests.support.provider import Reply
from tests.support.provider_rules import size_of
from vic_graph import VicModelError, ask, create_vic_graph
from vic_graph.models import CallOptions, handle_for, resolve_model

pytest.importorskip("langchain_anthropic")

CLAUDE = "anthropic:claude-sonnet-4-6"


class Part(BaseModel):
    parts: list["Part"]


def optional_fields(count):
    return {f"field{n}": (int | None, None) for n in range(count)}


@pytest.mark.parametrize(
    ("fields", "value", "in_prompt"),
    [
        ({"taxes": dict[str, float]}, {"taxes": {"VAT": 1.5}}, True),
        ({"items": list}, {"items": ["Tea", 2]}, True),
        ({"part": Part}, {"part": {"parts": [{"parts": []}]}}, True),
        (optional_fields(17), dict.fromkeys(optional_fields(17), 1), True),
        (optional_fields(16), dict.fromkeys(optional_fields(16), 1), False),
        ({"items": list[str]}, {"items": ["Tea"]}, False),
    ],
)
def test_a_schema_that_its_api_cannot_hold_goes_into_the_prompt(
    run_graph, provider, asked, fields, value, in_prompt
):
    provider.respond = lambda _: json.dumps(value)
    graph = create_vic_graph(CLAUDE, response_format=create_model("Receipt", **fields))
    assert run_graph(graph, asked, strategy="direct")["structured_response"].model_dump() == value
    (request,) = provider.requests
    assert (request.schema is None, '"properties"' in request.text) == (in_prompt, in_prompt)


def test_as_a_fallback_it_gets_such_a_schema_too(provider, image):
    provider.respond = lambda r: Reply(status=404) if r.model == "a" else '{"taxes": {"VAT": 1}}'
    model = ChatOpenAI(model="a").with_fallbacks([resolve_model(CLAUDE)])
    schema = create_model("Receipt", taxes=dict[str, float])
    ask(None, image, model=model, response_format=schema, strategy="direct")
    assert provider.requests[-1].schema is None
    assert '"properties"' in provider.requests[-1].text


@pytest.mark.parametrize(("count", "width", "warnings"), [(20, 2048, 0), (21, 2000, 1)])
async def test_many_images_are_sent_within_its_limit(provider, count, width, warnings):
    messages = [HumanMessage([picture("red", (2048, 64))] * count)]
    reply = await handle_for(CLAUDE).acall(messages, {}, CallOptions("closer"))
    assert [size_of(data)[0] for data in provider.requests[0].images] == [width] * count
    assert ["shrunk" in warning for warning in reply.require()] == [True] * warnings


@pytest.mark.parametrize("as_class", [True, False])
def test_an_option_in_another_letter_case_needs_no_repair(provider, image, as_class):
    method, unit = Literal["Direct debit", "Card"], Literal["mW", "MW"]
    schema = create_model("Form", paid=method | None, offered=list[method], unit=unit)
    schema = schema if as_class else schema.model_json_schema()
    provider.respond = lambda _: '{"paid": "direct Debit", "offered": ["CARD"], "unit": "MW"}'
    result = ask(None, image, model=CLAUDE, response_format=schema, strategy="direct")
    assert json.loads(result.answer) == {"paid": "Direct debit", "offered": ["Card"], "unit": "MW"}
    assert len(provider.requests) == 1

    provider.respond = lambda _: '{"paid": null, "offered": [], "unit": "mw"}'
    with pytest.raises(VicModelError, match="unit"):
        ask(None, image, model=CLAUDE, response_format=schema, strategy="direct")
