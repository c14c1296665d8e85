"""Sure means checked: an answer's claims are listed, looked at blind, and weighed."""

import json

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel, model_validator

from tests.support.pictures import page
from tests.support.print import Print, claiming, has_text
from tests.support.replies import NoJson, by_node
from vic_graph import VicInputError, acheck, ask, check, create_vic_graph
from vic_graph.testing import FakeVisionModel, rated_reply

ANSWER = "Two dogs lie on a red sofa, in front of a window."
DOGS = {"text": "There are two dogs.", "main": True, "step": "Count the dogs.", "printed": None}
SOFA = {"text": "The sofa is red.", "main": False, "step": "Name the sofa's colour."}
OWED = {"text": "The total is 47.85.", "step": "Read the total.", "printed": "47.85"}
CHECKING = ["list_claims", "look_blind", "weigh_claims"]


def checker(claims, verdicts, findings=None, **more):
    findings = findings or [f"Finding {number}." for number, _ in enumerate(verdicts)]
    return by_node(
        list_claims={"claims": claims},
        look_blind={"findings": findings},
        weigh_claims={"verdicts": verdicts},
        **more,
    )


def labels(result):
    return [call["node"] for call in result.calls]


@pytest.mark.parametrize(
    ("verdicts", "doubts"),
    [
        (["supported", "supported"], []),
        (["supported", "unchecked"], []),
        (["unchecked", "supported"], ["unchecked"]),
        (["supported", "contradicted"], ["contradicted"]),
        (["contradicted", "supported"], ["contradicted"]),
    ],
)
def test_every_main_claim_must_be_supported_and_none_contradicted(image, verdicts, doubts):
    result = check(ANSWER, image, model=checker([DOGS, SOFA], verdicts), accept_above=0)
    assert (result.answer, result.doubts, result.unsure) == (ANSWER, doubts, bool(doubts))
    assert (labels(result), result.route) == (CHECKING, "given")
    assert result.claims == [
        {
            "text": claim["text"],
            "main": claim["main"],
            "verdict": verdict,
            "finding": f"Finding {n}.",
            "sources": [],
        }
        for n, (claim, verdict) in enumerate(zip([DOGS, SOFA], verdicts, strict=True))
    ]


async def test_only_the_look_has_the_image_and_it_has_only_the_steps(image):
    model = checker([DOGS, SOFA], ["supported"] * 2)
    await acheck(ANSWER, image, question="What is going on?", model=model)
    listing, looking, weighing = model.calls
    assert [len(call.images) for call in model.calls] == [0, 1, 0]
    assert all(words in listing.text for words in (ANSWER, "going on"))
    assert "Count the dogs." in looking.text
    assert not any(words in looking.text for words in ("two", "Two", "red ", "going on"))
    assert all(words in weighing.text for words in (DOGS["text"], "Finding 0."))


@pytest.mark.parametrize(
    "step", ["Check that the total reads 47.85.", "Check: the total is 47.85", "Is it $47.85?"]
)
def test_no_step_gives_the_value_away(image, step):
    model = checker([OWED | {"step": step}], ["supported"])
    result = check("All in all, you owe 47.85 now.", image, model=model)
    assert "47.85" not in model.calls[1].text
    assert "gave its claim away" in result.warnings[0]


def test_a_figure_that_only_says_which_item_is_meant_stays_in_its_step(image):
    claim = {"text": "Seat 12 is empty.", "step": "Say who sits in seat 12, if anyone."}
    model = checker([claim], ["supported"])
    result = check("Nobody is sitting in that seat.", image, question="Is 12 free?", model=model)
    assert (claim["step"] in model.calls[1].text, result.warnings) == (True, [])


@pytest.mark.parametrize("broken", CHECKING)
def test_a_reply_that_cannot_be_read_is_unchecked_and_says_so(image, broken):
    inner = checker([DOGS, SOFA], ["supported"] * 2)
    model = FakeVisionModel(lambda call: "Sure!" if call.node == broken else inner.respond(call))
    result = check(ANSWER, image, model=model)
    assert (result.doubts, len(result.warnings)) == (["unchecked"], 1)


@pytest.mark.parametrize("claims", [[], [SOFA]])
def test_an_answer_with_no_main_claim_is_unchecked(image, claims):
    assert check(ANSWER, image, model=checker(claims, ["supported"])).doubts == ["unchecked"]


@pytest.mark.parametrize(("main", "doubts"), [(12, []), (13, ["unchecked"])])
def test_twelve_claims_are_checked_and_the_main_ones_first(image, main, doubts):
    model = checker([SOFA] * 3 + [DOGS] * main, ["supported"] * 12)
    result = check(ANSWER, image, model=model)
    assert (result.doubts, len(result.claims), len(result.warnings)) == (doubts, main, 1)
    assert "sofa" not in model.calls[1].text


