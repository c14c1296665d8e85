import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
from pydantic import BaseModel, model_validator

from tests.support.replies import by_node, doubting
from vic_graph import VicInputError, VicSettings, ask, create_vic_graph
from vic_graph.testing import rated_reply

THREAD = {"configurable": {"thread_id": "1"}}


class Line(BaseModel):
    amount: float


class Bill(BaseModel):
    shop: str
    total: float
    lines: list[Line]

    @model_validator(mode="after")
    def adds_up(self):
        assert self.total == sum(line.amount for line in self.lines), "the lines must add up"
        return self


def bill(total, *amounts):
    return {"shop": "Acme", "total": total, "lines": [{"amount": amount} for amount in amounts]}


def started(image, reply, schema=Bill, review="unsure"):
    model = by_node(direct=reply)
    settings = VicSettings(strategy="direct", review_answer=review)
    graph = create_vic_graph(
        model, response_format=schema, settings=settings, checkpointer=InMemorySaver()
    )
    output = graph.invoke({"question": "?", "images": [image]}, THREAD)
    model.respond = lambda _: pytest.fail("Resuming made a call.")
    return output, lambda decision: graph.invoke(Command(resume=decision), THREAD)


def shown(output):
    (stop,) = output["__interrupt__"]
    return stop.value


def test_a_person_sees_each_unsure_leaf_and_corrects_it(image):
    output, resume = started(image, doubting(json.dumps(bill(8, 3, 5)), "5"))
    leaf = {"path": "lines.1.amount", "value": 5, "confidence": 0.3, "sources": []}
    assert shown(output)["answer"] == bill(8, 3, 5)
    assert shown(output)["unsure"] == [leaf | {"doubts": ["low_probability"]}]
    assert "answer" not in output

    corrections = {"lines.1.amount": 6.0, "total": 9}
    output = resume(corrections)
    assert output["structured_response"] == Bill(**bill(9, 3, 6))
    assert json.loads(output["messages"][-1].text) == bill(9, 3, 6)
    trace = output["trace"]
    assert (trace["review"]["answer"], trace["review"]["corrections"]) == (
        bill(8, 3, 5),
        corrections,
    )
    assert (trace["unsure"], trace["doubts"]) == (False, [])


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ({"total": "much"}, "total"),
        ({"total": 99}, "must add up"),
        ({"totl": 8}, "no field 'totl'"),
        ({"lines.7.amount": 1}, "no field"),
        ({"lines": [], "lines.1.amount": 1}, "removed"),
        ("8", "values by path"),
        (False, "values by path"),
    ],
)
def test_a_bad_correction_asks_again_with_the_reason(image, bad, reason):
    output, resume = started(image, bill(8, 3, 5), review="always")
    assert shown(output)["unsure"] == []
    assert reason in shown(resume(bad))["error"]
    assert resume({"shop": "Apex"})["structured_response"].shop == "Apex"


def test_the_good_part_of_a_bad_correction_is_kept(image):
    _, resume = started(image, bill(8, 3, 5), review="always")
    assert shown(resume({"shop": "Apex", "total": "much"}))["answer"]["shop"] == "Apex"
    assert resume(True)["trace"]["review"]["corrections"] == {"shop": "Apex"}


def test_an_object_that_only_broke_a_rule_goes_to_the_person(image):
    output, resume = started(image, bill(8, 3, 6))
    assert "must add up" in shown(output)["error"]
    (whole,) = shown(output)["unsure"]
    assert (whole["path"], whole["doubts"]) == (None, ["rule_failed"])
    assert "must add up" in whole["message"]
    assert shown(output)["action_requests"][0]["description"].count("must add up") == 1
    assert "must add up" in shown(resume(True))["error"]
    assert resume({"lines": [{"amount": 8}]})["structured_response"] == Bill(**bill(8, 8))


@pytest.mark.parametrize(
    ("decision", "answer"), [(True, "41.85"), ("47.85", "47.85"), (47.85, "47.85")]
)
def test_a_text_answer_is_accepted_or_corrected(image, decision, answer):
    output, resume = started(image, rated_reply("41.85", 0.4), None)
    assert [leaf["path"] for leaf in shown(output)["unsure"]] == [None]
    assert "right text" in shown(resume({"total": 1}))["error"]
    output = resume(decision)
    assert (output["answer"], output["trace"]["review"]["answer"]) == (answer, "41.85")


def test_a_sure_answer_does_not_stop(image):
    output, _ = started(image, "47.85", None)
    assert (output["answer"], "review" in output["trace"]) == ("47.85", False)


@pytest.mark.parametrize("strategy", ["vic", "direct", "cot", "mutual", "adaptive"])
async def test_as_a_subgraph_only_the_reviewed_answer_is_streamed(image, strategy):
    answerers = ("reflect_answer", "direct", "cot", "reconcile", "glance")
    model = by_node(**dict.fromkeys(answerers, rated_reply("A guess.", 0.4)))
    vic = create_vic_graph(model, settings=VicSettings(strategy=strategy, review_answer="unsure"))
    parent = StateGraph(MessagesState).add_node("vic", vic).add_edge(START, "vic")
    graph = parent.compile(InMemorySaver())

    async def streamed(inputs):
        events = graph.astream(inputs, THREAD, stream_mode="messages", subgraphs=True)
        return "".join([chunk.text async for _, (chunk, _) in events])

    assert await streamed({"messages": [("user", [image, {"type": "text", "text": "?"}])]}) == ""
    assert await streamed(Command(resume="Red.")) == "Red."


def test_it_needs_a_checkpointer(image):
    with pytest.raises(VicInputError, match="review_answer needs a checkpointer"):
        ask("?", image, model=by_node(), review_answer="unsure")


@pytest.mark.parametrize("read", [bill(8, 3, 5), bill(8, 3, 4)], ids=["valid", "breaks the rule"])
def test_corrections_that_fit_only_together_outlive_a_slip_beside_them(image, read):
    _, resume = started(image, read, review="always")
    assert "shp" in shown(resume({"lines.1.amount": 6, "total": 9, "shp": "Apex"}))["error"]
    expected = Bill(**bill(9, 3, 6) | {"shop": "Apex"})
    assert resume({"shop": "Apex"})["structured_response"] == expected


def test_a_correction_that_crashes_a_validator_asks_again(image):
    class Priced(BaseModel):
        currency: str

        @model_validator(mode="after")
        def has_a_rate(self):
            return {"EUR": self, "USD": self}[self.currency]

    _, resume = started(image, {"currency": "USD"}, Priced, "always")
    assert "KeyError" in shown(resume({"currency": "EURO"}))["error"]
    assert resume({"currency": "EUR"})["structured_response"].currency == "EUR"


class Tipped(BaseModel):
    total: float
    tip: float

    @model_validator(mode="after")
    def tip_is_less(self):
        assert self.tip <= self.total
        return self


def test_a_refused_correction_that_is_no_longer_shown_does_not_come_back(image):
    _, resume = started(image, {"total": 7.85, "tip": 5}, Tipped, "always")
    assert shown(resume({"tip": 47.85}))["answer"] == {"total": 7.85, "tip": 5}
    assert resume({"total": 47.85})["structured_response"] == Tipped(total=47.85, tip=5)


def test_a_correction_is_shown_though_the_rule_still_fails(image):
    _, resume = started(image, bill(8, 3, 6))
    assert shown(resume({"shop": "Apex"}))["answer"] == bill(8, 3, 6) | {"shop": "Apex"}
