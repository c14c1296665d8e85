import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vic_graph.models.profiles import profile_for
from vic_graph.views.pointing import read_regions

SIZE = (800, 400)
GOOD = {"bbox_2d": [100, 200, 500, 800]}
WIDENED = pytest.approx([0.04, 0.11, 0.56, 0.89], abs=0.003)


def regions(name, reply, sizes=None):
    return read_regions(reply, profile_for("openai", name).boxes, sizes or {1: SIZE})


@pytest.mark.parametrize(
    ("name", "reply", "size"),
    [
        ("gemini-3.8-flash", '```json\n[{"box_2d": [200, 100, 800, 500]}]\n```', SIZE),
        ("Qwen/Qwen3-VL-8B", json.dumps(GOOD, indent=4), SIZE),
        ("qwen2.5vl:7b", '{"bbox_2d": [80, 80, 400, 320], "label": "total"}', SIZE),
        ("gpt-5.4-mini", '[{"label": "The total", "box": [100, 200, 499.5, 799]}]', SIZE),
        ("claude-sonnet-4-5", 'Here it is: [{"box": [80, 80, 400, 320]}]', SIZE),
        ("claude-sonnet-4-5", '[{"box": [157, 78, 784, 314]}]', (3136, 784)),
    ],
)
def test_each_family_points_at_the_same_place(name, reply, size):
    assert [region["box"] for region in regions(name, reply, {1: size})] == [WIDENED]


@pytest.mark.parametrize(
    "box",
    [None, [0, 0, 0, 0], [500, 9, 100, 90], [0, 0, 1500, 90], [1, 2, 3], [0.1, 0.2, 0.5, 0.8]],
)
def test_a_bad_or_unfinished_entry_spares_the_others(box):
    reply = json.dumps([{"bbox_2d": box}, GOOD, {"bbox_2d": [600, 10, 700, 200]}])[:-4]
    assert [region["box"] for region in regions("qwen3-vl", reply)] == [WIDENED]


@pytest.mark.parametrize(("image", "found"), [(2, [2]), (7, []), (None, [])])
def test_among_several_images_a_box_must_name_one(image, found):
    pointed = regions("qwen3-vl", json.dumps([GOOD | {"image": image}]), {1: SIZE, 2: SIZE})
    assert [region["image"] for region in pointed] == found


numbers = st.lists(st.integers(-50, 1100) | st.floats(), min_size=3, max_size=5)
places = st.lists(st.fixed_dictionaries({"image": st.integers(0, 4), "box_2d": numbers}))


@settings(derandomize=True)
@given(places.map(json.dumps) | st.text())
def test_whatever_a_model_points_at_is_a_box_on_an_image_that_it_was_sent(reply):
    for region in regions("gemini-3", reply, {2: SIZE, 3: (600, 800)}):
        left, top, right, bottom = region["box"]
        assert region["image"] in (2, 3)
        assert 0 <= left < right <= 1
        assert 0 <= top < bottom <= 1
