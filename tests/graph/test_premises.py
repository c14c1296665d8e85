"""`check_premises`: what a question takes for granted is named blind, checked blind, and denied."""

import asyncio
import json
import threading

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from PIL import Image
from pydantic import BaseModel, model_validator

from tests.support.replies import NoJson, by_node, with_tokens
from vic_graph import VicSettings, create_vic_graph, load_image
from vic_graph.cli import main
from vic_graph.strategies import most_calls
from vic_graph.testing import FakeVisionModel, rated_reply

QUESTION = "Why is the red Delete button greyed out?"
BUTTON = 'a red "Delete" button'
INVENTED, DENIAL = "Because it is in use.", "There is no red Delete button, only Save."
PLAN = {"steps": ["Find the toolbar."], "answer_format": "Answer in a sentence."}
SMALL_IMAGE = load_image(Image.new("RGB", (64, 64), "white"))
STRATEGIES = ["vic", "direct", "cot", "auto", "mutual", "adaptive"]


@pytest.fixture(scope="module")
def large_image():
    return load_image(Image.linear_gradient("L").resize((2000, 1500)))


def capable(*verdicts, premises=(BUTTON,), answer=INVENTED, denial=DENIAL, rated=0.99):
    """Its looks give these verdicts in turn, then the last again."""
    left, premises = list(verdicts), [premises] if isinstance(premises, str | dict) else premises

    def reply_to(call):
        if call.node == "route":
            return "direct"
        if call.node in ("plan", "name_premises"):
            return PLAN | ({"premises": list(premises)} if '"premises"' in call.text else {})
        seen = {"findings": ["It is at the top."]} if "Find the toolbar" in call.text else {}
        if is_checking(call):
            shown, _, finding = (left.pop(0) if len(left) > 1 else left[0]).partition(", ")
            return seen | {"things": [{"shown": shown, "finding": finding}]}
        if call.node.startswith("extract"):
            return seen if '"findings"' in call.text else "It is at the top."
        return denial if call.node == "weigh_premises" else answer

    def respond(call):
        text = reply if isinstance(reply := reply_to(call), str) else json.dumps(reply)
        return rated_reply(text, rated) if rated else text

    return FakeVisionModel(respond)


def is_checking(call):
    return "each of the things below" in call.text


def small(named, *verdicts):
    left = list(verdicts)

    def respond(call):
        if "Ask whether the thing is there" in call.text:
            return named
        if call.images and call.text.endswith("in the image? Answer yes or no."):
            return rated_reply(*(left.pop(0) if len(left) > 1 else left[0]))
        return None if call.node == "plan" else rated_reply(INVENTED, 0.99)

    return NoJson(respond, model_name="fake-500M")


def ask(model, question=QUESTION, image=SMALL_IMAGE, given=None, options=None, **settings):
    settings = VicSettings(check_premises=True, **settings)
    graph = create_vic_graph(model, settings=settings, **(options or {}))
    return graph.invoke({"question": question, "images": [image], **(given or {})})


def nodes(output):
    return [call["node"] for call in output["trace"]["calls"]]


def streamed(model, **settings):
    graph = create_vic_graph(model, settings=VicSettings(check_premises=True, **settings))
    asked = {"question": QUESTION, "images": [SMALL_IMAGE]}
    parts = list(graph.stream(asked, stream_mode=["messages", "custom", "values"]))
    return (
        [part[0].text for mode, part in parts if mode == "messages"],
        [part for mode, part in parts if mode == "custom"],
        [part["answer"] for mode, part in parts if mode == "values" and "answer" in part],
    )


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(
    ("verdict", "holds", "answer", "doubts"),
    [
        ("yes", True, INVENTED, []),
        ("no, only Save", False, DENIAL, []),
        ("unclear", None, INVENTED, ["premise"]),
    ],
)
def test_each_verdict_in_each_strategy(strategy, verdict, holds, answer, doubts):
    output = ask(capable(verdict), strategy=strategy)
    trace = output["trace"]
    assert (output["answer"], output["messages"][-1].text) == (answer, answer)
    assert trace["premises"] == [{"text": BUTTON, "holds": holds}]
    assert (trace["doubts"], trace["unsure"], trace["warnings"]) == (doubts, bool(doubts), [])
    assert len(trace["calls"]) <= most_calls(VicSettings(strategy=strategy, check_premises=True))
    if holds is False:
        assert INVENTED not in json.dumps(trace | {"calls": []})


