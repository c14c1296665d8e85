"""The check on answers that are awkward: typed by a class, partly asked again, or said before."""

import json
from datetime import time
from decimal import Decimal

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel, Field, computed_field, field_serializer, field_validator

from tests.images.pdfs import pdf_of, shown
from tests.support.pictures import page
from tests.support.print import Print
from tests.support.replies import by_node, doubting
from vic_graph import VicInputError, ask, check, create_vic_graph

THREAD = {"configurable": {"thread_id": "1"}}


class Ticket(BaseModel):
    fare: Decimal
    leaves: time
    tip: float = 0


TICKET, SEEN = Ticket(fare="47.85", leaves="10:30"), {"fare": 47.85, "leaves": "10:30"}


@pytest.mark.parametrize("given", [TICKET, SEEN, SEEN | {"fare": "47.85"}], ids=str)
@pytest.mark.parametrize(("fare", "doubts"), [(47.85, []), (47.35, ["looks_disagree"])])
def test_how_a_class_writes_a_value_is_no_disagreement(image, given, fare, doubts):
    model = by_node(look_blind=SEEN | {"fare": fare})
    result = check(given, image, model=model, response_format=Ticket)
    assert {path: field["doubts"] for path, field in result.fields.items()} == {
        "fare": doubts,
        "leaves": [],
        "tip": [],
    }
    assert result.structured_response == TICKET


def test_nor_is_it_between_a_glance_and_a_deeper_look():
    text = json.dumps(SEEN | {"tip": None})
    model = by_node(glance=doubting(text, "null"), closer=text)
    result = ask(None, page(), model=model, response_format=Ticket, strategy="adaptive")
    assert (result.calls[-1]["node"], result.doubts) == ("closer", [])


def test_a_given_object_that_writes_other_keys_than_it_reads_comes_back_unchanged(image):
    class Bill(BaseModel):
        total: float | None = Field(None, serialization_alias="amountDue")

    result = check(Bill(total=5), image, model=by_node(look_blind={"total": 5}))
    assert (result.structured_response, result.unsure) == (Bill(total=5), False)


def test_a_given_object_is_taken_as_its_class_reads_it(image):
    class Stop(BaseModel):
        at: time = Field(validation_alias="Time")

        @field_serializer("at")
        def in_words(self, at):
            return f"{at.hour} o'clock"

    class Trip(BaseModel):
        stops: list[Stop]

        @computed_field
        def count(self) -> int:
            return len(self.stops)

    given = Trip(stops=[Stop(Time="09:00")])
    result = check(given, image, model=by_node(look_blind={"stops": [{"Time": "09:00"}]}))
    assert (result.structured_response, result.unsure) == (given, False)


def test_a_given_objects_extra_value_is_refused_and_not_passed_unchecked(image):
    class Bill(BaseModel, extra="allow"):
        total: float

    with pytest.raises(VicInputError, match="no field for vat"):
        check(Bill(total=5, vat=99), image, model=by_node(look_blind={"total": 5}))


def test_a_given_object_that_its_class_would_change_is_refused(image):
    class Bill(BaseModel):
        cents: float

        @field_validator("cents")
        @classmethod
        def from_dollars(cls, value):
            return value * 100

    with pytest.raises(VicInputError, match="as a dict"):
        check(Bill(cents=5), image, model=by_node(look_blind={"cents": 5}))


def test_a_given_value_that_has_no_field_is_refused(image):
    with pytest.raises(VicInputError, match="no field for toll"):
        check(SEEN | {"toll": 3}, image, model=by_node(look_blind=SEEN), response_format=Ticket)


@pytest.mark.parametrize(("seen", "unsure"), [({"tea": 2}, False), ({"tea": 2, "jam": 3}, True)])
def test_an_entry_that_a_dict_lacks_is_a_doubt(image, seen, unsure):
    class Menu(BaseModel):
        prices: dict[str, float]

    model = by_node(look_blind={"prices": seen})
    assert check(Menu(prices={"tea": 2}), image, model=model).unsure is unsure


