import pytest
from hypothesis import given
from hypothesis import strategies as st

from vic_graph.models.markup import without_markup

MARKS = [
    *((f"<{tag}>", f"</{tag}>") for tag in ("think", "thinking", "reasoning", "seed:think")),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
]
words = st.sampled_from(["1.", "Yes", "a cat", "is", "x < y", "圆", "{}", "3:30", "\n2.", "it's"])
sentences = st.lists(words, min_size=1, max_size=8).map(lambda ws: f"See {' '.join(ws)}.")
gaps = st.sampled_from(["", " ", "\n", "\n\n"])


@given(st.sampled_from(MARKS), sentences, sentences, gaps, gaps)
def test_reasoning_goes_whether_whole_half_sent_or_unclosed(marks, thought, reply, inner, outer):
    opening, closing = marks
    half = f"{thought}{inner}{closing}{outer}"
    assert without_markup(f"{opening}{inner}{half}{reply}") == reply
    assert without_markup(f"{opening}{half}{opening}{half}{reply}") == reply
    assert without_markup(f"{half}{reply}") == reply
    assert without_markup(f"{opening}{inner}{thought}") == ""


@pytest.mark.parametrize(
    "raw",
    [
        "<|begin_of_box|>B<|end_of_box|>",
        "<think>Hm.</think><answer><|begin_of_box|>B<|end_of_box|></answer>",
        "<|channel|>final<|message|>B<|return|>",
        "analysisThe user asks.assistantfinalB",
        "<|START_RESPONSE|>B<|END_RESPONSE|>",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>B",
        "<think> is it A or not\n</think>B",
        "<think>One ` tick</think>B",
        "<|channel>thought\n<channel|>B<turn|>",
        "so it is B </think>\nB",
        "B<end_of_utterance>",
        "Here are my reasoning steps: hm.\n[BEGIN FINAL RESPONSE]B[END FINAL RESPONSE]",
    ],
)
def test_special_tokens_go(raw):
    assert without_markup(raw) == "B"


@pytest.mark.parametrize(
    "reply",
    [
        "The screenshot shows a <think> tag.",
        "The line ends with </think>.",
        "It ends with </think>",
        "The tag </think> closes it.",
        "It reads <thinking>plan</thinking> Twice.",
        "`<think>` opens it, and `</think>` closes it.",
        'The sign says "[THINK]".',
        "It shows:\n```\n<think>\nhi\n</think>\n```",
        '{"text": "a.</think>B"}',
        "<answer>B</answer>",
        "Analysis: two cats.",
        "Here is my thought process: two tails, so two cats.",
        "Here are my reasoning steps: two tails, so two cats.",
        "The chat says:\nHere is my response: no.",
        "analysisTools is the variable's name.",
        "图中有<think>标签。",
    ],
)
def test_a_reply_that_mentions_a_tag_keeps_its_text(reply):
    assert without_markup(reply) == reply


@given(st.lists(st.sampled_from([*sum(MARKS, ()), "`", "```\n", " ", "\n", "a", '"'])).map("".join))
def test_nothing_is_ever_added(text):
    remaining = iter(text)
    assert all(character in remaining for character in without_markup(text))
