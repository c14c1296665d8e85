"""Real replies, against what each benchmark's official scorer makes of them."""

import json

import pytest

from benchmarks.answers import agreement
from vic_graph.evaluation import score


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.fixture
def scored(tmp_path):
    def scored(benchmark, data, responses):
        lines = (json.dumps({"id": id_, "response": text}) for id_, text in responses.items())
        (tmp_path / "replies.jsonl").write_text("\n".join(lines))
        return score(benchmark, data, tmp_path / "replies.jsonl")

    return scored


def test_pope(vic_data):
    result = score("pope", vic_data / "pope", vic_data / "pope/llava-v1.5-13b_adversarial.jsonl")
    official = read(vic_data / "pope/expected.json")["llava-v1.5-13b_adversarial"]
    assert result["accuracy"] == official["acc"]
    for name in ("precision", "recall", "f1", "yes_ratio"):
        assert result[name] == pytest.approx(official[name])


def test_mme(vic_data, scored):
    replies = {}
    for file in (vic_data / "mme/LaVIN").glob("*.txt"):
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines()):
            image, _, _, reply = line.split("\t")
            replies[f"{file.stem}/{image}/{number % 2}"] = reply
    result = scored("mme", vic_data / "mme/LaVIN", replies)
    official = read(vic_data / "mme/expected.json")["LaVIN"]
    for name in ("perception", "cognition"):
        assert result[name] == pytest.approx(official[name])
        assert result[f"paper_{name}"] == pytest.approx(
            official["vic_authors_formula"][name.title()]
        )
    assert result["subtasks"] == pytest.approx(
        {k: v["score"] for k, v in official["tasks"].items()}
    )
    assert result["unparsed"] == sum(task["other"] for task in official["tasks"].values())


@pytest.mark.parametrize("rows", ["all_1129", "image_951", "paper_674"])
@pytest.mark.parametrize("model", ["always_yes", "always_no", "always_unclear", "random"])
def test_hallusionbench(vic_data, scored, model, rows):
    folder = vic_data / "hallusionbench"
    left_out = {"image_951": "visual_input", "paper_674": "figure_id"}.get(rows)
    verdicts = read(folder / "outputs/synthetic_verdicts.json")[model]
    replies = {}
    for row, verdict in zip(read(folder / "HallusionBench.json"), verdicts, strict=True):
        parts = ("category", "subcategory", "set_id", "figure_id", "question_id")
        wrong, right = ("Yes", "No") if row["gt_answer"] == "0" else ("No", "Yes")
        if row.get(left_out) != "0":
            replies["/".join(row[part] for part in parts)] = (wrong, right, "Who knows.")[verdict]
    result = scored("hallusionbench", folder, replies)
    official = read(folder / "expected.json")[model]
    for ours, (right, total) in {
        "accuracy": official[rows]["aAcc"],
        "figure_accuracy": official[rows]["fAcc"],
        "pair_accuracy": official[rows]["qAcc"],
        "easy_accuracy": official[rows]["easy"],
        "hard_accuracy": official[rows]["hard"],
        "paper_accuracy": official["paper_674"]["aAcc"],
    }.items():
        assert result[ours] == right / total, ours


@pytest.mark.parametrize(
    ("model", "found", "called_right"),
    [
        ("bard", (328, 337), (1, 651)),
        ("gpt4", (137, 138), (2, 739)),
        ("idefics_9b_instruct", (178, 191), (26, 802)),
        ("instruct_blip2_vicuna_13b", (46, 216), (1, 747)),
        ("llava_llama_2_13b", (199, 255), (10, 739)),
    ],
)
def test_mathvista(vic_data, model, found, called_right):
    folder = vic_data / "mathvista"
    assert agreement(folder, folder / f"results/output_{model}.json") == (*found, *called_right)
