"""`vic ask --each`."""

import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from PIL import Image

from tests.support.provider import Reply
from vic_graph.cli import main


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scans").mkdir()
    for name in ("a.png", "b.JPG", "c d.png"):
        Image.new("RGB", (32, 32), "red").save(f"scans/{name}")
    for name in ("notes.txt", ".DS_Store", "._a.png"):
        Path("scans", name).write_text("No picture.")


def each(*arguments):
    return main(["ask", "--each", "--strategy", "direct", *arguments])


def lines(text):
    return {line["file"]: line for line in map(json.loads, text.splitlines())}


def test_each_file_is_asked_about_by_itself_and_a_bad_one_stops_no_other(provider, capsys):
    assert each("scans", "scans/a.png", "gone.png", "Is it red?") == 1
    out, err = capsys.readouterr()
    found = lines(out)
    assert list(found.pop("gone.png")) == ["file", "error"]
    assert sorted(found) == ["scans/a.png", "scans/b.JPG", "scans/c d.png"]
    assert {tuple(line) for line in found.values()} == {("file", "answer", "trace")}
    assert [len(request.images) for request in provider.requests] == [1, 1, 1]
    assert "passed over 1" in err
    assert "3 answered, 1 failed" in err


def test_a_second_run_does_only_what_failed_or_was_cut_short(provider):
    good, out = Path("scans/a.png").read_bytes(), Path("runs/out.jsonl")
    Path("scans/a.png").write_bytes(b"broken")
    assert each("scans", "Is it red?", "--out", str(out), "--concurrency", "1") == 1
    out.write_text(out.read_text()[:-20])
    Path("scans/a.png").write_bytes(good)
    provider.requests.clear()

    assert each(str(Path("scans").resolve()), "Is it red?", "--out", str(out)) == 0
    assert len(provider.requests) == 2
    assert [json.loads(line)["answer"] for line in out.read_text().splitlines()] == ["Yes."] * 3
    assert each("scans", "Is it red?", "--out", str(out)) == 0
    assert len(provider.requests) == 2


@pytest.mark.parametrize("out", ["out.jsonl", "scans/notes.txt"])
def test_a_file_of_other_answers_or_of_anything_else_is_left_alone(provider, capsys, out):
    each("scans", "Is it red?", "--out", "out.jsonl")
    before = Path(out).read_bytes()
    assert each("scans", "Is it blue?", "--out", out) == 2
    assert "no answer to this question" in capsys.readouterr().err
    assert Path(out).read_bytes() == before


def test_a_schema_needs_no_question(provider, capsys):
    Path("schema.json").write_text('{"properties": {"total": {"type": "number"}}}')
    provider.respond = lambda _: Reply('{"total": 4.5}')
    assert each("scans", "--schema", "schema.json") == 0
    found = lines(capsys.readouterr().out).values()
    assert [line["structured_response"] for line in found] == [{"total": 4.5}] * 3


def test_a_terminal_gets_a_progress_bar(provider, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    each("scans", "Is it red?")
    assert f"[{'#' * 20:<30}] 2/3" in capsys.readouterr().err


@pytest.mark.parametrize("last", ["scans/b.JPG", "scans/mistyped name.png"])
def test_a_file_is_not_taken_for_a_question_that_was_left_out(provider, capsys, last):
    assert each("scans/a.png", last) == 2
    assert "QUESTION" in capsys.readouterr().err


def test_answers_from_other_settings_stay_with_a_warning(provider, capsys):
    command = "scans", "Is it red?", "--out", "out.jsonl"
    each(*command)
    each(*command)
    assert "came from" not in capsys.readouterr().err
    each(*command, "--confidence", "tokens")
    assert "3 in out.jsonl came from another model, schema or setting" in capsys.readouterr().err
    assert len(provider.requests) == 3


@pytest.mark.slow
@pytest.mark.usefixtures("interruptible")
def test_ctrl_c_does_not_wait_for_the_runs_in_flight(provider):
    asked, ended = threading.Event(), threading.Event()

    def hang(_):
        asked.set()
        ended.wait(120)
        return Reply("Yes.")

    provider.respond = hang
    command = [Path(sys.executable).with_name("vic"), "ask", "--each", "scans", "Is it red?"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        try:
            assert asked.wait(60)
            process.send_signal(signal.SIGINT)
            _, err = process.communicate(timeout=45)
        finally:
            ended.set()
    assert (process.returncode, b"Traceback" in err) == (130, False)
