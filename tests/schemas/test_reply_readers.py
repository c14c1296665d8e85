"""The graph and the grading read declining, and yes or no, alike."""

import pytest

from vic_graph import ask
from vic_graph.evaluation.grading import read_answer
from vic_graph.evaluation.questions import Expected
from vic_graph.testing import FakeVisionModel, rated_reply
from vic_graph.text.yes_no import yes_or_no


def is_unsure(reply, image):
    model = FakeVisionModel(lambda call: rated_reply(reply, 0.99))
    return ask("How many?", image, model=model, strategy="direct", confidence="tokens").unsure


@pytest.mark.parametrize(
    "reply",
    [
        "I am unsure.",
        "I’m not certain.",
        "Uncertain.",
        "There is insufficient information.",
        "The information given is insufficient.",
        "There is not enough data in the 2 charts.",
        "It cannot be determined from the 2 charts.",
        "I need more context.",
    ],
)
def test_a_reply_that_declines_is_unsure_and_has_no_answer(reply, image):
    assert is_unsure(reply, image)
    assert read_answer(reply, Expected("integer")) is None


@pytest.mark.parametrize("reply", ["The man looks unsure.", "Insufficient funds", "3"])
def test_the_same_words_may_be_an_answer(reply, image):
    assert not is_unsure(reply, image)


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("Yes.", True),
        (" **No**, it is red.", False),
        ("The answer is yes", True),
        ("Answer: false", False),
        ("No there is none", False),
        ("是的。", True),
        ("No dog is visible.", None),
        ("No. 5", None),
        ("Yes and no.", None),
        ("YES NO", None),
        ("Probably not.", None),
        ("Likely yes", None),
        ("No, I cannot tell.", None),
    ],
)
def test_yes_or_no(reply, verdict):
    assert yes_or_no(reply) is verdict
