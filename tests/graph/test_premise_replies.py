"""Premises and verdicts, in the forms that capable models write them."""

import random

import pytest

from vic_graph.plans.premises import Named, read_premises, split_premises
from vic_graph.plans.reading import read_findings, read_plan
from vic_graph.plans.verdicts import read_verdicts, split_verdicts

STEPS = "1. Find the toolbar.\n2. Read each button.\n3. Answer in a sentence."
BUTTON, DOG = 'a red "Delete" button', "a dog"
FINDINGS = "1. It is at the top.\n2. Save and Cancel."


@pytest.mark.parametrize(
    "reply",
    [
        f"Premises: {BUTTON}; {DOG}\n{STEPS}",
        f"**Premises:** {BUTTON}; {DOG}.\n\n{STEPS}",
        f"**Premises**: {BUTTON}；{DOG}\n\n**Plan:**\n{STEPS}",
        f"Premises:\n- {BUTTON}\n- {DOG}\n{STEPS}",
        f"### Premises\n\n* **{BUTTON}**\n* {DOG}\n\n### Plan\n\n{STEPS}",
        f"Premises:\n1. {BUTTON}\n2. {DOG}\n\n{STEPS}",
        f"Premises:\n1. {BUTTON}\n\n2. {DOG}\nSteps:\n{STEPS}",
        f"Premise 1: {BUTTON}\nPremise 2: {DOG}\n\n{STEPS}",
        f"Premises:\nP1: {BUTTON}\nP2: {DOG}\n\n{STEPS}",
        f"Sure! Here you go.\n\nPREMISES - There is {BUTTON}; There is {DOG}.\n\n{STEPS}",
        f"{STEPS}\n\nPremises (to verify):\n- {BUTTON}\n- A dog\n\nLet me know if that helps!",
        f"Prämissen: {BUTTON}; {DOG}\r\n{STEPS}",
        f"前提：{BUTTON}；{DOG}\n{STEPS}",
        f"```\nPremises: {BUTTON}; {DOG}; {DOG}\n{STEPS}\n```",
        '```json\n{\n  "premises": ["a red \\"Delete\\" button", {"text": "a dog"}],\n'
        '  "steps": ["Find the toolbar.", "Read each button.", "Answer in a sentence."]\n}\n```',
    ],
)
def test_premises_come_apart_from_the_plan(reply):
    premises, rest = split_premises(reply)
    assert [premise.text for premise in premises] == [BUTTON, DOG]
    assert read_plan(rest) == read_plan(STEPS)


@pytest.mark.parametrize(
    "line",
    [
        "Premises: none",
        "**Premises:** None.",
        "Premises: *None*",
        "Premises: (none)",
        "Premises: N/A",
        "Premises: -",
        "Premises: []",
        "Premises:\n- None",
        "Premises:\nNone\n",
        "Premises: none (it only asks whether there is a dog; that assumes nothing)",
        "Premises: None — the question asks how many there are.",
        "Premises: none identified",
        "Premises: No specific premises.",
        "Premises: keine",
        "Prémisses : aucune",
        "前提：无",
    ],
)
def test_no_premises(line):
    premises, rest = split_premises(f"{line}\n{STEPS}")
    assert premises == []
    assert read_plan(rest) == read_plan(STEPS)


def test_a_plan_that_mentions_no_premises_is_left_whole():
    reply = f"1. Find the premises of the shop.\n{STEPS}"
    assert split_premises(reply) == (None, reply)


def test_a_premise_names_the_fields_that_depend_on_it():
    premises, _ = split_premises("Premises: a dog [fields: breed, `owner.name`]; a lead")
    assert premises == [Named("a dog", ["breed", "owner.name"]), Named("a lead", [])]


@pytest.mark.parametrize(
    ("reply", "texts"),
    [
        ("- a dog\n- a lead", ["a dog", "a lead"]),
        ("None.", []),
        ('["a dog"]', ["a dog"]),
        ('{"premises": null}', []),
        ("I cannot see any image.", None),
    ],
)
def test_a_reply_of_premises_alone_needs_no_heading(reply, texts):
    premises = read_premises(reply)
    assert (premises and [premise.text for premise in premises]) == texts


