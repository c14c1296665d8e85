import json
import random
import re

import pytest
from PIL import Image

from tests.evaluation.made_runs import adaptive_row, error_row, question, row, write_run
from vic_graph import VicSettings
from vic_graph.cli import main
from vic_graph.errors import VicInputError
from vic_graph.evaluation import calibrate, evaluate
from vic_graph.router import load_router
from vic_graph.testing import FakeVisionModel, rated_reply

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


def adaptive_run(path, outcomes, sure_above=1.0, *, direct=True, **manifest):
    """`outcomes` has, for each question, its first look's confidence and both looks' verdicts."""
    asked = questions(len(outcomes))
    pairs = list(zip(asked, outcomes, strict=True))
    rows = [adaptive_row(q, *each, sure_above=sure_above) for q, each in pairs]
    rows += [row(q, "direct", first) for q, (_, first, _) in pairs if direct]
    definitions = {"adaptive": {"strategy": "adaptive", "sure_above": sure_above}}
    return write_run(path, asked, rows, definitions=definitions, **manifest)


# Under 0.6 a closer look mends the answer. Above it, one in five is spoilt.
DOUBT_HELPS = [(n / 200, n >= 120, n < 120 or n % 5 > 0) for n in range(200)]


@pytest.mark.parametrize("direct", [True, False])
def test_the_threshold_is_where_a_closer_look_stops_helping(tmp_path, direct):
    found = calibrate(adaptive_run(tmp_path, DOUBT_HELPS, direct=direct)).thresholds["adaptive"]
    assert (found.sure_above, found.n, found.gain.verdict) == (0.6, 200, "better")
    assert found.expected.accuracy.value == pytest.approx(1, abs=0.01)
    assert found.expected.calls == pytest.approx(1.6, abs=0.01)
    assert (found.first_look.accuracy.value, found.as_run.accuracy.value) == (0.4, 0.92)


def test_the_replay_agrees_with_a_run_at_the_recommended_threshold(tmp_path):
    def respond(call):
        """Three confidences. Going deeper mends the lowest, and spoils the highest."""
        if call.node not in ("glance", "reflect_answer"):
            return None
        confidence = (0.3, 0.7, 0.95)[int(re.search(r"thing (\d+)", call.text)[1]) % 3]
        right = confidence > 0.5 if call.node == "glance" else confidence < 0.9
        return rated_reply("Yes" if right else "No", confidence)

    def evaluated(sure_above):
        rows = [
            {"image": Image.new("RGB", (8, 8), (n, 0, 0)), "question": f"thing {n}?", "answer": "Y"}
            for n in range(15)
        ]
        settings = VicSettings(strategy="adaptive", confidence="tokens", sure_above=sure_above)
        out = tmp_path / str(sure_above)
        evaluate("custom", rows, out, model=FakeVisionModel(respond), methods={"a": settings})
        return calibrate(out).thresholds["a"]

    found = evaluated(1)
    assert 0.3 < found.sure_above <= 0.7
    assert (found.expected.accuracy.value, found.expected.calls) == (1, 2)
    assert evaluated(found.sure_above).as_run == found.expected


def test_the_calls_that_check_a_glance_are_no_deeper_look(tmp_path):
    rows = [{"image": Image.new("RGB", (8, 8)), "question": "Is it black?", "answer": "yes"}]
    evaluate("custom", rows, tmp_path, model=FakeVisionModel(), methods=["adaptive"])
    found = calibrate(tmp_path).thresholds["adaptive"]
    assert found.first_look.calls == found.as_run.calls > 1


def test_a_run_says_nothing_of_thresholds_above_its_own(tmp_path, capsys):
    assert main(["calibrate", str(adaptive_run(tmp_path, DOUBT_HELPS, 0.333))]) == 0
    out = " ".join(capsys.readouterr().out.split())
    assert "Recommended: sure_above=0.333" in out
    assert "--sure-above 1" in out


def test_what_to_expect_is_not_what_was_fitted(tmp_path):
    """Where both looks are coin tosses, the best threshold in hindsight is above a half."""
    expected = []
    for seed in range(20):
        dice = random.Random(seed)
        tosses = [(dice.random(), dice.random() < 0.5, dice.random() < 0.5) for _ in range(60)]
        found = calibrate(adaptive_run(tmp_path / str(seed), tosses)).thresholds["adaptive"]
        either = (found.first_look.accuracy.value + found.as_run.accuracy.value) / 2
        expected.append(found.expected.accuracy.value - either)
    assert sum(expected) / 20 == pytest.approx(0, abs=0.03)


def test_the_command_says_when_nothing_beats_direct(tmp_path, capsys):
    no_use = [(n / 100, n % 3 > 0, n % 3 > 0) for n in range(100)]
    assert main(["calibrate", str(adaptive_run(tmp_path / "a", no_use))]) == 0
    assert re.search(r"Nothing beats direct.*\ssure_above=0\.$", capsys.readouterr().out, re.S)
    assert main(["calibrate", str(run(tmp_path / "b", questions(), lambda *_: 0.6))]) == 0
    assert "Nothing beats direct" in capsys.readouterr().out


def test_a_look_with_no_confidence_goes_deeper_under_any_threshold(tmp_path):
    found = calibrate(adaptive_run(tmp_path, [(None, True, False)] * 10)).thresholds["adaptive"]
    assert (found.expected.accuracy.value, found.expected.calls) == (0, 2)


def test_first_looks_that_the_judge_never_saw_are_counted(tmp_path):
    folder = adaptive_run(tmp_path, DOUBT_HELPS, direct=False, judge="strict")
    assert calibrate(folder).thresholds["adaptive"].graded_by_rules == 120 + 16


def test_a_threshold_is_no_router_file(tmp_path):
    with pytest.raises(VicInputError, match="Leave out --out"):
        calibrate(adaptive_run(tmp_path, DOUBT_HELPS), tmp_path / "router.json")
