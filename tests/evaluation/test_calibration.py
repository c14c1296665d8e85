import json
import random
import re

import pytest

from tests.evaluation.made_runs import error_row, question, row, write_run
from vic_graph.cli import main
from vic_graph.errors import VicInputError
from vic_graph.evaluation import calibrate
from vic_graph.router import load_router

STRATEGIES = ("direct", "cot", "vic")
OPENINGS = ("How many", "What colour are the", "Where are the")


def questions(n=300):
    return [
        question(i, prompt=f"{OPENINGS[i % 3]} item{i % 17} near place{i}?", group=i // 2)
        for i in range(n)
    ]


def run(path, asked, chance, seed=0, methods=STRATEGIES):
    """`chance(question, method)` is how likely an answer is to be right."""
    dice = random.Random(seed)
    rows = [row(q, m, dice.random() < chance(q, m)) for q in asked for m in methods]
    return write_run(path, asked, rows)


def vic_counts(asked, method):
    """vic is good at counting and poor at the rest, and the others the other way round."""
    return 0.85 if (method == "vic") == asked.prompt.startswith("How many") else 0.35


@pytest.mark.parametrize("seed", range(4))
def test_a_planted_pattern_is_learned(tmp_path, seed):
    found = calibrate(run(tmp_path, questions(), vic_counts, seed), tmp_path / "router.json")
    router = load_router(tmp_path / "router.json")
    assert router == found.router
    assert router.model == "fake"
    assert router("How many zebras are grazing?") == "vic"
    assert router("What colour are the curtains?") != "vic"
    assert found.routed.accuracy.value == pytest.approx(0.85, abs=0.06)
    assert found.routed.calls == pytest.approx(1 + 2 / 3, abs=0.05)


@pytest.mark.parametrize("seed", range(8))
def test_noise_gives_direct(tmp_path, seed):
    calibrate(run(tmp_path, questions(), lambda *_: 0.6, seed), tmp_path / "router.json")
    written = json.loads((tmp_path / "router.json").read_bytes())
    assert written == {"version": 1, "model": "fake", "strategies": ["direct"]}


@pytest.mark.parametrize(
    ("right", "chosen"),
    [((150, 152, 154), "direct"), ((100, 200, 204), "cot"), ((100, 110, 200), "vic")],
)
def test_without_a_pattern_the_cheapest_that_is_not_worse_is_named(tmp_path, right, chosen):
    folder = run(tmp_path, questions(), lambda q, m: int(q.id) < right[STRATEGIES.index(m)])
    found = calibrate(folder)
    assert (found.best, found.router.strategies) == ("vic", [chosen])


@pytest.mark.parametrize("shared", ["text", "image"])
def test_memorising_a_text_or_an_image_earns_nothing(tmp_path, shared):
    """Each subject favours one strategy, which says nothing of any other subject."""
    favours = ["direct", "vic"] * 20
    asked = [
        question(i, prompt=f"subject{i % 40}")
        if shared == "text"
        else question(i, prompt=f"subject{i % 40} part{i}", group=i % 40)
        for i in range(400)
    ]
    folder = run(tmp_path, asked, lambda q, m: m == favours[int(q.id) % 40], 0, ("direct", "vic"))
    found = calibrate(folder)
    assert found.routed.accuracy.value <= 0.5
    assert len(found.router.strategies) == 1


def test_a_pattern_is_learned_where_every_text_recurs_on_many_images(tmp_path):
    dice = random.Random(0)
    asked = [
        question(i, prompt=f"{OPENINGS[i % 3]} item{dice.randrange(30)}?", group=i // 6)
        for i in range(600)
    ]
    assert calibrate(run(tmp_path, asked, vic_counts)).router("How many cats?") == "vic"


@pytest.mark.parametrize("n", [1, 2, 7])
def test_a_tiny_run_gives_direct(tmp_path, n):
    folder = run(tmp_path, questions(n), lambda _, method: method == "vic")
    assert calibrate(folder).router.strategies == ["direct"]


def test_one_text_on_many_images_still_finds_the_better_strategy(tmp_path):
    asked = [question(i, prompt="Is it ripe?") for i in range(40)]
    assert calibrate(run(tmp_path, asked, lambda _, m: m == "vic")).router.strategies == ["vic"]


def test_failed_questions_are_left_out(tmp_path):
    asked = questions(40)
    rows = [row(q, "vic", True) for q in asked] + [row(q, "direct", True) for q in asked[:10]]
    found = calibrate(
        write_run(tmp_path, asked, rows + [error_row(q, "direct") for q in asked[10:]])
    )
    assert (found.n, found.router.strategies) == (10, ["direct"])


def test_one_strategy_is_not_enough(tmp_path):
    with pytest.raises(VicInputError, match=r"two or more .* has vic\."):
        calibrate(run(tmp_path, questions(4), vic_counts, methods=("vic", "mutual")))


@pytest.mark.parametrize("name", ["run.json", "results.jsonl"])
def test_the_router_never_replaces_a_runs_files(tmp_path, name):
    with pytest.raises(VicInputError, match="Cannot write the router"):
        calibrate(run(tmp_path, questions(4), vic_counts), tmp_path / name)


def test_the_command_prints_routing_beside_each_fixed_strategy(tmp_path, capsys):
    folder = run(tmp_path, questions(), vic_counts)
    assert main(["calibrate", str(folder), "--out", str(tmp_path / "router.json")]) == 0
    out = capsys.readouterr().out
    assert re.search(r"^always vic +\d\d\.\d \(.*\) +3\.00", out, re.M)
    assert re.search(r"^routed \(cross-validated\) +8\d\.\d \(.*\) +1\.6\d", out, re.M)
    assert load_router(tmp_path / "router.json")("How many?") == "vic"
