"""Run folders written by hand, for tests and benchmarks that need results but no model."""

import hashlib
import io
import json

from PIL import Image

from vic_graph.evaluation.questions import Expected, Question
from vic_graph.evaluation.runs import folder as run_folder


def question(id, *, prompt=None, answer="yes", group=None, categories=(), facts=None):
    prompt = prompt or f"Is thing {id} there?"
    group = str(id if group is None else group)
    return Question(str(id), prompt, Expected("yes_no"), answer, group, categories, facts or {})


def call(node, *, tokens=(100, 10), seconds=1.0, reply="..."):
    return {
        "node": node,
        "model": "fake",
        "reply": reply,
        "input_tokens": tokens[0],
        "output_tokens": tokens[1],
        "cached_tokens": None,
        "seconds": seconds,
    }


def row(asked, method, correct, *, response=None, **trace):
    """`correct` is None for a reply with no answer in it. Keywords go into the trace."""
    other = "no" if asked.answer == "yes" else "yes"
    extracted = {True: asked.answer, False: other, None: None}[correct]
    is_vic = method.startswith("vic")
    nodes = ["plan", "extract", "reflect_answer"] if is_vic else [method]
    usual = {
        "route": "vic" if is_vic else method,
        "steps": ["Find the objects.", "Name their colours."] if is_vic else [],
        "answer_format": "Answer yes or no." if is_vic else "",
        "rationales": ["A cup and a plate.", "Both are teal."] if is_vic else [],
        "calls": [call(node) for node in nodes],
        "reused": [],
        "warnings": [],
    }
    return {
        "id": asked.id,
        "method": method,
        "response": response or extracted or "I cannot tell.",
        "extracted": extracted,
        "correct": bool(correct),
        "trace": usual | trace,
        "seconds": 1.0,
    }


def error_row(asked, method, error="The provider is down."):
    return {"id": asked.id, "method": method, "error": error}


def plain_jpeg(_group):
    file = io.BytesIO()
    Image.new("RGB", (32, 24), "teal").save(file, "JPEG")
    return file.getvalue()


def write_run(path, questions, rows, *, jpeg=plain_jpeg, **manifest):
    """Each group has an image, `jpeg(group)`. Keywords go into run.json."""
    (path / run_folder.THUMBNAILS).mkdir(parents=True)
    images = {q.group: hashlib.sha256(q.group.encode()).hexdigest()[:24] for q in questions}
    for group, digest in images.items() if jpeg else ():
        run_folder.thumbnail_path(path, digest).write_bytes(jpeg(group))
    usual = {
        "format": 1,
        "benchmark": "custom",
        "model": "fake",
        "planner": "fake",
        "methods": list(dict.fromkeys(each["method"] for each in rows)),
    }
    records = [run_folder.question_to_json(q) | {"image": images[q.group]} for q in questions]
    (path / run_folder.MANIFEST).write_text(json.dumps(usual | manifest))
    for name, lines in ((run_folder.QUESTIONS, records), (run_folder.RESULTS, rows)):
        (path / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path
