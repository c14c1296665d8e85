import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vic_graph.errors import VicInputError
from vic_graph.router import load_router

VERSION_1 = Path(__file__).parent / "data" / "router-v1.json"


def edited(tmp_path, **changes):
    path = tmp_path / "router.json"
    path.write_text(json.dumps(json.loads(VERSION_1.read_bytes()) | changes))
    return path


@pytest.mark.parametrize(
    ("question", "strategy"),
    [
        ("How many dogs are there?", "vic"),
        ("HOW\n  ｍａｎｙ?", "vic"),
        ("图中有多少只狗？", "vic"),
        ("Why is the road wet?", "cot"),
        ("Many ask how.", "direct"),
        ("", "direct"),
    ],
)
def test_a_version_1_file_keeps_its_meaning(question, strategy):
    router = load_router(VERSION_1)
    assert router(question) == strategy
    assert router.model == "openai:example"


@given(st.text(st.characters()))
def test_any_text_is_routed(question):
    assert load_router(VERSION_1)(question) in ("direct", "cot", "vic")


def test_only_the_opening_of_a_long_question_is_read():
    router = load_router(VERSION_1)
    assert router("How many " + "x " * 10**6) == "vic"
    assert router("x " * 10**6 + "how many") == "direct"


def test_a_file_can_name_one_strategy(tmp_path):
    path = tmp_path / "router.json"
    path.write_text('{"version": 1, "model": "m", "strategies": ["cot"]}', encoding="utf-8-sig")
    assert load_router(str(path))("How many?") == "cot"


def test_the_fingerprint_follows_content_and_not_layout(tmp_path):
    fingerprint = load_router(VERSION_1).fingerprint
    assert load_router(edited(tmp_path)).fingerprint == fingerprint
    assert load_router(edited(tmp_path, bias=[0.6, 0.5, 0.4])).fingerprint != fingerprint


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2, "trees": []}, "version 2 .* Upgrade"),
        ({"version": "1"}, "'version'"),
        ({"strategies": ["direct", "cot", "mutual"]}, "'strategies'"),
        ({"strategies": []}, "'strategies'"),
        ({"bias": []}, "one number for each strategy"),
        ({"weights": {"dog": [1.0]}}, "one number for each strategy"),
        ({"weights": {"a\nb": [1, 2, float("nan")]}}, "finite"),
        ({"wieghts": {}}, "'wieghts'"),
    ],
)
def test_a_faulty_file_is_refused_in_one_line(tmp_path, changes, message):
    with pytest.raises(VicInputError, match=message) as refusal:
        load_router(edited(tmp_path, **changes))
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("content", [b"", b"[]", b"\x80\x04\x95", b"[" * 10**5], ids=len)
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(VicInputError, match="is not a router file"):
        load_router(tmp_path / "other")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(VicInputError, match=r"nowhere\.json: No such file"):
        load_router(tmp_path / "nowhere.json")


def test_routing_needs_only_the_core_install():
    script = (
        "import sys; sys.modules.update(sklearn=None, scipy=None, numpy=None, rich=None);"
        "from vic_graph.router import load_router; print(load_router(sys.argv[1])('Why?'))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, VERSION_1], text=True) == "cot\n"
