"""`vic ask --each`."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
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
    assert {tuple(line) for line in found.values()} == {("file", "sha256", "answer", "trace")}
    assert [len(request.images) for request in provider.requests] == [1, 1, 1]
    assert "passed over 1" in err
    assert "3 answered, 3 not checked, 1 failed" in err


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


@pytest.mark.parametrize("change", ["--confidence tokens", "--no-reflect", "--planner openai:o3"])
def test_answers_from_other_settings_stay_with_a_warning(provider, capsys, change):
    command = "scans", "Is it red?", "--out", "out.jsonl"
    each(*command)
    each(*command)
    assert "came from" not in capsys.readouterr().err
    each(*command, *change.split())
    assert "3 in out.jsonl came from another model, schema or setting" in capsys.readouterr().err
    assert len(provider.requests) == 3


def paint(path, colour):
    Path(path).parent.mkdir(exist_ok=True)
    Image.new("RGB", (32, 32), colour).save(path)
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def stored(out="out.jsonl"):
    return [json.loads(line) for line in Path(out).read_text().splitlines()]


def test_a_replaced_file_is_asked_about_again_and_its_last_line_counts(provider):
    digests = []
    for colour in ("blue", "green", "green", "blue"):
        digests.append(paint("a.png", colour))
        os.utime("a.png", (0, 0))
        assert each("a.png", "Is it red?", "--out", "out.jsonl") == 0
    assert [line["sha256"] for line in stored()] == [digests[0], digests[1], digests[0]]
    assert len(provider.requests) == 2


def test_another_file_of_the_same_relative_name_is_asked_about(provider, monkeypatch, tmp_path):
    digests = [paint("may/a.png", "blue"), paint("june/a.png", "green")]
    for folder in ("may", "june"):
        monkeypatch.chdir(tmp_path / folder)
        assert each("a.png", "Is it red?", "--out", "../out.jsonl") == 0
    assert [line["sha256"] for line in stored("../out.jsonl")] == digests


def test_a_moved_file_gets_its_line_with_no_call(provider):
    each("scans", "Is it red?", "--out", "out.jsonl")
    Path("scans").rename("moved")
    for _ in range(2):
        assert each("moved", "Is it red?", "--out", "out.jsonl") == 0
    assert [line["file"][:5] for line in stored()] == ["scans"] * 3 + ["moved"] * 3
    assert len(provider.requests) == 3


def test_answers_of_release_0_2_stay_and_count_unless_the_file_is_newer(provider, capsys):
    """tests/data/each-v1 is as 335336f wrote it."""
    shutil.copytree(Path(__file__).parent / "data" / "each-v1", ".", dirs_exist_ok=True)
    before = stored("answers.jsonl")
    for name, changed in (("red.png", 1000), ("answers.jsonl", 2000), ("blue.png", 3000)):
        os.utime(name, (changed, changed))
    for _ in range(2):
        assert each("red.png", "blue.png", "Is it red?", "--out", "answers.jsonl") == 0
        assert "1 in answers.jsonl have no sha256" in capsys.readouterr().err
    *old, new = stored("answers.jsonl")
    assert (old, new["file"], len(provider.requests)) == (before, "blue.png", 1)


@pytest.fixture
def site():
    """Serves the file that the query names."""

    class Files(BaseHTTPRequestHandler):
        def do_GET(self):
            file = Path(self.path.rpartition("=")[2])
            self.send_response(200 if file.is_file() else 404)
            self.end_headers()
            self.wfile.write(file.read_bytes() if file.is_file() else b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_urls_password_and_query_are_neither_shown_nor_stored(provider, site, capsys):
    paint("blue.png", "blue")
    for signature in ("hush1", "hush2"):
        urls = [
            f"http://ann:hush@{site}/get@2x?sig={signature}&name={name}"
            for name in ("scans/a.png", "blue.png", "gone.png")
        ]
        assert each(*urls, "Is it red?", "--out", "out.jsonl") == 1
    assert "hush" not in "".join([*capsys.readouterr(), Path("out.jsonl").read_text()])
    name = f"http://{site}/get@2x"
    assert {line["file"]: "error" in line for line in stored()} == {
        name: False,
        f"{name} (2)": False,
        f"{name} (3)": True,
    }
    assert (len(stored()), len(provider.requests)) == (3, 2)


@pytest.mark.parametrize(
    "url", ["http://ann:hush/hush@{}/a.png", "ann:hush@{}/a.png?hush", "ftp://ann:hush@{}/#hush"]
)
def test_a_url_that_cannot_be_used_keeps_its_secrets_too(provider, site, capsys, url):
    assert each(url.format(site), "Is it red?") == 1
    assert "hush" not in "".join(capsys.readouterr())


def test_the_output_keeps_its_mode_and_its_link(provider):
    (real := Path("real.jsonl")).touch(0o600)
    (link := Path("out.jsonl")).symlink_to(real)
    assert each("scans", "late.png", "Is it red?", "--out", "out.jsonl") == 1
    paint("late.png", "blue")
    assert each("scans", "late.png", "Is it red?", "--out", "out.jsonl") == 0
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o600)
    assert [line["answer"] for line in stored(real)] == ["Yes."] * 4


def test_a_second_run_at_the_same_time_is_refused(provider, capsys):
    Path("link.jsonl").symlink_to("out.jsonl")
    second = []

    def start_another(_):
        provider.respond = lambda _: Reply("Yes.")
        second.append(each("scans", "Is it red?", "--out", "link.jsonl"))
        return Reply("Yes.")

    provider.respond = start_another
    assert each("scans", "Is it red?", "--out", "out.jsonl", "--concurrency", "1") == 0
    assert (second, len(provider.requests), len(stored())) == ([2], 3, 3)
    assert "in use by another process" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("status", "tried", "said"),
    [(401, 1, "name and key"), (403, 5, "all refused"), (400, 50, "50 failures in a row")],
)
def test_it_stops_where_vic_eval_does(provider, capsys, status, tried, said):
    for n in range(60):
        paint(f"many/{n}.png", (n, 0, 0))
    provider.respond = lambda _: Reply(status=status)
    assert each("many", "Is it red?", "--concurrency", "1") == 1
    assert len(provider.requests) == tried
    err = capsys.readouterr().err
    assert said in err
    assert f"{tried} failed, {60 - tried} not asked" in err


def test_a_second_run_gets_past_the_files_that_stopped_the_first(provider):
    for n in range(7):
        paint(f"many/{n}.png", (n, 0, 0))
    provider.respond = lambda _: Reply("Yes.", status=403 if len(provider.requests) <= 10 else 200)
    for _ in range(2):
        assert each("many", "Is it red?", "--out", "out.jsonl", "--concurrency", "1") == 1
    assert sorted(line["file"] for line in stored() if "answer" in line) == [
        "many/5.png",
        "many/6.png",
    ]


def test_unreadable_files_do_not_stop_it(provider):
    assert each(*(f"gone-{n}.png" for n in range(60)), "scans", "Is it red?") == 1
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