@pytest.mark.parametrize("extraction", ["single", "closer"])
@pytest.mark.parametrize("verdict", ["yes", "no"])
def test_vic_takes_no_extra_call_and_stays_blind(extraction, verdict):
    model = capable(verdict)
    trace = ask(model, extraction=extraction)["trace"]
    planning, looking, _ = model.calls
    assert not planning.images
    assert BUTTON in looking.text
    assert "greyed" not in looking.text
    assert trace["steps"] == ["Find the toolbar."]
    assert trace["rationales"] == ["It is at the top."]
    assert trace["premises"][0]["holds"] is (verdict == "yes")


@pytest.mark.parametrize(
    "settings", [{"extraction": "multi"}, {"extraction": "parallel"}, {"extract_prompt": "Look."}]
)
def test_a_look_that_replies_in_plain_text_leaves_the_premises_to_a_call_of_their_own(settings):
    output = ask(model := capable("no"), **settings)
    assert (nodes(output)[2:], output["answer"]) == (["check_premises", "weigh_premises"], DENIAL)
    assert "greyed" not in model.calls[2].text


def test_a_plan_that_names_no_premises_is_followed_by_a_call_that_does():
    inner, listed = capable("no"), "1. Find the toolbar.\n2. Be brief."
    output = ask(FakeVisionModel(lambda c: listed if c.node == "plan" else inner.respond(c)))
    assert (nodes(output)[:2], output["answer"]) == (["plan", "name_premises"], DENIAL)


def test_a_glance_that_already_denies_the_premise_is_kept():
    output = ask(capable("no", answer="There is no red Delete button."), strategy="adaptive")
    assert sorted(nodes(output)) == ["check_premises", "glance", "name_premises"]
    assert (output["answer"], output["trace"]["unsure"]) == (
        "There is no red Delete button.",
        False,
    )


def test_a_glance_that_denies_only_what_the_thing_does_is_not_kept():
    glance = "The red Delete button is not greyed out."
    assert ask(capable("no", answer=glance), strategy="adaptive")["answer"] == DENIAL


@pytest.mark.parametrize(
    ("given", "doubts"), [(INVENTED, ["premise"]), ("No red Delete button.", [])]
)
def test_a_given_answer_that_rests_on_a_false_premise_is_doubted_and_not_replaced(given, doubts):
    output = ask(capable("no", answer=given), given={"given_answer": given})
    assert (output["answer"], output["trace"]["doubts"]) == (given, doubts)


def test_the_check_runs_blind_beside_the_first_answer():
    meeting, inner = threading.Barrier(2, timeout=20), capable("yes")

    def respond(call):
        if call.images:
            meeting.wait()
        return inner.respond(call)

    model = FakeVisionModel(respond)
    assert ask(model, strategy="direct")["answer"] == INVENTED
    naming, checking = (call for call in model.calls if "premises" in call.node)
    assert not naming.images
    assert "greyed" not in checking.text


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_an_answer_that_assumed_a_false_premise_is_never_streamed(strategy):
    messages, events, answers = streamed(capable("no"), strategy=strategy)
    assert ("".join(messages), answers) == (DENIAL, [DENIAL])
    assert {"vic": "premises", "premises": [{"text": BUTTON, "holds": False}]} in events
    assert INVENTED not in json.dumps(events)


@pytest.mark.parametrize(
    ("strategy", "event"), [("adaptive", "glance"), ("mutual", "candidate"), ("direct", "premises")]
)
def test_an_answer_is_streamed_once_its_premises_hold(strategy, event):
    messages, events, _ = streamed(capable("yes"), strategy=strategy)
    names = [each["vic"] for each in events]
    assert "".join(messages) == INVENTED
    assert names.index("premises") <= names.index(event)


def test_a_false_premise_takes_adaptive_no_deeper():
    output = ask(capable("no", rated=0.5), strategy="adaptive")
    assert set(nodes(output)) == {"glance", "name_premises", "check_premises", "weigh_premises"}
    assert (output["answer"], output["trace"]["doubts"]) == (DENIAL, ["low_probability"])


def test_adaptive_goes_deeper_without_checking_again():
    output = ask(capable("unclear", rated=0.5), strategy="adaptive")
    assert nodes(output)[3:] == ["plan", "extract_closer", "reflect_answer"]
    assert output["trace"]["premises"] == [{"text": BUTTON, "holds": None}]
    assert "premise" in output["trace"]["doubts"]


