import io

import pytest
from PIL import Image
from pydantic import ValidationError

from vic_graph import aask, ask
from vic_graph.testing import FakeVisionModel


async def test_ask_and_aask_work_inside_a_running_loop(image):
    arguments = {"model": FakeVisionModel(), "extraction": "multi"}
    for result in (ask("Red?", image, **arguments), await aask("Red?", image, **arguments)):
        assert (result.question, result.images, str(result)) == ("Red?", [image], "Yes.")
        assert (result.route, result.rationales) == ("vic", ["There are two."] * 2)


def test_ask_takes_paths_bytes_and_pil_images(tmp_path):
    picture, path, data = Image.new("RGB", (8, 8)), tmp_path / "a.png", io.BytesIO()
    picture.save(path)
    picture.save(data, "JPEG")
    result = ask("Same?", str(path), path, data.getvalue(), picture, model=FakeVisionModel())
    assert [image["mime_type"][6:] for image in result.images] == ["png", "png", "jpeg", "png"]


def test_ask_reuses_a_named_models_plans(provider, image):
    assert [len(ask("Red?", image, model="openai:a").calls) for _ in range(2)] == [3, 2]


def test_an_unknown_setting_is_refused(image):
    with pytest.raises(ValidationError, match="extractoin"):
        ask("Red?", image, model=FakeVisionModel(), extractoin="multi")


def test_a_result_draws_each_step_beside_its_finding(image):
    page = ask("Red?", image, model=FakeVisionModel())._repr_html_()
    rows = page.split("<tr")[1:]
    assert [("Compare them." in row, "left one" in row) for row in rows] == [(0, 0), (1, 1)]
    assert all(part in page for part in ('src="data:image/', "Yes.", "3 calls"))


def test_text_stays_text_in_the_drawing(image):
    model = FakeVisionModel(lambda _: "1. <script>a</script>\n2. <script>b</script>")
    page = ask("<script>?", image, model=model, strategy="mutual")._repr_html_()
    assert "<script" not in page
    assert "&lt;script&gt;" in page
