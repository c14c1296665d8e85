import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage

from tests.support.pictures import picture
from vic_graph import create_vic_graph, prompts
from vic_graph.plans.reading import read_plan
from vic_graph.testing import FakeVisionModel

STEPS = ["Read the clock, as in 3:30.", "2.5 m is the pole's height: compare.", "Answer as HH:MM."]


def each(pattern, joint="\n"):
    return lambda steps: joint.join(pattern.format(n=n, s=s) for n, s in enumerate(steps, 1))


numbered = each("{n}. {s}")
LISTS = {
    "numbered": numbered,
    "spaced": each("{n}) {s}", "\n\n"),
    "indented": each("   ({n}) {s}"),
    "windows": each("{n}. {s}", "\r\n"),
    "all ones": each("1. {s}"),
    "dashes": each("- {s}"),
    "stars": each("* {s}"),
    "dots": each("• {s}"),
    "step": each("Step {n}: {s}"),
    "bold label": each("**Step {n}:** {s}"),
    "bold number": each("**{n}.** {s}"),
    "bold text": each("{n}. **{s}**"),
    "bold line": each("**{n}. {s}**", "\n\n"),
    "bullet and label": each("- **Step {n}**: {s}"),
    "number and label": each("{n}. Step {n}: {s}"),
    "heading": each("### Step {n}: {s}"),
    "bare heading": each("## {s}"),
    "heading above": each("### Step {n}\n{s}", "\n\n"),
    "label above": each("**Step {n}:**\n- {s}"),
    "chinese": each("{n}、{s}"),
    "chinese step": each("步骤{n}：{s}"),
    "chinese ordinal": each("第{n}步：{s}"),
    "format label": lambda s: f"{numbered(s[:-1])}\n\n**Answer format:** {s[-1]}",
    "format heading": lambda s: f"## Steps\n{numbered(s[:-1])}\n\n## Answer format\n{s[-1]}",
    "json": json.dumps,
    "json numbered": lambda s: json.dumps(numbered(s).splitlines(), indent=2),
    "json object": lambda s: json.dumps({"steps": s[:-1], "answer_format": s[-1]}, indent=2),
    "json rows": lambda s: json.dumps({"plan": [{"step": 1, "instruction": x} for x in s]}),
    "json keys": lambda s: json.dumps({f"step{n}": x for n, x in enumerate(s, 1)}),
}
WRAPPERS = [
    "{}",
    "```\n{}\n```",
    "Sure! Here is the plan:\n\n```json\n{}\n```\nGood luck.",
    "<think>\n1. Hmm.\n2. Well.\n</think>\n{}",
    "I can't see the image, so here is a plan.\n{}\n\nLet me know if you need more!",
    "# Visual inspection plan\n\n{}\n\n---\nHope this helps.",
    "好的，计划如下：\n{}\n\n希望对你有帮助。",
]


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
    "plan",
    [
        "1. Find the bars:\n   - the left\n   - the right\n2. Answer briefly.",
        "1. **Find the bars**\n- the left\n- the right\n\n2. Answer briefly.\nGood luck!",
        "- Find the bars\n  1. the left\n  2. the right\n- Answer briefly.",
        "Step 1: Find the bars\n1. the left\n2. the right\nStep 2: Answer briefly.",
        "### Find the bars\n- the left\n- the right\n### Answer briefly.",
    ],
)
def test_sub_points_stay_with_their_step(plan):
    assert chain_of(plan) == ["Find the bars: the left; the right", "Answer briefly."]


@pytest.mark.parametrize(
    ("plan", "chain"),
    [
        ("1. Look. 2. Count. 3. Say it.", ["Look.", "Count.", "Say it."]),
        ("Look left.\nCount.\nAnswer briefly.", ["Look left.", "Count.", "Answer briefly."]),
        (
            "一、找到圆。\n二、比较大小。\n三、回答是或否。",
            ["找到圆。", "比较大小。", "回答是或否。"],
        ),
        ("1. Look.\n2. LOOK\n3. Count.\n4. Look.\n5. Say it.", ["Look.", "Count.", "Say it."]),
        ('1. Look.\n2. Reply as:\n```json\n{"n": 1}\n```', ["Look.", 'Reply as: {"n": 1}']),
        (
            "1. Look.\n2. Give a word.\n\nEdge cases:\n1. Blur.\n2. Glare.",
            ["Look.", "Give a word."],
        ),
        ("1. Look.\n2. Is it red?", ["Look.", "Is it red?", prompts.GENERAL_FORMAT]),
        ("1. What time is it?\n2. Find a clock.\n3. Say it.", ["Find a clock.", "Say it."]),
    ],
)
def test_particular_plans(plan, chain):
    assert chain_of(plan) == chain