def test_a_text_with_no_spaces_is_prose_too(image):
    model = checker([DOGS], ["contradicted"])
    assert check("两只狗躺在窗前的红色沙发上。", image, question="这是什么？", model=model).claims


@pytest.mark.parametrize(("seen", "doubts"), [("two", []), ("3", ["looks_disagree"])])
def test_a_short_answer_is_its_own_claim(image, seen, doubts):
    model = by_node(look_blind=seen)
    result = check("2", image, question="How many dogs?", model=model)
    assert (result.doubts, labels(result), result.claims) == (doubts, ["look_blind"], [])
    assert result.warnings == ['The answer: A blind look read "3".'] * len(doubts)


def test_an_open_question_rightly_answered_costs_four_calls_and_two_images(image):
    model = checker([DOGS], ["supported"], glance=AIMessage(ANSWER))
    result = ask("What is going on?", image, model=model, strategy="adaptive")
    assert (labels(result), result.unsure) == (["glance", *CHECKING], False)
    assert sum(len(call.images) for call in model.calls) == 2


def test_surer_tokens_rank_higher_and_tokens_alone_take_one_call(image):
    def rated(chance, confidence="auto"):
        model = checker([DOGS], ["supported"], direct=rated_reply(ANSWER, chance))
        return ask("?", image, model=model, strategy="direct", confidence=confidence)

    assert 0.95 < rated(0.5).confidence < rated(0.9).confidence < 1
    assert (labels(rated(0.5, "tokens")), rated(0.5, "tokens").confidence) == (["direct"], 0.5)


def test_a_deeper_look_is_told_the_finding_and_no_request_is_sent_twice(image):
    better = ANSWER.replace("Two", "Three")
    model = by_node(
        glance=ANSWER,
        reflect_answer=better,
        list_claims=[{"claims": [DOGS]}, {"claims": [DOGS | {"text": "There are three dogs."}]}],
        look_blind={"findings": ["I count three."]},
        weigh_claims=[{"verdicts": ["contradicted"]}, {"verdicts": ["supported"]}],
    )
    result = ask("What is going on?", image, model=model, strategy="adaptive")
    assert (result.answer, result.unsure, result.glance["answer"]) == (better, False, ANSWER)
    assert "I count three." in next(c.text for c in model.calls if c.node == "reflect_answer")
    assert [call["node"] for call in result.reused] == ["look_blind"]
    assert len({call.text for call in model.calls}) == len(model.calls)


def test_it_goes_no_deeper_for_an_answer_that_claims_nothing():
    model = checker([], [], glance="That is a matter of taste, I would say.")
    result = ask("Is it nice?", page(), model=model, strategy="adaptive")
    assert (labels(result), result.doubts) == (["glance", "list_claims"], ["unchecked"])


def test_a_given_answer_never_goes_deeper_and_joins_the_conversation(image):
    graph = create_vic_graph(checker([DOGS], ["contradicted"]), checkpointer=InMemorySaver())
    thread, adaptive = {"configurable": {"thread_id": "1"}}, {"strategy": "adaptive"}
    given = {"question": "What is going on?", "images": [image], "given_answer": ANSWER}
    output = graph.invoke(given, thread, context=adaptive)
    assert [call["node"] for call in output["trace"]["calls"]] == CHECKING
    assert (output["messages"][-1].text, output["trace"]["unsure"]) == (ANSWER, True)
    assert graph.invoke({"messages": "Red?"}, thread)["trace"]["route"] == "vic"


def checked_on_a_receipt(text, claims, verdicts=("supported",)):
    receipt = Print()
    model = checker(claims, list(verdicts))
    return check(text, receipt.image(), model=model, evidence=True, reader=receipt), model


def test_the_print_and_a_look_with_only_pixels_bear_out_a_given_claim():
    result, model = checked_on_a_receipt("All in all, you owe 47.85 now.", [OWED])
    assert (result.unsure, result.claims[0]["sources"][0]["text"]) == (False, "TOTAL 47.85")
    assert result.sources == result.claims[0]["sources"]
    assert not any(map(has_text, model.calls))


@pytest.mark.parametrize(
    "claim",
    [
        OWED | {"printed": "38.00"},
        {"text": "No tax is shown.", "step": "Read the tax, if there is any."},
    ],
)
def test_a_claim_that_the_print_contradicts_needs_no_look(claim):
    result, _ = checked_on_a_receipt("This is what the receipt has to say.", [claim])
    assert (result.doubts, labels(result)) == (["contradicted"], ["list_claims"])
    assert result.claims[0]["finding"] in ("TOTAL 47.85", "Tax 9.85")


def test_a_figure_that_is_not_printed_is_unsure_whatever_the_look_says():
    fee = {"text": "The fee is 3.17.", "main": False, "step": "Read the fee.", "printed": "3.17"}
    text = "You owe 47.85, with a fee of 3.17."
    assert checked_on_a_receipt(text, [OWED, fee], ["supported"] * 2)[0].doubts == ["not_printed"]


