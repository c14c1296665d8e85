"""Named methods, the user's own code and data, aliases and repeats."""

import json
import subprocess
import sys
from functools import partial
from itertools import count

import pytest
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from PIL import Image

from tests.evaluation.runs import Exam, failing_on
from vic_graph import VicSettings, create_vic_graph
from vic_graph.cli import main
from vic_graph.errors import VicInputError
from vic_graph.evaluation import evaluate, load_results
from vic_graph.evaluation.runs.folder import read_run
from vic_graph.testing import FakeVisionModel

CHOICE = "cot"


@pytest.fixture
def exam(tmp_path):
    return Exam.make(tmp_path)


def always_right(input):
    return {"answer": "yes" if int(input["question"].split()[2]) % 2 else "no"}


async def always_right_later(input):
    return always_right(input)


def test_settings_graphs_and_functions_run_side_by_side(exam):
    model, theirs = FakeVisionModel(), FakeVisionModel()
    methods = {
        "baseline": "direct",
        "terse": VicSettings(plan_prompt="Plan tersely."),
        "graph": create_vic_graph(theirs, checkpointer=InMemorySaver()),
        "function": always_right,
        "async": always_right_later,
        "text": lambda input: theirs.invoke(input["question"]),
    }
    results = exam.run(model, methods, settings=VicSettings(max_steps=1))

    assert [each["accuracy"] for each in results.values()] == [0.5, 0.5, 0.5, 1, 1, 0.5]
    assert sum("Plan tersely." in call.text for call in model.calls) == 6
    calls = {row["method"]: len(row["trace"]["calls"]) for row in exam.rows() if "trace" in row}
    assert calls == {"baseline": 1, "terse": 3, "graph": 3, "text": 1}
    terse = read_run(exam.out).definitions["terse"]
    assert (terse["plan_prompt"], terse["max_steps"]) == ("Plan tersely.", 1)
    assert len(load_results(exam.out)) == 36
    assert exam.run(model, methods, settings=VicSettings(max_steps=1)) == results


def as_a_graph(node):
    return StateGraph(dict).add_node("mine", node).add_edge(START, "mine").compile()


@pytest.mark.parametrize(
    "wrap",
    [
        lambda function: function,
        lambda function: RunnableLambda(dict) | function,
        as_a_graph,
        lambda function: as_a_graph(as_a_graph(function)),
    ],
)
def test_async_code_keeps_its_client_and_its_cap_over_several_runs(exam, provider, wrap):
    model = ChatOpenAI(model="m", max_retries=0)

    async def mine(input):
        return {"answer": await model.ainvoke(input["question"])}

    methods = {"mine": wrap(mine)}
    results = [exam.run(methods=methods, max_calls=4)["mine"] for _ in range(2)]
    assert [(each["n"], each["errors"]) for each in results] == [(4, 0), (6, 0)]
    assert len(provider.requests) == 6


def test_own_code_alone_needs_no_model_and_a_model_can_join(exam):
    exam.run(methods={"mine": always_right})
    assert read_run(exam.out).model == "unknown"
    exam.run(FakeVisionModel())
    assert (read_run(exam.out).model, read_run(exam.out).methods) == ("fake", ["mine", "direct"])


def test_own_code_that_gives_no_answer_is_told_so(exam):
    assert exam.run(methods={"mine": lambda input: {"text": "yes"}})["mine"]["errors"] == 6
    assert "gave the keys ['text']" in exam.rows()[0]["error"]


def test_a_method_that_changed_is_refused_by_name_and_another_name_joins(exam):
    exam.run(FakeVisionModel(), {"short": VicSettings(max_steps=2)}, limit=1)
    with pytest.raises(VicInputError, match="'short' differs: max_steps was 2, and is now 1"):
        exam.run(FakeVisionModel(), {"short": VicSettings(max_steps=1)})
    exam.run(FakeVisionModel(), {"shorter": {"max_steps": 1}}, limit=1)
    assert read_run(exam.out).methods == ["short", "shorter"]


@pytest.mark.parametrize("change", [{"sure_above": 0.5}, {"max_views": 1}])
def test_a_setting_counts_only_for_a_method_that_uses_it(exam, change):
    exam.run(FakeVisionModel(), "vic,vic-premises", limit=1)
    exam.run(FakeVisionModel(), "vic", limit=1, settings=VicSettings(**change))
    with pytest.raises(VicInputError, match=f"'vic-premises' differs: {next(iter(change))}"):
        exam.run(FakeVisionModel(), "vic-premises", settings=VicSettings(**change))


def test_a_folder_that_is_older_than_a_setting_resumes(exam):
    exam.run(FakeVisionModel(), "vic,adaptive")
    manifest = json.loads((exam.out / "run.json").read_text())
    for definition in (manifest["settings"], *manifest["definitions"].values()):
        for name in ("evidence", "check_premises", "review_answer"):
            del definition[name]
    (exam.out / "run.json").write_text(json.dumps(manifest))
    exam.run(model := FakeVisionModel(), "vic,adaptive")
    assert not model.calls


