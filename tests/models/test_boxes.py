import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vic_graph.models.boxes import read_boxes
from vic_graph.models.profiles import profile_for


def boxes(name, reply, size=(800, 400)):
    return read_boxes(reply, profile_for("openai", name).boxes, size)


@pytest.mark.parametrize(
    ("name", "reply", "size"),
    [
        ("gemini-3.8-flash", '```json\n[{"box_2d": [200, 100, 800, 500]}]\n```', (800, 400)),
        ("Qwen/Qwen3-VL-8B", json.dumps({"bbox_2d": [100, 200, 500, 800]}, indent=4), (800, 400)),
        ("Qwen/Qwen3-VL-8B", "<|box_start|>(100,200),(500,800)<|box_end|>", (800, 400)),
        ("qwen2.5vl:7b", '{"bbox_2d": [80, 80, 400, 320], "label": "total"}', (800, 400)),
        ("gpt-5.4-mini", "1. The total: [100, 200, 499.5, 799]", (800, 400)),
        ("gpt-5.4-mini", "[0.1, 0.2, 0.5, 0.8]", (800, 400)),
        ("claude-sonnet-4-5", "[80, 80, 400, 320]", (800, 400)),
        ("claude-sonnet-4-5", "[157, 78, 784, 314]", (3136, 784)),
    ],
)
def test_each_family_points_at_the_same_place(name, reply, size):
    assert boxes(name, reply, size) == [pytest.approx((0.1, 0.2, 0.5, 0.8), abs=0.002)]


@pytest.mark.parametrize(
    "reply",
    ["None.", "[0, 0, 0, 0]", "[500, 9, 100, 90]", "[0, 0, 1500, 90]", "[1, 2, 3]", "[1,2,3,4,5]"],
)
def test_nonsense_is_dropped(reply):
    assert boxes("qwen3-vl", f"{reply} [0, 0, 1010, 500] [0, 0, 1000, 500]") == [(0, 0, 1, 0.5)]


@given(st.text("[](),. -0159") | st.lists(st.integers(-99, 1200), min_size=4, max_size=4).map(str))
def test_any_box_lies_within_the_image(reply):
    for left, top, right, bottom in boxes("gemini-3", reply):
        assert 0 <= left < right <= 1
        assert 0 <= top < bottom <= 1