@pytest.mark.parametrize("strategy", ["vic", "direct"])
@pytest.mark.parametrize(("closer", "answer"), [("yes", INVENTED), ("no", DENIAL)])
def test_it_looks_closer_before_denying(large_image, strategy, closer, answer):
    model = capable("no", closer)
    output = ask(model, image=large_image, strategy=strategy)
    first, second = (call for call in model.calls if is_checking(call))
    assert len(second.images) > len(first.images) == 1
    assert "greyed" not in second.text
    assert output["answer"] == answer
    assert len(output["trace"]["regions"]) == len(second.images) - 1


def test_a_premise_that_holds_costs_no_closer_look(large_image):
    assert ask(capable("yes"), image=large_image)["trace"]["regions"] == []


@pytest.mark.parametrize(("strategy", "calls"), [("vic", 3), ("direct", 2)])
def test_a_question_that_assumes_nothing_costs_no_look(strategy, calls):
    model = capable("no", premises=[])
    trace = ask(model, "Is there a dog?", strategy=strategy)["trace"]
    assert (trace["premises"], trace["warnings"], len(model.calls)) == ([], [], calls)
    assert not any(map(is_checking, model.calls))


@pytest.mark.parametrize(("strategy", "node"), [("vic", "plan"), ("direct", "name_premises")])
def test_premises_are_reused_and_checked_anew(strategy, node):
    settings = VicSettings(check_premises=True, strategy=strategy)
    graph = create_vic_graph(capable("yes", "no"), settings=settings)
    asked = {"question": QUESTION, "images": [SMALL_IMAGE]}
    first, second = graph.invoke(asked), asyncio.run(graph.ainvoke(asked))
    assert node not in nodes(second)
    assert [call["node"] for call in second["trace"]["reused"]] == [node]
    assert (first["answer"], second["answer"]) == (INVENTED, DENIAL)


def test_a_later_turn_without_the_setting_lists_no_premises():
    model = capable("no")
    graph = create_vic_graph(model, checkpointer=InMemorySaver())
    asked, thread = {"question": QUESTION, "images": [SMALL_IMAGE]}, {"thread_id": "1"}
    graph.invoke(asked, {"configurable": thread}, context={"check_premises": True})
    model.calls.clear()
    output = graph.invoke(asked, {"configurable": thread})
    assert (output["answer"], output["trace"]["premises"]) == (INVENTED, [])
    assert not any("remise" in call.text for call in model.calls)


@pytest.mark.parametrize("given", [{}, {"findings": ["At the top."]}])
@pytest.mark.parametrize(("verdict", "answer"), [("yes", INVENTED), ("no", DENIAL)])
def test_a_ready_plan_has_its_premises_checked_too(given, verdict, answer):
    chain = ["Find the toolbar.", "Be brief."]
    assert ask(capable(verdict), given={"chain": chain, **given})["answer"] == answer


