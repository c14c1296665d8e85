import json
import subprocess
import sys

import pytest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableLambda

from vic_graph.cli import main
from vic_graph.errors import VicInputError
from vic_graph.evaluation import score
from vic_graph.evaluation.runs.folder import read_run

TABLE = """id,image,question,answer,category
a,x.png,Is the red bar taller?,yes,bars
b,x.png,How many bars?,4711,bars
c,y.png,Which city?,New York,maps
"""


class Judge(BaseChatModel):
    verdicts: dict[str, str]
    seen: list[str] = []  # noqa: RUF012 (pydantic copies it)

    @property
    def _llm_type(self):
        return "judge"

    def _generate(self, messages, stop=None, run_manager=None):
        self.seen.append("\n".join(message.text for message in messages))
        verdict = self.verdicts[json.loads(messages[-1].text)["reply"]]
        return ChatResult(generations=[ChatGeneration(message=AIMessage(verdict))])


@pytest.fixture
def files(tmp_path):
    def write(*rows, **responses):
        rows += tuple({"id": id_, "response": text} for id_, text in responses.items())
        (tmp_path / "table.csv").write_text(TABLE)
        (tmp_path / "replies.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return tmp_path / "table.csv", tmp_path / "replies.jsonl"

    return write


def test_a_reply_with_no_answer_is_wrong_and_unparsed(files):
    assert score("custom", *files(a="", b=4711, c=None)) == {
        "n": 3,
        "missing": 0,
        "unparsed": 2,
        "accuracy": 1 / 3,
        "categories": {"bars": 0.5, "maps": 0.0},
    }


def test_a_failed_call_is_missing_and_a_repeated_line_counts_once(files):
    result = score(
        "custom", *files({"id": "a", "response": "Yes"}, {"id": "b", "error": "429"}, a="Yes")
    )
    assert (result["n"], result["missing"], result["accuracy"]) == (1, 2, 1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"id": "z", "response": ""}], 'row 1: the data has no id \'z\'.*"id": "a"'),
        ([{"id": "a", "response": r} for r in "xy"], "row 2: row 1 has another response for 'a'"),
        ([{"id": "a", "answer": "Yes"}], "row 1: no 'response'"),
        (["Yes"], "row 1: not a JSON object"),
        ([], "holds no responses"),
    ],
)
def test_bad_predictions_are_refused(files, rows, message):
    with pytest.raises(VicInputError, match=message):
        score("custom", *files(*rows))


def test_the_judge_reads_what_the_rules_cannot_and_sees_gold_only_for_free_text(files):
    replies = {"a": "The red bar is taller.", "b": "A dozen.", "c": "NYC"}
    judge = Judge(verdicts=dict(zip(replies.values(), ("Yes", "12", "yes"), strict=True)))
    result = score("custom", *files(**replies), judge=judge)
    assert (result["accuracy"], result["unparsed"]) == (2 / 3, 0)
    assert "4711" not in "".join(judge.seen)
    assert ["New York" in seen for seen in judge.seen].count(True) == 1


def test_the_judge_is_not_asked_about_settled_or_empty_replies(files):
    judge = Judge(verdicts={})
    assert score("custom", *files(a="No.", b=" ", c="new york"), judge=judge)["accuracy"] == 1 / 3
    assert judge.seen == []


def test_a_judge_that_finds_no_answer_leaves_the_reply_unparsed(files):
    judge = Judge(verdicts={"Hard to say.": "NONE", "Paris": "no"})
    result = score("custom", *files(a="Hard to say.", b="Hard to say.", c="Paris"), judge=judge)
    assert (result["accuracy"], result["unparsed"]) == (0, 2)