def test_a_given_answer_that_cannot_tell_is_unchecked(image):
    model = by_node(look_blind="I can't tell", list_claims={"claims": []})
    result = check("I can't tell.", image, question="How many dogs?", model=model)
    assert result.doubts == ["unchecked"]


@pytest.mark.parametrize("schema", [None, Ticket])
def test_a_blind_look_is_not_shown_the_answer_in_an_earlier_turn(image, schema):
    said = json.dumps(SEEN) if schema else "The fare is 47.85."
    graph = create_vic_graph(model := by_node(direct=said), response_format=schema)
    asked = {"question": "What is the fare?", "images": [image]}
    messages = graph.invoke(asked, context={"strategy": "direct"})["messages"]
    given = SEEN if schema else "47.85"
    checked = graph.invoke({"messages": [*messages, ("user", "Really?")], "given_answer": given})
    assert any("not shown earlier replies" in each for each in checked["trace"]["warnings"])
    look = next(call for call in model.calls if call.node == "look_blind")
    assert "What is the fare?" in look.text
    assert "47.85" not in look.text


def test_an_object_of_nulls_and_empty_lists_gets_a_blind_look():
    class Order(BaseModel):
        buyer: str | None
        notes: list[str]

    model = by_node(direct={"buyer": None, "notes": []}, look_blind={"buyer": "Jo", "notes": []})
    assert Print().ask(None, model, response_format=Order).fields["buyer"]["unsure"]


def test_the_print_is_weighed_with_the_fields_that_were_not_asked_again():
    class Bill(BaseModel):
        net: float
        gross: float

    sheet, again = Print("Net | 38.00", "To pay | 47.85", "Thank you"), {"gross": 38.0}
    model = by_node(glance={"net": 38.0, "gross": 99.0}, closer=again, look_blind=again)
    result = sheet.ask(None, model, response_format=Bill, strategy="adaptive", on_doubt="closer")
    assert (result.structured_response.gross, result.doubts) == (38.0, ["not_printed"])


def test_a_fork_after_a_deeper_look_asks_for_every_field_again():
    text = json.dumps(SEEN)
    model = by_node(glance=doubting(text, "85"), closer=text, reflect_answer=text)
    graph = create_vic_graph(model, response_format=Ticket, checkpointer=InMemorySaver())
    graph.invoke({"images": [page()]}, THREAD, context={"strategy": "adaptive"})
    graph.update_state(THREAD, {"steps": ["Read the ticket."]}, as_node="plan")
    graph.invoke(None, THREAD)
    assert "leaves" in next(call.text for call in model.calls if call.node == "reflect_answer")


def lease(**facts):
    return pdf_of(*(shown(facts.get(f"page_{n}", "The parties agree.")) for n in range(1, 41)))


@pytest.mark.parametrize(("main", "doubts"), [(True, ["pages_unseen"]), (False, [])])
def test_one_printed_claim_does_not_vouch_for_another_on_pages_unseen(main, doubts):
    rent = {"text": "The rent is 912.50.", "step": "Read the monthly rent.", "printed": "912.50"}
    pets = {"text": "Pets go unmentioned.", "step": "Find any rule on pets.", "main": main}
    model = by_node(
        list_claims={"claims": [rent, pets]},
        look_blind={"findings": ["912.50", "None."]},
        weigh_claims={"verdicts": ["supported"] * 2},
    )
    result = check(
        "It is 912.50, and pets go unmentioned.",
        lease(page_37="Monthly rent: 912.50"),
        question="What is the monthly rent?",
        model=model,
        evidence=True,
        max_image_side=256,
    )
    assert result.doubts == doubts


def test_a_value_on_a_page_that_the_glance_lacked_is_no_disagreement():
    class Lease(BaseModel):
        rent: float | None

    found = {"rent": 912.5}
    model = by_node(
        glance={"rent": None},
        look_blind=[{"rent": None}, found],
        plan={"steps": ["Find the monthly payment."]},
        reflect_answer=found,
    )
    document = lease(page_37="Monthly payment: 912.50")
    settings = {"strategy": "adaptive", "evidence": True, "max_image_side": 256}
    result = ask(None, document, model=model, response_format=Lease, **settings)
    assert result.structured_response.rent == 912.5
    assert "looks_disagree" not in result.doubts