def test_nobody_reviews_answers(exam):
    with pytest.raises(VicInputError, match="review_answer"):
        exam.run(FakeVisionModel(), settings=VicSettings(review_answer="unsure"))


def test_a_prompt_set_to_its_default_text_is_another_method(exam):
    exam.run(FakeVisionModel(), "cot", limit=1)
    with pytest.raises(VicInputError, match="cot_prompt has changed"):
        exam.run(
            FakeVisionModel(), "cot", settings=VicSettings(cot_prompt=VicSettings().cot_prompt)
        )


def by_closure(choice):
    return lambda question: choice


def by_default(choice):
    return lambda question, choice=choice: choice


def by_keyword_default(choice):
    return lambda question, *, choice=choice: choice


def by_partial(choice):
    return partial(lambda question, choice: choice, choice=choice)


def by_table(choice):
    table = {"any": [choice]}
    return lambda question: table["any"][0]


def chosen():
    return CHOICE


def by_global(choice):
    globals()["CHOICE"] = choice
    return lambda question: chosen()


class ByAttribute:
    def __init__(self, choice):
        self.choice = choice

    def __call__(self, question):
        return self.choice


def by_method(choice):
    return ByAttribute(choice).__call__


@pytest.mark.parametrize(
    "make",
    [
        by_closure,
        by_default,
        by_keyword_default,
        by_partial,
        by_table,
        by_global,
        ByAttribute,
        by_method,
    ],
)
def test_routers_that_differ_only_in_what_they_hold_never_share_a_folder(exam, make):
    exam.run(FakeVisionModel(), "auto", router=make("cot"), limit=1)
    exam.run(FakeVisionModel(), "auto", router=make("cot"), limit=1)
    with pytest.raises(VicInputError, match="its router is"):
        exam.run(FakeVisionModel(), "auto", router=make("direct"))


@pytest.mark.parametrize(
    "make",
    [
        by_closure,
        lambda text: RunnableLambda(by_closure(text)),
        lambda text: create_vic_graph(FakeVisionModel(), settings=VicSettings(plan_prompt=text)),
        lambda text: create_vic_graph(FakeVisionModel(model_name=text)),
    ],
)
def test_nor_do_own_methods(exam, make):
    exam.run(methods={"mine": make("yes")}, limit=1)
    exam.run(methods={"mine": make("yes")}, limit=1)
    with pytest.raises(VicInputError, match="'mine' differs"):
        exam.run(methods={"mine": make("no")})


def test_a_function_that_keeps_a_log_still_resumes(exam):
    log = []

    def mine(input):
        log.append(input["question"])
        return "yes"

    for limit in (2, 4, 6):
        exam.run(methods={"mine": mine}, limit=limit)
    assert len(log) == 6


@pytest.mark.slow
def test_own_code_resumes_in_another_process(exam):
    script = f"""
from vic_graph import create_vic_graph
from vic_graph.evaluation import evaluate
from vic_graph.testing import FakeVisionModel
WORDS = {{"left", "right", "thing"}}
graph = create_vic_graph(FakeVisionModel(), router=lambda q: "vic" if WORDS & {{q}} else "cot")
methods = {{"graph": graph, "wrapped": lambda input: graph.invoke(input)}}
evaluate("custom", {str(exam.table)!r}, {str(exam.out)!r}, methods=methods)
"""
    for _ in range(2):
        subprocess.run([sys.executable, "-c", script], check=True)
    assert len(exam.rows()) == 12


def test_the_sighted_planner_sees_the_image_and_vics_does_not(exam):
    model, planner = FakeVisionModel(), FakeVisionModel()
    exam.run(model, "vic,vic-sighted", planner=planner, limit=1)

    assert [len(call.images) for call in planner.calls] == [0, 1]
    assert ["cannot see" in call.text for call in planner.calls] == [True, False]
    assert not any("thing" in call.text.split() for call in model.calls if call.node == "extract")
    assert exam.rows()[1]["trace"]["steps"] == ["Find the objects.", "Compare them."]


def test_rows_from_memory_bring_their_plan_several_images_and_a_pdf(exam, tmp_path):
    Image.new("RGB", (60, 60), "red").save(tmp_path / "page.pdf")
    images = [str(tmp_path / name) for name in ("1.png", "page.pdf")]
    row = {"images": images, "question": "Same?", "answer": "no", "chain": ["Look.", "One word."]}
    model = FakeVisionModel()
    evaluate("custom", [row], exam.out, methods="vic", model=model)

    assert [(call.node, len(call.images)) for call in model.calls] == [
        ("extract", 2),
        ("reflect_answer", 2),
    ]
    assert exam.rows()[0]["trace"]["steps"] == ["Look."]
    assert len(read_run(exam.out).thumbnails("1")) == 2


