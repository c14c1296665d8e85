"""Plans and findings: as their types, or as numbered lines."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage

from tests.support.pictures import picture
from tests.support.provider import Reply, usual_reply
from vic_graph import ask, create_vic_graph, prompts
from vic_graph.testing import FakeVisionModel

STEPS = ["Read the clock, as in 3:30.", "2.5 m is the pole's height: compare.", "Answer as HH:MM."]


def each(pattern, joint="\n"):
    return lambda steps: joint.join(pattern.format(n=n, s=s) for n, s in enumerate(steps, 1))


numbered = each("{n}. {s}")
LISTS = {
    "typed": lambda s: json.dumps({"steps": s[:-1], "answer_format": s[-1]}, indent=2),
    "numbered": numbered,
    "spaced": each("{n}) {s}", "\n\n"),
    "windows": each("{n}. {s}", "\r\n"),
    "step": each("**Step {n}:** {s}"),
}
WRAPPERS = ["{}", "<think>\n1. Hmm.\n2. Well.\n</think>\n{}", "Here is a plan:\n\n{}\n\nGood luck."]


def trace_of(plan, findings=None, question="What time is it?", **settings):
    model = FakeVisionModel(lambda call: {"plan": plan, "extract": findings}.get(call.node))
    request = {"question": question, "images": [picture("red")]}
    return create_vic_graph(model).invoke(request, context=settings)["trace"]


def chain_of(plan, **settings):
    trace = trace_of(plan, **settings)
    return [*trace["steps"], trace["answer_format"]]


@pytest.mark.parametrize("style", LISTS)
def test_every_style_gives_the_same_chain(style):
    for wrapper in WRAPPERS:
        assert chain_of(wrapper.format(LISTS[style](STEPS))) == STEPS, wrapper


words = st.sampled_from(["3:30", "HH:MM", "2.5 m", "{x}", "2**3", "圆形", "a-b", "#4", "(1)", "$5"])
sentences = st.lists(words, min_size=1, max_size=5).map(lambda ws: f"Find {' '.join(ws)} here.")


@given(
    st.lists(sentences, min_size=2, max_size=9, unique=True),
    st.sampled_from(list(LISTS.values())),
    st.sampled_from(WRAPPERS),
)
def test_any_steps_come_through_untouched(steps, style, wrapper):
    assert chain_of(wrapper.format(style(steps))) == steps


@given(st.text() | st.text('12.)-*#`[]{}":\n Step<think>'))
def test_any_reply_gives_a_chain_that_can_run(reply):
    chain = chain_of(reply)
    assert 2 <= len(chain) <= 9
    assert all(step.strip() for step in chain)


@pytest.mark.parametrize(
    ("plan", "chain"),
    [
        ("1. Look. 2. Count. 3. Say it.", ["Look.", "Count.", "Say it."]),
        ("1. Find the bars:\n   1. left\n2. Say it.", ["Find the bars: 1. left", "Say it."]),
        ("1. Look.\n2. LOOK\n3. Count.\n4. Look.\n5. Say it.", ["Look.", "Count.", "Say it."]),
        (
            "1. Look.\n2. Give a word.\n\nEdge cases:\n1. Blur.\n2. Glare.",
            ["Look.", "Give a word."],
        ),
        ("1. Look.\n2. Is it red?", ["Look.", "Is it red?", prompts.GENERAL_FORMAT]),
        ("1. What time is it?\n2. Find a clock.\n3. Say it.", ["Find a clock.", "Say it."]),
        ('```json\n{"steps": ["Look."]}\n```', ["Look.", prompts.GENERAL_FORMAT]),
    ],
)
def test_particular_plans(plan, chain):
    assert chain_of(plan) == chain


def test_a_runaway_plan_is_cut_and_keeps_its_format_step():
    trace = trace_of(numbered([*(f"Look at {n}." for n in range(500)), "Say it."]), max_steps=3)
    assert trace["steps"] == ["Look at 0.", "Look at 1.", "Look at 2."]
    assert trace["answer_format"] == "Say it."
    assert trace["warnings"] == ["The plan was cut from 500 steps to 3."]


def test_half_a_step_is_not_taken_for_the_format():
    cut = AIMessage("1. Look.\n2. Count th", response_metadata={"finish_reason": "length"})
    assert chain_of(cut) == ["Look.", prompts.GENERAL_FORMAT]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "<think>Let me",
        "Yes.",
        "It is 3:30.",
        "1. Yes",
        "The left one is taller.\nThe right one is shorter.",
        '{"answer": "yes"}',
        "[2007, 2008]",
        "I'm sorry, but I can't help with that.",
        '{"steps": "Look."}',
        '{"steps": []}',
        "Count: 3\nName: Ann",
        "On the left stands a cat.\nBehind the cat lies a dog.",
        "It is 3:30.\nWould you like more?\nAnything else?",
        "抱歉，我无法帮助你。",
        pytest.param("[" * 50_000, id="deep"),
    ],
)
def test_what_is_no_plan_gives_the_general_plan_and_a_warning(reply):
    trace = trace_of(reply)
    assert trace["steps"] == [prompts.GENERAL_STEP]
    assert ["general plan" in warning for warning in trace["warnings"]] == [True]


@pytest.mark.parametrize(
    ("findings", "rationales"),
    [
        ('{"findings": ["3:30", 2.5]}', ["3:30", "2.5"]),
        ("1. Left.\n3. Right.", ["Left.", "Right."]),
        ("Step 1: None.\nStep 2: None.", ["None.", "None."]),
        ("1. 3:30\n2. 2.5 m.\n\nBoth are blurred.", ["3:30", "2.5 m. Both are blurred."]),
    ],
)
def test_findings_are_split_by_step(findings, rationales):
    trace = trace_of(numbered(STEPS), findings)
    assert (trace["rationales"], trace["warnings"]) == (rationales, [])


@pytest.mark.parametrize("reply", ["A clock and a pole.", "1. A clock.", '{"findings": ["3:30"]}'])
def test_findings_that_do_not_fit_are_used_whole_with_a_warning(reply):
    trace = trace_of(numbered(STEPS), reply)
    assert (trace["rationales"], len(trace["warnings"])) == ([reply], 1)


def test_a_prompt_that_the_user_set_gets_no_schema(provider, image):
    provider.respond = lambda _: "1. Look.\n2. Say it."
    ask("Red?", image, model="openai:gpt-test", plan_prompt="Plan.", extract_prompt="Look.")
    assert not any(
        "JSON" in str(each.body) or "json_schema" in str(each.body) for each in provider.requests
    )


def test_only_a_call_with_no_image_gets_its_type_natively(provider, image):
    provider.respond = lambda _: "1. Look.\n2. Say it."
    ask("Is it green?", image, model="openai:gpt-test", reuse_plans=False)
    assert ["response_format" in each.body for each in provider.requests] == [True, False, False]


def test_a_server_that_refuses_schemas_is_asked_without_and_only_once_in_vain(provider, image):
    refusal = Reply(status=400, error="response_format is not supported")
    provider.respond = lambda request: refusal if request.schema else usual_reply(request)
    graph = create_vic_graph("openai:no-schemas")
    for question in ("Red?", "Green?"):
        trace = graph.invoke({"question": question, "images": [image]})["trace"]
        assert (len(trace["calls"]), trace["warnings"]) == (3, [])
    assert [bool(request.schema) for request in provider.requests].count(True) == 1


@pytest.mark.parametrize(
    "steps", [["Find x > 5.", "Find x < 5."], ["Read A+.", "Read A-."], ["दिन पढ़ें", "दान पढ़ें"]]
)
def test_steps_that_differ_in_a_sign_or_a_vowel_are_two_steps(steps):
    plan = json.dumps({"steps": [*steps, steps[0].upper(), "what time is it"]})
    assert trace_of(plan)["steps"] == steps