@pytest.mark.parametrize(
    "style", ["numbered", "dashes", "step", "heading", "bare heading", "json", "bare"]
)
@pytest.mark.parametrize(
    "step",
    [
        "Provide the image's title text.",
        "Provide an image caption.",
        "Share the picture’s main colours.",
        "Provide the photographer's name.",
        "Read what the sign says visitors cannot do.",
        "Read what the notice says, such as: we cannot help after 5.",
        "List what I can't do here.",
        "Estimate the height",
        "Look for warnings",
        "Carefully trace the red line.",
        "Outline the largest shape.",
        "For each bar, read its label.",
        "Read the notes: all of them.",
        "Rank bars by height",
        "Approximate height of the tower",
    ],
)
def test_a_step_is_not_taken_for_a_refusal_or_a_request(step, style):
    write = LISTS.get(style, "\n".join)
    for steps in ([step, "Count.", "Answer briefly."], ["Count.", step, "Answer briefly."]):
        assert read_plan(write(steps)) == (steps[:-1], steps[-1])


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("label", ["", "Answer format: "])
def test_unnumbered_steps_lose_their_preamble_and_sign_off(wrapper, label):
    plan = f"Estimate the height\nZoom in on the base\n{label}Give a number"
    steps = ["Estimate the height", "Zoom in on the base"]
    assert read_plan(wrapper.format(plan)) == (steps, "Give a number")


@pytest.mark.parametrize("style", ["numbered", "dashes", "step", "heading", "format label"])
@pytest.mark.parametrize(
    "label",
    ["Notes:", "**Notes:**", "### Notes", "Tips", "Some things to keep in mind:", "注意事项："],
)
@pytest.mark.parametrize("notes", ["numbered", "dashes"])
def test_a_list_of_notes_is_no_part_of_the_plan(style, label, notes):
    plan, aside = LISTS[style](STEPS), f"{label}\n" + LISTS[notes](["Be exact.", "Do not guess."])
    for text in (f"{plan}\n\n{aside}", f"{plan}\n{aside}", f"{aside}\n\nPlan:\n{plan}"):
        assert read_plan(text) == (STEPS[:-1], STEPS[-1]), text


@pytest.mark.parametrize(
    "plan",
    [
        "1. Look.\n2. Count.\n3. Answer briefly.\n\nWhat can go wrong:\n1. Blur.\n2. Glare.",
        "1. Look.\n2. Count.\n3. Answer briefly.\n\nNotes:\n4. Blur.\n5. Glare.",
        "a) Look.\nb) Count.\nc) Answer briefly.",
        "I. Look.\nII. Count.\nIII. Answer briefly.",
        "<ponder>\n1. What time?\n2. Hm.\n</ponder>\n1. Look.\n2. Count.\n3. Answer briefly.",
        "```thinking\n1. What time?\n2. Hm.\n```\n1. Look.\n2. Count.\n3. Answer briefly.",
        "<plan>\n1. Look.\n2. Count.\n3. Answer briefly.\n</plan>\nNotes:\n1. Blur.\n2. Say so.",
        "1. Look.\nNotes:\n- Be exact.\n2. Count.\n3. Answer briefly.",
        "I can't do this without the image, but here is a plan:\n1. Look.\n2. Count.\n"
        "3. Answer briefly.",
        "To find what visitors cannot do:\n1. Look.\n2. Count.\n3. Answer briefly.",
        "[THINK]1. What time?\n2. Hm.[/THINK]1. Look.\n2. Count.\n3. Answer briefly.",
    ],
)
def test_what_stands_around_a_plan_does_not_spoil_it(plan):
    assert chain_of(plan) == ["Look.", "Count.", "Answer briefly."]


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
        "I cannot assist with this. You could:\n1. Ask a friend.\n2. Try later.",
        "I see no image.\n1. Upload the image.\n2. Ask again.",
        "1. Please provide the image you want read.\n2. Ask again.",
        "Sorry, can't help with that.\n- Ask a friend.\n- Try later.",
        "1. I am unable to assist.\n2. Try later.",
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
        ("Step 1: None.\nStep 2: None.", ["None.", "None."]),
        ("1. 3:30\n2. 2.5 m.\n\nBoth are blurred.", ["3:30", "2.5 m. Both are blurred."]),
        ("A clock and a pole.", ["A clock and a pole."]),
        ("1. A clock.", ["1. A clock."]),
    ],
)
def test_findings_are_split_by_step_where_the_reply_allows(findings, rationales):
    assert trace_of(numbered(STEPS), findings)["rationales"] == rationales