def test_a_scorer_grades_and_its_failure_loses_no_reply(exam):
    ready = exam.table.with_name("ready")

    def scorer(question, reply):
        return float(ready.read_text())

    model = FakeVisionModel()
    assert exam.run(model, scorer=scorer)["direct"]["errors"] == 6
    ready.write_text("0.75")
    assert exam.run(model, scorer=scorer)["direct"]["mean_score"] == 0.75
    assert len(model.calls) == 6
    with pytest.raises(VicInputError, match="its scorer is scorer:"):
        exam.run(model)


def test_repeats_ask_again_plan_again_and_can_be_raised(exam):
    turn = count()
    model = FakeVisionModel(lambda c: None if c.node != "direct" else ("yes", "no")[next(turn) % 2])
    exam.run(model, "direct,vic", concurrency=1)
    results = exam.run(model, "direct,vic", repeats=3, concurrency=1)

    assert len(model.calls) == 3 * 6 * 4
    assert (results["direct"]["n"], results["direct"]["repeats"]) == (6, 3)
    assert results["direct"]["accuracy"] == pytest.approx((6 + 3 + 3) / 18)
    assert read_run(exam.out).repeats == {"direct": 3, "vic": 3}
    assert exam.run(model)["direct"]["accuracy"] == 1


def test_the_folder_records_the_model_that_an_alias_meant(exam):
    methods = {"big": VicSettings(strategy="direct", model="strong")}
    strong = FakeVisionModel(model_name="large")
    exam.run(FakeVisionModel(), methods, models={"strong": strong})
    assert (len(strong.calls), read_run(exam.out).definitions["big"]["model"]) == (6, "large")

    with pytest.raises(VicInputError, match="model was large, and is now huge"):
        exam.run(FakeVisionModel(), methods, models={"strong": FakeVisionModel(model_name="huge")})
    with pytest.raises(VicInputError, match="Unknown model alias 'strong'"):
        exam.run(FakeVisionModel(), methods)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: model.bind(stop=["END"]),
        lambda model: model.with_retry(),
        lambda model: model.with_config(tags=["mine"]),
        lambda model: model.with_fallbacks([model]),
        lambda model: RunnableLambda(lambda messages: model.invoke(messages)),
        lambda model: RunnableLambda(lambda _, log=model.calls: log.append(1) or AIMessage("yes")),
    ],
)
def test_max_calls_holds_for_any_runnable(exam, wrap):
    model = FakeVisionModel()
    assert exam.run(wrap(model), max_calls=4)["direct"]["pending"] == 2
    assert len(model.calls) == 4


def test_max_calls_counts_fallbacks_and_own_code(exam):
    down, model = FakeVisionModel(failing_on("thing")), FakeVisionModel()
    methods = {"direct": "direct", "mine": lambda input: model.invoke("Say yes.")}
    exam.run(down.with_fallbacks([model]), methods, max_calls=7, concurrency=1)
    assert len(down.calls) + len(model.calls) == 7
    assert not any("error" in row for row in exam.rows())


def test_a_bound_temperature_is_another_run(exam):
    exam.run(FakeVisionModel().bind(temperature=0), limit=1)
    with pytest.raises(VicInputError, match="model temperature was 0, and is now 1"):
        exam.run(FakeVisionModel().bind(temperature=1))


def test_a_schema_is_graded_by_field(exam, provider, capsys):
    fields = {"total": {"type": "number"}, "shop": {"type": "string"}}
    schema = exam.table.with_name("schema.json")
    schema.write_text(json.dumps({"type": "object", "properties": fields}), "utf-8-sig")
    exam.table.write_text("image,total,shop\n1.png,4.50,Café\n2.png,7.00,Café\n", "cp1252")
    provider.respond = lambda request: '{"total": 4.5, "shop": "Café"}'
    flags = ("--schema", str(schema), "--encoding=cp1252", "--methods=direct", "--json")

    assert main(exam.arguments(*flags)) == 0
    result = json.loads(capsys.readouterr().out)["direct"]
    assert (result["accuracy"], result["fields"]) == (0.5, {"total": 0.5, "shop": 1})


def test_confidence_is_turned_on_and_adaptive_joins_with_its_own_threshold(exam, provider):
    assert main(exam.arguments("--methods=direct")) == 0
    assert main(exam.arguments("--methods=direct,adaptive", "--sure-above=0.4", "--json")) == 0
    assert main(exam.arguments("--methods=cot", "--confidence", "--json")) == 0

    rated = {row["method"] for row in exam.rows() if row["trace"]["confidence"] is not None}
    assert rated == {"adaptive", "cot"}
    assert read_run(exam.out).definitions["adaptive"]["sure_above"] == 0.4
    assert main(exam.arguments("--methods=adaptive", "--sure-above=0.5")) == 2
    assert main(exam.arguments("--sure-above=80")) == 2
