import json
import subprocess
import sys

import pytest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from vic_graph.cli import main
from vic_graph.errors import VicInputError
from vic_graph.evaluation import score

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
