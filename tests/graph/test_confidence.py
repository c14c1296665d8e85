import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.replies import with_tokens
from vic_graph import ask, create_vic_graph
from vic_graph.answers.comparing import same_value
from vic_graph.answers.reading import answer_span
from vic_graph.testing import FakeVisionModel, rated_reply


def in_turn(*replies):
    """The answering call gets the first reply, and the independent looks the others."""
    answer, *looks = replies
    return FakeVisionModel(lambda call: looks.pop() if "answer alone" in call.text else answer)


@pytest.mark.parametrize("strategy", ["vic", "direct", "cot", "auto", "mutual"])
def test_every_strategy_rates_its_answer_at_no_extra_call(image, strategy):
    answering = ("reflect_answer", "direct", "cot", "reconcile")
    model = FakeVisionModel(lambda c: rated_reply("Red", 0.6) if c.node in answering else None)
    graph = create_vic_graph(model)
    inputs, context = {"question": "Colour?", "images": [image]}, {"reuse_plans": False}
    off = graph.invoke(inputs, context={**context, "strategy": strategy})
    on = graph.invoke(inputs, context={**context, "strategy": strategy, "confidence": "auto"})
    assert (off["trace"]["confidence"], off["trace"]["unsure"]) == (None, True)
    assert off["trace"]["doubts"] == ["unrated"]
    assert (on["trace"]["confidence"], on["trace"]["unsure"]) == (0.6, True)
    assert on["messages"][-1].response_metadata == {"confidence": 0.6, "unsure": True}
    assert len(on["trace"]["calls"]) == len(off["trace"]["calls"])


@pytest.mark.parametrize(
    "tokens",
    [
        [("7", 0.8), (".", 0.1)],
        [("<think>", 0.1), ("Hmm", 0.1), ("</think>", 0.1), ("7", 0.8)],
        [("Three and four.", 0.1), ("\nAnswer:", 0.2), (" 7", 0.8)],
        [("So it is \\boxed{", 0.1), ("7", 0.8), ("}", 0.3)],
    ],
)
def test_only_the_answers_tokens_count(image, tokens):
    model = FakeVisionModel(lambda _: with_tokens(*tokens))
    assert ask("?", image, model=model, strategy="cot", confidence="tokens").confidence == 0.8


@pytest.mark.parametrize(
    ("replies", "confidence"),
    [
        (("seven.", "7", "Seven"), 1),
        (("$1,200.50", "1200.5", "1,200.50"), 1),
        (("7", "7", "8"), 0.6667),
        (("Red.", "Green", "Blue"), 0.3333),
        (("7", "", "7"), 0.6667),
        (("2024-01-01", "2024-01-11", "2024/1/1."), 0.6667),
        (("03/04", "04/03", "03/04"), 0.6667),
        (("10:10", "10:30", "10:10."), 0.6667),
    ],
)
def test_without_log_probabilities_independent_looks_are_compared(image, replies, confidence):
    result = ask("?", image, model=in_turn(*replies), strategy="direct", confidence="auto")
    assert (result.answer, result.confidence) == (replies[0], confidence)
    assert (result.unsure, len(result.calls)) == (confidence < 1, 3)


def test_the_independent_looks_know_no_finding_and_differ_from_each_other(image):
    model = FakeVisionModel()
    ask("Red?", image, model=model, confidence="agreement")
    answering = [call for call in model.calls if call.node in ("reflect_answer", "look_blind")]
    assert sorted("The left one is larger." in call.text for call in answering) == [0, 0, 1]
    assert len({(call.text, call.images[0]["base64"]) for call in answering}) == 3


def test_an_answer_that_cannot_be_rated_is_unsure_and_says_why(image):
    result = ask("?", image, model=FakeVisionModel(), strategy="direct", confidence="tokens")
    assert (result.confidence, result.unsure, len(result.calls)) == (None, True, 1)
    assert "gave no log-probabilities" in result.warnings[0]


def test_the_replys_usage_is_the_whole_runs(image):
    output = create_vic_graph(FakeVisionModel()).invoke({"question": "?", "images": [image]})
    spent = sum(call["input_tokens"] + call["output_tokens"] for call in output["trace"]["calls"])
    assert output["messages"][-1].usage_metadata["total_tokens"] == spent


replies = st.lists(
    st.sampled_from(["Answer:", "\\boxed{", "}", "Yes", "no", "\n", ". ", "**", "7", "是"])
    | st.text()
).map("".join)


@given(replies, st.booleans())
def test_an_answers_span_lies_within_any_reply(text, reasoned):
    start, end = answer_span(text, reasoned=reasoned)
    assert 0 <= start <= end <= len(text)


@given(replies)
def test_any_reply_agrees_with_itself(text):
    assert same_value(text, f" {text}\n")


@given(st.integers(0, 10**9), st.integers(0, 10**9))
def test_two_numbers_agree_only_if_equal(first, second):
    assert same_value(f"{first:,}.", f"{second}.00") == (first == second)


def test_one_doubtful_digit_makes_an_answer_unsure(image):
    reply = with_tokens(*((digit, 1) for digit in "2026031"), ("9", 0.8))
    assert ask("?", image, model=FakeVisionModel(lambda _: reply), confidence="tokens").unsure