def test_review_plan_shows_the_premises():
    settings = VicSettings(check_premises=True, review_plan=True)
    graph = create_vic_graph(capable("no"), settings=settings, checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    (stop,) = graph.invoke({"question": QUESTION, "images": [SMALL_IMAGE]}, config)["__interrupt__"]
    assert stop.value["premises"] == [BUTTON]
    assert (
        graph.invoke(Command(resume=["Find the toolbar.", "Be brief."]), config)["answer"] == DENIAL
    )


def test_the_denial_is_the_models_own_in_the_questions_language():
    model = capable("no, only Save", denial={"denial": "削除ボタンはありません。"})
    assert ask(model, "削除ボタンはなぜ灰色ですか？")["answer"] == "削除ボタンはありません。"
    assert "only Save" in model.calls[-1].text


@pytest.mark.parametrize(
    "reply",
    [
        INVENTED,
        "",
        "It is grey because no item is selected.",
        "Low on space.",
        "Weil kein Ton läuft.",
    ],
)
def test_a_model_that_answers_all_the_same_is_not_passed_on(reply):
    output = ask(capable("no", denial=reply))
    assert output["answer"] == 'There is no red "Delete" button in the image.'
    assert "fallback" in output["trace"]["warnings"][-1]


def test_a_denial_is_rated_by_the_word_of_its_verdict():
    inner = capable("no", rated=0.3)
    look = with_tokens(
        ('{"things": [{"shown": "', 0.4), ("no", 0.97), ('"}], "findings": ["At the top."]}', 0.2)
    )
    model = FakeVisionModel(lambda call: look if call.node == "extract" else inner.respond(call))
    assert ask(model)["trace"]["confidence"] == 0.97


@pytest.mark.parametrize(("others", "doubts"), [("no", []), ("yes", ["looks_disagree"])])
def test_without_probabilities_other_looks_rate_a_denial(others, doubts):
    output = ask(capable("no", others, rated=None))
    assert (output["answer"], output["trace"]["doubts"], len(nodes(output))) == (DENIAL, doubts, 5)


def test_the_users_rater_rates_the_denial():
    output = ask(capable("no"), options={"rater": lambda claim: 0.2 * (claim.value == DENIAL)})
    assert (output["trace"]["confidence"], output["trace"]["doubts"]) == (0.2, ["rater"])


@pytest.mark.parametrize("strategy", ["vic", "direct"])
@pytest.mark.parametrize(
    "named",
    ["a red Delete button", [f'"{QUESTION}" assumes a button']],
)
def test_premises_that_cannot_be_read_or_shown_leave_the_answer_unsure(strategy, named):
    inner = capable("yes")
    planned = json.dumps(PLAN | {"premises": named})
    model = FakeVisionModel(lambda c: inner.respond(c) if c.images else planned)
    trace = ask(model, strategy=strategy)["trace"]
    assert trace["doubts"] == ["premise"]
    assert any("no premise was checked" in warning for warning in trace["warnings"])
    assert not any(map(is_checking, model.calls))


def test_premises_past_the_fourth_are_checked_with_it():
    trace = ask(capable("yes", premises=["a cat", "a dog", "a hen", "an ox", "a pig"]))["trace"]
    assert trace["premises"][3:] == [{"text": "an ox and a pig", "holds": None}]


def test_a_default_that_takes_the_place_of_what_is_not_there_is_unsure():
    class Car(BaseModel):
        doors: int = 4

    output = ask(capable("no", answer='{"doors": 2}'), options={"response_format": Car})
    assert output["trace"]["doubts"] == ["premise"]


class Owner(BaseModel):
    name: str


class Button(BaseModel):
    reason: str | None
    owner: Owner | None
    shade: str
    window_title: str | None


FILLED = {"reason": "in use", "owner": {"name": "Al"}, "shade": "grey", "window_title": "Files"}
ON_BUTTON = {"text": BUTTON, "fields": ["reason", "owner", "shade"]}


def typed(verdict, premises, schema=Button, rated=0.99, **settings):
    model = capable(verdict, premises=premises, answer=json.dumps(FILLED), rated=rated)
    return ask(model, options={"response_format": schema}, **settings)


def doubts_of(output):
    return {path: field["doubts"] for path, field in output["trace"]["fields"].items()}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_what_depends_on_a_false_premise_is_none_or_unsure(strategy):
    output = typed("no", ON_BUTTON, strategy=strategy)
    expected = Button(reason=None, owner=None, shade="grey", window_title="Files")
    assert output["structured_response"] == expected
    assert {path for path, doubts in doubts_of(output).items() if doubts} == {"shade"}
    assert "in use" not in json.dumps(output["trace"] | {"calls": []}) + output["answer"]


@pytest.mark.parametrize("premises", [BUTTON, {"text": BUTTON, "fields": ["reason", "nonesuch"]}])
def test_every_field_depends_on_a_premise_unless_the_planner_says_which(premises):
    output = typed("no", premises, rated=0.5, strategy="adaptive")
    assert output["structured_response"].window_title is None
    assert "plan" not in nodes(output)


def test_adaptive_asks_again_only_for_what_does_not_depend_on_a_false_premise():
    output = typed("no", ON_BUTTON, rated=0.5, strategy="adaptive")
    assert output["trace"]["steps"][-1] == "Find each of these: window title (text, optional)."
    assert output["structured_response"].reason is None


def test_an_unsettled_premise_leaves_its_fields_filled_and_unsure():
    output = typed("unclear", ON_BUTTON)
    assert output["structured_response"] == Button(**FILLED)
    assert doubts_of(output) == {
        "reason": ["premise"],
        "owner.name": ["premise"],
        "shade": ["premise"],
        "window_title": [],
    }


def test_a_field_that_a_validator_needs_stays_and_is_unsure():
    class Strict(Button):
        @model_validator(mode="after")
        def has_reason(self):
            assert self.reason
            return self

    assert doubts_of(typed("no", ON_BUTTON, Strict))["reason"] == ["premise"]


def test_a_denial_erases_no_printed_value():
    lines = [{"text": "Window title: Files", "box": [0.1, 0.1, 0.9, 0.2]}]
    options = {"response_format": Button, "reader": lambda _: lines}
    output = ask(capable("no", answer=json.dumps(FILLED)), options=options, evidence=True)
    assert (output["structured_response"].reason, output["structured_response"].window_title) == (
        None,
        "Files",
    )
    assert "premise" in doubts_of(output)["window_title"]


def test_fields_alone_assume_nothing():
    model = capable("no", answer=json.dumps(FILLED))
    output = ask(model, "", options={"response_format": Button})
    assert (output["trace"]["premises"], output["trace"]["unsure"]) == ([], False)


@pytest.mark.parametrize("strategy", ["vic", "direct"])
@pytest.mark.parametrize(
    ("verdicts", "holds"),
    [
        ([("Yes.", 0.6)], True),
        ([("No.", 0.99), ("Yes.", 0.6)], True),
        ([("No.", 0.99), ("No.", 0.8)], None),
        ([("No.", 0.6), ("No.", 0.99)], False),
    ],
)
def test_a_small_model_denies_only_when_sure_up_close(large_image, strategy, verdicts, holds):
    model = small("Is there an oven?", *verdicts)
    output = ask(model, "How hot is the oven?", large_image, strategy=strategy)
    assert output["trace"]["premises"] == [{"text": "an oven", "holds": holds}]
    assert output["answer"] == ("There is no oven in the image." if holds is False else INVENTED)
    assert output["trace"]["unsure"] is (holds is None)
    assert nodes(output).count("check_premises") == len(verdicts)


def test_a_small_models_hesitant_denial_is_unsure():
    output = ask(small("Is there an oven?", ("No.", 0.97)), "How hot is the oven?")
    assert output["answer"] == "There is no oven in the image."
    assert output["trace"]["doubts"] == ["premise"]


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("Is there a dog?", "Is there a dog?"),
        ("How many dogs?", "Are there dogs?"),
        ("Does the picture contain dogs?", "Are there dogs?"),
        ("Is there a cat on the sofa?", "Is there a cat?"),
        ("Can you see the dog?", "Is there a dog?"),
        ("Is the dog visible?", "Is there a dog?"),
        ("Is the dog brown?", "Is there a brown dog?"),
        ("Describe this", "Is there a kettle?"),
        ("Describe this picture.", "Is there a picture?"),
        ("What is the dog doing?", "Sleeping."),
    ],
)
def test_a_small_model_checks_only_what_the_question_takes_as_known(question, named):
    output = ask(small(named, ("No.", 0.99)), question, strategy="direct")
    assert (output["trace"]["premises"], sorted(nodes(output))) == ([], ["direct", "name_premises"])


