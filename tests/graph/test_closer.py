import base64
import io

import pytest
from PIL import Image, ImageDraw

from tests.support.pictures import page
from vic_graph import ask
from vic_graph.testing import FakeVisionModel

PAGE = page()
QUESTION = "Is the secret word there?"


def opened(block):
    return Image.open(io.BytesIO(base64.b64decode(block["base64"])))


def pointing(reply, name="gemini-3-flash"):
    return FakeVisionModel(lambda c: reply if c.node == "locate_steps" else None, model_name=name)


def closer(model, *sources, **settings):
    return ask(QUESTION, *sources, model=model, extraction="closer", **settings)


def test_the_looks_stay_blind_and_views_follow_the_overview():
    model = pointing('{"box_2d": [100, 100, 200, 500]}')
    result = closer(model, PAGE)
    _, locate, extract, answer = model.calls
    assert all(
        "secret" not in call.text and "Compare them." in call.text for call in (locate, extract)
    )
    assert extract.images[:1] == locate.images
    assert answer.images == extract.images
    assert len(extract.images) == 1 + len(result.regions) == 2


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("gemini-3-flash", '```json\n[{"box_2d": [600, 100, 800, 300], "label": "x"}]\n```'),
        ("qwen3-vl-8b", '{"bbox_2d": [100, 600, 300, 800]}'),
        ("gpt-5.4-mini", '[{"label": "The total", "box": [100, 599, 300, 799]}]'),
    ],
)
def test_a_model_that_can_point_is_shown_where_it_pointed(name, reply):
    (region,) = closer(pointing(reply, name), PAGE).regions
    assert region == {"image": 1, "box": pytest.approx([0.07, 0.57, 0.33, 0.83], abs=0.002)}


@pytest.mark.parametrize("reply", ["Nowhere.", "", '{"box": [0, 0, 1000, 1000]}', "[5, 5, 9, 9]"])
def test_after_a_nonsense_box_a_grid_is_the_fallback(reply):
    result = closer(pointing(reply), PAGE)
    assert len(result.regions) > 1
    assert "a grid is the fallback" in result.warnings[0]


@pytest.mark.parametrize("settings", [{}, {"max_views": 0}])
def test_nobody_is_asked_to_point_where_no_more_can_be_shown(image, settings):
    result = closer(pointing("[1, 1, 500, 500]"), PAGE if settings else image, **settings)
    assert (len(result.calls), result.regions) == (3, [])


def test_views_are_cut_from_the_upright_original_at_full_resolution():
    upright = Image.new("L", (3000, 4000), 255)
    draw = ImageDraw.Draw(upright)
    for x in range(300, 600, 2):  # Stripes that any scaled copy turns to grey.
        draw.line((x, 400, x, 800), 0)
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(file, "PNG", exif=exif)

    model = pointing('{"box_2d": [100, 100, 200, 200]}')
    closer(model, file.getvalue())
    view = opened(model.calls[-1].images[1]).convert("L")
    middle = [view.getpixel((view.width // 2 + dx, view.height // 2)) for dx in range(4)]
    assert sorted(middle) == [0, 0, 255, 255]


@pytest.mark.parametrize("most", [1, 2, 6, 12])
def test_a_grid_leaves_blank_margins_out_and_keeps_within_max_views(most):
    scan, file = Image.new("RGB", (4000, 4000), "white"), io.BytesIO()
    scan.paste(Image.open(io.BytesIO(page((1200, 3600)))), (2400, 0))
    scan.save(file, "JPEG")
    boxes = [r["box"] for r in closer(FakeVisionModel(), file.getvalue(), max_views=most).regions]
    assert 1 <= len(boxes) <= most
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    assert 0.6 < min(lefts) < 0.63 < 0.8 < max(rights) < 0.9
    assert min(tops) < 0.09 < 0.8 < max(bottoms)


def test_each_large_image_gets_its_share_and_one_that_gets_none_is_named(image):
    other = page((3200, 2400))
    assert {r["image"] for r in closer(FakeVisionModel(), PAGE, image, other).regions} == {1, 3}
    result = closer(FakeVisionModel(), PAGE, other, max_views=2)
    assert result.warnings == ["Image 2 got no closer look: raise max_views."]


def test_the_card_draws_the_regions():
    result = closer(FakeVisionModel(), PAGE)
    assert result._repr_html_().count('title="Closer view"') == len(result.regions) > 1


@pytest.mark.parametrize(("tiles", "looks_closer"), [(5, True), (17, False)])
def test_views_never_replace_a_finer_tiling(tiles, looks_closer):
    model = FakeVisionModel(model_name=f"SmolVLM-500M?tiles={tiles}")
    assert bool(closer(model, PAGE).regions) == looks_closer


def test_a_field_with_no_box_of_its_own_has_no_region():
    def respond(call):
        found = '[{"label": "total tax", "box_2d": [100, 100, 200, 500]}]'
        return {"locate_steps": found, "reflect_answer": "{}"}.get(call.node)

    model = FakeVisionModel(respond, model_name="qwen3-vl")
    schema = {"properties": {name: {"type": "number"} for name in ("total", "total_tax", "tip")}}
    fields = closer(model, PAGE, response_format=schema).fields
    assert [path for path, field in fields.items() if field["region"]] == ["total_tax"]
