"""A reply's tokens spell its text exactly, or it has none."""

import math
import random
from itertools import pairwise

import pytest
from langchain_core.messages import AIMessage

from vic_graph.models.embedded.job import Job
from vic_graph.models.replies import read_reply


def tokens_read(text, *pairs):
    entries = [
        {"token": repr(token), "bytes": list(token), "logprob": logprob}
        if isinstance(token, bytes)
        else {"token": token, "bytes": None, "logprob": logprob}
        for token, logprob in pairs
    ]
    message = AIMessage(text, response_metadata={"logprobs": {"content": entries}})
    return read_reply(message, node="direct", model="a", seconds=0).tokens


def through_the_embedded_model(text, *pairs):
    def decode(ids):
        return b"".join(pairs[n][0] for n in ids if n >= 0).decode(errors="replace")

    job = Job([], 1, 999, [], lambda _: None)
    for n, (_, logprob) in enumerate(pairs):
        job.add(n, logprob, decode, ends=False)
    job.add(-1, 0, decode, ends=True)
    return tokens_read(text, *job.logprobs)


@pytest.mark.parametrize("read", [tokens_read, through_the_embedded_model])
def test_every_token_counts_for_each_character_that_it_holds_part_of(read):
    rng = random.Random(0)
    for _ in range(300):
        text = "x" + "".join(rng.choices('a1 "é€合🧾', k=rng.randint(1, 12)))
        data = text.encode()
        cuts = sorted({0, len(data), *rng.choices(range(len(data)), k=8)})
        pairs = [(data[start:end], -rng.random()) for start, end in pairwise(cuts)]
        tokens = read(text, *pairs)
        assert "".join(token for token, _ in tokens) == text
        given = [logprob for token, logprob in pairs for _ in token]
        rated = [logprob for token, logprob in tokens for _ in token.encode()]
        assert all(ours <= theirs for ours, theirs in zip(rated, given, strict=True))


def test_a_split_character_lowers_no_later_token():
    pairs = (b"Caf\xc3", -2.0), (b"\xa9", -0.1), (b" 2", -0.2)
    assert tokens_read("Café 2", *pairs) == [("Caf", -2.0), ("é", -2.0), (" 2", -0.2)]


@pytest.mark.parametrize("logprob", [math.nan, math.inf, None, "high"])
def test_a_log_probability_that_is_no_number_counts_as_impossible(logprob):
    assert tokens_read("12", ("1", -0.1), ("2", logprob)) == [("1", -0.1), ("2", -math.inf)]


@pytest.mark.parametrize(
    ("text", "spelled", "kept"),
    [
        ("Red.", [" Red", ".", "\n"], ["Red", "."]),
        ("\nRed. ", ["Red", "."], ["\nRed", ". "]),
        ("Red.", ["Red", ".", "<|im_end|>"], ["Red", "."]),
        ("Red.", ["<think>", "Red", "?", "</think>", "Red", "."], ["Red", "."]),
        ("It is red.", ["red", "."], None),
        ("Red.", ["Red", ".", " Or", " blue"], None),
        ("Café", ["Caf", "\ufffd", "\ufffd"], None),
        ("Red.", [None], None),
        ("Red.", [], None),
    ],
)
def test_tokens_are_lined_up_with_the_text_or_dropped(text, spelled, kept):
    tokens = tokens_read(text, *((token, -0.1) for token in spelled))
    assert tokens == (kept and [(token, -0.1) for token in kept])