@pytest.mark.parametrize("question", ["How hot is the oven?", "Tell me about the oven."])
@pytest.mark.parametrize("between", [" ", "\n"])
def test_a_small_model_names_a_premise_without_seeing_how_to_answer(question, between):
    model = small("Is there an oven?", ("No.", 0.99))
    output = ask(model, f"{question}{between}Answer in one word.", strategy="direct")
    (naming,) = (call for call in model.calls if not call.images)
    assert naming[-1].text.startswith(f'"{question}"')
    assert output["answer"] == "There is no oven in the image."


def test_a_follow_ups_it_comes_from_the_conversation():
    model = small("Is there a dog?", ("No.", 0.99))
    messages = [
        HumanMessage([{"type": "text", "text": "Can you see a dog?"}, SMALL_IMAGE]),
        AIMessage("Maybe."),
        HumanMessage("What breed is it?"),
    ]
    output = create_vic_graph(model).invoke(
        {"messages": messages}, context={"check_premises": True}
    )
    assert output["answer"] == "There is no dog in the image."
    assert all("Can you see a dog?" in call[-1].text for call in model.calls if not call.images)


@pytest.mark.parametrize("strategy", ["vic", "direct"])
@pytest.mark.parametrize(
    ("premise", "printed", "verdict", "holds"),
    [
        ('a "Delete" button', "Delete", "no", True),
        ("a Delete button", "DELETE", "no", True),
        ('a "Delete" button', "Delete your account?", "no", None),
        ('a "Delete" button', "Deleted items", "no", False),
        ('a "Delete" button', "Save", "no", False),
        (BUTTON, "Delete", "no", None),
        (BUTTON, "Save", "yes", True),
        ("an invoice number", "Invoice number: 12", "unclear", True),
        ('a "Company stamp"', "Company stamp:", "no", False),
        ("a company stamp", "Company stamp", "no", False),
        ("a dog", "Beware of the dog", "no", False),
    ],
)
def test_printed_words_count_towards_a_label(strategy, premise, printed, verdict, holds):
    options = {"reader": lambda _: [{"text": printed, "box": [0.1, 0.1, 0.9, 0.2]}]}
    model = capable(verdict, premises=premise)
    trace = ask(model, options=options, strategy=strategy, evidence=True)["trace"]
    assert trace["premises"] == [{"text": premise, "holds": holds}]