def test_the_command_prints_results_and_warns_of_missing_predictions(files, capsys):
    data, predictions = files(a="Yes.", b="7")
    command = ["score", "custom", "--data", str(data), "--predictions", str(predictions)]
    assert main([*command, "--json"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["accuracy"] == 0.5
    assert "1 of 3 questions have no prediction" in printed.err
    assert main(command) == 0
    assert ["accuracy", "0.5000"] in [line.split() for line in capsys.readouterr().out.split("\n")]
    predictions.unlink()
    assert main(command) == 2
    assert "Cannot read" in capsys.readouterr().err


def test_without_the_extra_the_import_says_what_to_install():
    code = "import sys; sys.modules['pyarrow'] = None; import vic_graph.evaluation"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "MissingExtraError: Evaluation needs the 'eval' extra" in done.stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.jsonl", '{"question_id": 2, "text": "no"}\n{"question_id": 1, "text": "yes"}'),
        ("r.json", '[{"question_id": 2, "answer": "no"}, {"question_id": 1, "answer": "yes"}]'),
        ("r.json", '{"1": "yes", "2": "no"}'),
        ("r.json", '{"1": {"response": "yes"}, "2": {"response": "no"}}'),
        ("r.csv", "question_id,answer,prediction\n1,no,yes\n2,yes,no"),
        ("r.jsonl", '{"id": 1, "response": "no"}\n{"id": 2, "response": "yes"}'),  # by position
    ],
)
def test_public_prediction_files_open_as_they_are(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    rows = [{"question_id": n, "question": "?", "answer": a} for n, a in ((2, "no"), (1, "yes"))]
    result = score("custom", rows, tmp_path / name)
    assert (result["n"], result["accuracy"]) == (2, 1)


def test_a_scorer_replaces_the_rules(files):
    def scorer(question, reply):
        return len(reply) / 4 if question.id != "c" else 1.0

    result = score("custom", *files(a="x", b="xx", c="?"), scorer=scorer)
    assert (result["accuracy"], result["mean_score"]) == (2 / 3, 1.75 / 3)
    with pytest.raises(VicInputError, match="gave 'right' for question a"):
        score("custom", *files(a="x"), scorer=lambda question, reply: "right")


def test_a_judge_that_fails_midway_keeps_its_verdicts(files, tmp_path):
    asked, verdicts = [], {"It is taller.": "<think>No?</think>yes"}

    def judge(messages):
        asked.append(json.loads(messages[-1].text)["reply"])
        return AIMessage(verdicts[asked[-1]])

    paths, options = files(a="It is taller.", c="NYC"), {"models": {"j": RunnableLambda(judge)}}
    with pytest.warns(UserWarning, match="failed after 1 of 2 replies.*score again to resume"):
        result = score("custom", *paths, judge="j", **options)
    assert (result["accuracy"], result["unjudged"]) == (0.5, 1)
    verdicts["NYC"] = "yes"
    result = score("custom", *paths, judge="j", **options)
    assert (result["accuracy"], "unjudged" in result) == (1, False)
    assert sorted(asked) == ["It is taller.", "NYC", "NYC"]
    assert not list(tmp_path.glob("*.verdicts"))


def test_a_judge_that_never_answers_is_an_error(files):
    with pytest.raises(KeyError):
        score("custom", *files(c="NYC"), judge=Judge(verdicts={}))


def test_the_command_scores_objects_by_a_schema(tmp_path, capsys):
    schema = {
        "type": "object",
        "properties": {"total": {"type": "number"}, "shop": {"type": "string"}},
    }
    (tmp_path / "s.json").write_text(json.dumps(schema))
    (tmp_path / "t.csv").write_text("image;total;shop\na.png;9,50;Café", encoding="cp1252")
    (tmp_path / "r.json").write_text('{"1": {"total": 9.5, "shop": "Bar"}}')
    flags = {"--data": "t.csv", "--predictions": "r.json", "--schema": "s.json"}
    paths = [f"{flag}={tmp_path / name}" for flag, name in flags.items()]
    assert main(["score", "custom", *paths, "--encoding", "cp1252", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["accuracy"], result["fields"]) == (0, {"total": 1, "shop": 0})


def test_scored_predictions_make_a_run_folder(files, tmp_path):
    for name, reply in (("ours", "Yes"), ("theirs", "No")):
        data, predictions = files(a=reply)
        flags = [f"--data={data}", f"--predictions={predictions}", f"--out={tmp_path / 'run'}"]
        assert main(["score", "custom", *flags, "--name", name]) == 0
    rows = read_run(tmp_path / "run").rows()
    assert {row["method"]: row["correct"] for row in rows} == {"ours": True, "theirs": False}
