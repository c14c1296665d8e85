"""Files with traits that mislead readers, from end to end, with a model that never wavers."""

import json
import os
from pathlib import Path

import pytest

from tests.support.print import replying
from vic_graph import ask

FOLDER = Path(os.environ.get("VIC_DATA", "-"), "odd-documents")
LABELS = FOLDER / "expected.jsonl"
ROWS = [*map(json.loads, LABELS.read_bytes().splitlines())] if LABELS.exists() else []


def schema_of(value):
    if isinstance(value, dict):
        properties = {name: schema_of(part) for name, part in value.items()}
        return {"type": "object", "properties": properties, "required": [*value]}
    if isinstance(value, list):
        return {"type": "array", "items": schema_of(value[0])}
    return {"type": "string" if isinstance(value, str) else "number"}


def read_as(value, file):
    model = replying(json.dumps(value, ensure_ascii=False))
    settings = {"strategy": "adaptive", "evidence": True, "response_format": schema_of(value)}
    return ask(None, FOLDER / file, model=model, **settings)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_a_right_reading_is_sure_and_a_wrong_one_is_not(row):
    result = read_as(row["right"], row["file"])
    assert json.loads(result.answer) == row["right"]
    assert {path: field["doubts"] for path, field in result.fields.items() if field["doubts"]} == {}
    for wrong in row["wrong"]:
        fields = read_as(wrong, row["file"]).fields
        assert all(fields[name]["doubts"] for name in wrong if wrong[name] != row["right"][name])