class Bill(BaseModel):
    total: float
    tax: float | None = None

    @model_validator(mode="after")
    def tax_is_less(self):
        assert (self.tax or 0) < self.total, "the tax must be less"
        return self


@pytest.mark.parametrize(("tax", "doubts"), [(9.85, []), (8.95, ["looks_disagree"])])
def test_an_object_is_checked_field_by_field_and_comes_back_unchanged(image, tax, doubts):
    model, bill = by_node(look_blind={"total": 47.85, "tax": 9.85}), Bill(total=47.85, tax=tax)
    result = check(bill, image, model=model)
    assert (result.structured_response, labels(result)) == (bill, ["look_blind"])
    assert (result.fields["total"]["doubts"], result.fields["tax"]["doubts"]) == ([], doubts)
    assert "47.85" not in model.calls[0].text


def test_a_dict_that_breaks_a_rule_is_unsure_and_not_repaired(image):
    given = {"total": 1, "tax": 2}
    result = check(given, image, model=by_node(look_blind=given), response_format=Bill)
    assert (json.loads(result.answer), result.structured_response) == (given, None)
    assert (result.doubts, labels(result)) == (["rule_failed"], ["look_blind"])
    assert "the tax must be less" in result.warnings[0]


@pytest.mark.parametrize(
    ("given", "keywords", "message"),
    [
        ("", {}, "no answer to check"),
        (" \n", {}, "An answer to check has"),
        ("x" * 1_000_000, {}, "An answer to check has"),
        ({"total": 1}, {}, "give its response_format"),
        (47.85, {}, "give it as text"),
        ({"total": "much"}, {"response_format": Bill}, "does not fit its schema"),
    ],
    ids=["empty", "blank", "huge", "dict", "number", "invalid"],
)
def test_what_cannot_be_checked_is_refused_before_any_call(image, given, keywords, message):
    model = FakeVisionModel()
    with pytest.raises(VicInputError, match=message):
        check(given, image, model=model, **keywords)
    assert not model.calls


def test_the_default_fake_bears_out_any_text(image):
    assert not check(ANSWER, image, model=FakeVisionModel()).unsure


def test_a_very_small_model_asks_after_each_thing_and_leaves_the_rest_unchecked(image):
    def respond(call):
        if call.node == "list_claims":
            return "a dog, a sofa, a kettle"
        return rated_reply("No." if "sofa" in call.text else "Yes.", 0.99)

    result = check(ANSWER, image, model=NoJson(respond, model_name="fake-500M"))
    assert [(claim["text"], claim["verdict"]) for claim in result.claims] == [
        ("The image shows a dog.", "supported"),
        ("The image shows a sofa.", "contradicted"),
        ("All else that it says.", "unchecked"),
    ]


def test_looks_at_an_object_repeat_no_request(image):
    model = FakeVisionModel(lambda _: '{"total": 47.85}')
    ask(None, image, model=model, response_format=Bill, strategy="adaptive")
    assert len({(call.text, call.images[0]["base64"]) for call in model.calls}) == 3


def test_a_name_that_the_reader_misread_keeps_its_letters_and_gets_its_source():
    result = Print("Martina Castlllo").ask("Who signed?", "Martina Castillo")
    assert (result.answer, result.sources[0]["text"]) == ("Martina Castillo", "Martina Castlllo")


def test_a_claimed_name_that_the_reader_misread_gets_its_source_too():
    said = "The letter is signed by Martina Castillo, at its foot."
    claim = ("Martina Castillo signed.", "Read the signature.", "Martina Castillo")
    result = Print("Martina Castlllo").ask("Who signed?", claiming(said, claim))
    assert [source["text"] for source in result.claims[0]["sources"]] == ["Martina Castlllo"]
    assert (result.sources, result.unsure) == (result.claims[0]["sources"], False)


@pytest.mark.parametrize(
    ("said", "claims", "doubts"),
    [
        ("I can't see an image.", [], ["unchecked"]),
        ("Sorry, I can't do that.", [], ["unchecked"]),
        ("I can't see a dog.", [{"text": "There is no dog.", "step": "Name any animals."}], []),
    ],
)
def test_a_short_refusal_is_sure_only_if_it_claims_something(image, said, claims, doubts):
    model = checker(claims, ["supported"], direct=said)
    own = ask("Where is the dog?", image, model=model, strategy="direct", confidence="auto")
    given = check(said, image, question="Where is the dog?", model=model)
    assert own.doubts == given.doubts == doubts


def test_an_inner_reply_may_give_its_option_in_another_letter_case(image):
    model = checker(
        [DOGS],
        ["Supported"],
        route={"route": "Direct"},
        name_premises={"premises": ["a sofa"]},
        check_premises={"things": [{"shown": "Yes"}]},
        direct=ANSWER,
    )
    result = ask("What is on the sofa?", image, model=model, strategy="auto", check_premises=True)
    assert (result.route, result.doubts, result.warnings) == ("direct", [], [])