def test_nothing_is_denied_while_pages_are_unseen(tmp_path):
    first, *rest = (Image.new("L", (64, 64), shade) for shade in range(20))
    first.save(tmp_path / "long.tiff", save_all=True, append_images=rest)
    output = ask(capable("no"), image=tmp_path / "long.tiff")
    assert output["trace"]["premises"] == [{"text": BUTTON, "holds": None}]


@pytest.mark.parametrize("extraction", ["single", "closer"])
def test_nothing_is_denied_while_pages_lack_a_closer_look(tmp_path, extraction):
    first, *rest = (Image.linear_gradient("L").resize((1500, 1500 + n)) for n in range(3))
    first.save(tmp_path / "scan.tiff", save_all=True, append_images=rest, compression="tiff_lzw")
    output = ask(capable("no"), image=tmp_path / "scan.tiff", extraction=extraction, max_views=2)
    assert output["trace"]["premises"] == [{"text": BUTTON, "holds": None}]


def test_vic_plan_shows_the_premises(provider, capsys):
    provider.respond = lambda _: json.dumps(PLAN | {"premises": [BUTTON]})
    assert main(["plan", QUESTION, "--planner", "openai:gpt-test", "--check-premises"]) == 0
    assert (
        capsys.readouterr().out
        == f"Premises: {BUTTON}\n1. Find the toolbar.\n2. Answer in a sentence.\n"
    )


@pytest.mark.parametrize(
    ("premise", "denial"),
    [
        ("a hat on the man", "The man is not wearing a hat. He has short hair."),
        ("a Q5 bar", "The chart doesn't include a Q5 bar; it ends at Q4."),
        ("a yellow taxi", "The image shows a white van, not a yellow taxi."),
        ("a yellow taxi", "I'm not seeing a yellow taxi."),
        ("en gul taxi", "Det finns ingen gul taxi i bilden."),
    ],
)
def test_a_denial_in_the_models_own_words_is_kept(premise, denial):
    assert ask(capable("no", premises=premise, denial={"denial": denial}))["answer"] == denial


@pytest.mark.parametrize(
    ("other", "verdict", "doubts"),
    [
        ("unclear", "supported", ["premise"]),
        ("yes", "contradicted", ["contradicted"]),
        ("yes", "supported", []),
    ],
)
@pytest.mark.parametrize("rest", ["The bus is number 38.", "The bus is going to the airport."])
def test_what_a_denial_goes_on_to_say_is_checked(rest, other, verdict, doubts):
    model = by_node(
        plan=PLAN | {"premises": ["a yellow taxi", "a red bus"]},
        extract={"things": [{"shown": "no"}, {"shown": other}], "findings": ["Blurred."]},
        weigh_premises={"denial": "There is no yellow taxi.", "rest": rest},
        weigh_claims={"verdicts": [verdict]},
    )
    assert ask(model, "What are the numbers on the taxi and the bus?")["trace"]["doubts"] == doubts


def test_a_premise_may_hold_all_the_words_of_a_terse_question():
    trace = ask(capable("yes", premises="an invoice number"), "Invoice number?")["trace"]
    assert trace["premises"] == [{"text": "an invoice number", "holds": True}]
