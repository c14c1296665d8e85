"""Run folders written by hand, for tests and benchmarks that need results but no model."""

import hashlib
import io
import json

from PIL import Image

from vic_graph.evaluation.questions import RULES_VERSION, Expected, Question, question_to_json
from vic_graph.evaluation.runs import folder as run_folder

UNRATED = {"confidence": None, "unsure": True, "doubts": ["unrated"]}
"""A trace's rating where nothing rated the answer."""


def question(id, *, prompt=None, answer="yes", group=None, categories=(), facts=None, **more):
    prompt = prompt or f"Is thing {id} there?"
    group = str(id if group is None else group)
    expected = Expected("yes_no")
    return Question(str(id), prompt, expected, answer, group, categories, facts or {}, **more)


def receipt(id):
    expected = Expected("object", fields=(("total", "amount"), ("shop", "name")))
    return Question(str(id), "", expected, '{"total": "9.50", "shop": "Acme"}', str(id))


def call(node, *, tokens=(100, 10), seconds=1.0, reply="...", model="fake"):
    return {
        "node": node,
        "model": model,
        "reply": reply,
        "input_tokens": tokens[0],
        "output_tokens": tokens[1],
        "cached_tokens": None,
        "seconds": seconds,
    }


def row(asked, method, correct, *, response=None, repeat=0, **trace):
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
        "repeat": repeat,
        "response": response or extracted or "I cannot tell.",
        "extracted": extracted,
        "correct": bool(correct),
        "trace": usual | trace,
        "seconds": 1.0,
    }


def receipt_row(asked, method, *, total, shop, **trace):
    """`total` and `shop` say whether each field is right."""
    read = json.dumps({"total": "9.50" if total else "3.00", "shop": "Acme" if shop else "Apex"})
    verdict = {"extracted": read, "fields": {"total": total, "shop": shop}}
    return row(asked, method, total and shop, response=read, **trace) | verdict


def adaptive_row(asked, confidence, first, deeper, *, sure_above=1.0, repeat=0):
    """`first` and `deeper` say whether the first look and a closer one are right."""
    stands = confidence is not None and confidence >= sure_above
    return row(
        asked,
        "adaptive",
        first if stands else deeper,
        repeat=repeat,
        calls=[call(node) for node in (["glance"] if stands else ["glance", "closer"])],
        glance={"answer": row(asked, "direct", first)["response"], "confidence": confidence},
    )


def without_trace(row):
    return {name: value for name, value in row.items() if name not in ("trace", "seconds")}


def error_row(asked, method, error="The provider is down."):
    return {"id": asked.id, "method": method, "error": error}


def plain_jpeg(_group):
    file = io.BytesIO()
    Image.new("RGB", (32, 24), "teal").save(file, "JPEG")
    return file.getvalue()


def write_run(path, questions, rows, *, jpeg=plain_jpeg, images_each=1, **manifest):
    """Each group has an image, `jpeg(group)`. Keywords go into run.json."""
    (path / run_folder.THUMBNAILS).mkdir(parents=True)
    images = {q.group: hashlib.sha256(q.group.encode()).hexdigest()[:24] for q in questions}
    for group, digest in images.items() if jpeg else ():
        run_folder.thumbnail_path(path, digest).write_bytes(jpeg(group))
    usual = {
        "format": 2,
        "rules": RULES_VERSION,
        "benchmark": "custom",
        "model": "fake",
        "planner": "fake",
        "methods": list(dict.fromkeys(each["method"] for each in rows)),
    }
    records = [
        question_to_json(q) | {"image": images[q.group], "images": [images[q.group]] * images_each}
        for q in questions
    ]
    (path / run_folder.MANIFEST).write_text(json.dumps(usual | manifest))
    for name, lines in ((run_folder.QUESTIONS, records), (run_folder.RESULTS, rows)):
        (path / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path
