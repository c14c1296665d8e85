"""Correcting what was seen: as input, and by forking a run."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from vic_graph import ask, create_vic_graph
from vic_graph.testing import FakeVisionModel

THREAD = {"configurable": {"thread_id": "1"}}


@pytest.mark.parametrize("strategy", ["vic", "auto", "adaptive", "mutual", "direct"])
def test_findings_beside_a_chain_leave_only_the_answer_to_ask(image, strategy):
    model, chain = FakeVisionModel(), ["Count the discs.", "Give a number."]
    result = ask(
        "How many?",
        image,
        model=model,
        chain=chain,
        findings=["Three."],
        strategy=strategy,
        confidence="tokens",
    )
    (call,) = model.calls
    assert "1. Count the discs.\nThree." in call.text
    assert (result.route, result.rationales) == ("vic", ["Three."])


@pytest.mark.parametrize(
    ("edited", "findings"),
    [
        (["Three discs.", "All equal."], ["Three discs.", "All equal."]),
        ("1. Three discs.\n2. All equal.", ["Three discs.", "All equal."]),
        ("Three equal discs.", ["Three equal discs."]),
    ],
)
def test_a_fork_with_corrected_findings_asks_only_the_answer(image, edited, findings):
    model = FakeVisionModel()
    graph = create_vic_graph(model, checkpointer=InMemorySaver())
    graph.invoke({"question": "Equal?", "images": [image]}, THREAD)
    (before,) = [s for s in graph.get_state_history(THREAD) if s.next == ("reflect_answer",)]
    model.calls.clear()

    output = graph.invoke(None, graph.update_state(before.config, {"rationales": edited}))
    (call,) = model.calls
    assert all(finding in call.text for finding in findings)
    assert "left one" not in call.text
    assert output["trace"]["rationales"] == findings