@pytest.mark.parametrize(
    "checks",
    [
        "P1: no, only Save and Cancel\nP2: yes",
        "**P1:** No. The toolbar has Save and Cancel.\n\n**P2:** Yes.",
        f"### Checks\n- **P1** ({BUTTON}): **No** — Save only\n- **P2** ({DOG}): **Yes**",
        f"P1. Is there {BUTTON}? No; I see Save and Cancel.\nP2. Is there {DOG}? Yes",
        f"**P1: {BUTTON}**\nNo. Save and Cancel.\n\n**P2: {DOG}**\n   - Yes",
        "3. P1 - Not visible. Save and Cancel are.\n4. P2 - Present",
        "Premise 1: There is no such button, only Save.\nPremise 2: ✅ Yes",
        "| P1 | No | Save and Cancel |\n| P2 | Yes | |",
        "P1: Nein, nur Save und Cancel.\nP2: Ja.",
        "P1：否，只有 Save。\nP2：是",
    ],
)
@pytest.mark.parametrize("order", ["{checks}\n\n{findings}", "{findings}\n{checks}"])
def test_verdicts_come_apart_from_the_findings(checks, order):
    verdicts, rest = split_verdicts(order.format(checks=checks, findings=FINDINGS), [BUTTON, DOG])
    assert [verdict.holds for verdict in verdicts] == [False, True]
    assert "Save" in verdicts[0].finding
    assert read_findings(rest, 2) == ["It is at the top.", "Save and Cancel."]


@pytest.mark.parametrize(
    "reply",
    [
        '{"P1": "no, only Save", "P2": true}',
        '```json\n{"checks": [{"id": "P1", "answer": "no", "instead": "Save"},\n'
        '{"id": "P2", "holds": true}]}\n```',
        "1. No, only Save.\n2. Yes.",
    ],
)
def test_a_reply_of_verdicts_alone_needs_no_labels(reply):
    assert [verdict.holds for verdict in read_verdicts(reply, [BUTTON, DOG])] == [False, True]


@pytest.mark.parametrize(
    "finding",
    [
        "Unclear.",
        "Not sure: no detail is legible.",
        "No way to tell.",
        "No, I cannot tell.",
        "No clear view; the image is too blurry to tell.",
        "I'm sorry, no image was provided.",
        "Yes, probably.",
        "Yes, but it is blue.",
        "Yes, a sign, but it is blue, not red.",
        "yes\nWait, looking again.\nP1: no",
        "No doubt, it is there.",
        "Probably not.",
        "It cannot be determined.",
        'a "No entry" sign',
        "The top left corner has two signs.",
        "",
    ],
)
def test_anything_short_of_yes_or_no_could_not_tell(finding):
    assert read_verdicts(f"P1: {finding}", ['a "No entry" sign'])[0].holds is None


@pytest.mark.parametrize("finding", ["It is at the top.", "1. P1 is the nearest car park."])
@pytest.mark.parametrize(("verdict", "holds"), [("yes", True), ("unclear", None)])
def test_a_verdict_takes_no_finding_with_it(finding, verdict, holds):
    (found,), rest = split_verdicts(f"P1: {verdict}\n{finding}", [DOG])
    assert (found.holds, rest) == (holds, finding)


def test_any_mixture_of_pieces_is_read_without_an_error():
    pieces = [
        "Premises",
        "P1",
        "P2",
        ":",
        ";",
        "\n",
        "\n\n",
        "- ",
        "1. ",
        "**",
        "none",
        "no",
        "yes",
    ]
    pieces += [" ", "a dog", "[", "]", "{", "}", '"', '"premises":', "[fields: a]", "null", ","]
    dice = random.Random(0)
    for _ in range(1500):
        reply = "".join(dice.choices(pieces, k=dice.randrange(14)))
        assert all(premise.text.strip() for premise in read_premises(reply) or [])
        verdicts = read_verdicts(reply, [BUTTON, DOG])
        assert len(verdicts) == 2
        assert "yes" in reply or True not in [verdict.holds for verdict in verdicts]


@pytest.mark.parametrize(
    ("finding", "holds"),
    [("Visible: no", False), (f"{DOG} — Present? No.", False), ("Yes there is a dog", True)],
)
def test_a_word_that_only_asks_is_no_verdict(finding, holds):
    assert read_verdicts(f"P1: {finding}", [DOG])[0].holds is holds


@pytest.mark.parametrize(
    ("finding", "holds"),
    [('yes - the "Do not enter" sign is on the left', True), ("no; likely a stop sign", False)],
)
def test_neither_a_quoted_label_nor_a_guess_at_what_is_there_instead_hedges(finding, holds):
    assert read_verdicts(f"P1: {finding}", ['a red "Do not enter" sign'])[0].holds is holds


def test_a_finding_keeps_labels_that_look_like_those_of_premises():
    finding = "1. Tickets by priority:\n- P1: 4\n- P2: 41"
    assert split_verdicts(f"P1: yes\n{finding}", ["a chart"])[1] == finding
