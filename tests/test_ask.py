import io
import json
import re

import pytest
from PIL import Image
from pydantic import BaseModel, ValidationError

from tests.support.print import Print
from tests.support.replies import by_node, doubting
from vic_graph import aask, ask, check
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
    assert all(part in page for part in ('src="data:image/', "Yes.", "3 calls", "Not checked"))


def test_text_stays_text_in_the_drawing(image):
    model = FakeVisionModel(lambda _: "1. <script>a</script>\n2. <script>b</script>")
    page = ask("<script>?", image, model=model, strategy="mutual")._repr_html_()
    assert "<script" not in page
    assert "&lt;script&gt;" in page


def test_the_drawing_shows_the_false_claim_first_with_its_finding_and_source():
    claims = [
        {"text": "The tax is <b>9.85.", "step": "Read the tax.", "printed": "9.85"},
        {"text": "It has a <i>logo.", "step": "Find any logo.", "main": False},
    ]
    model = by_node(
        list_claims={"claims": claims},
        look_blind={"findings": ["Tax: 9.85", "There is <u>none."]},
        weigh_claims={"verdicts": ["supported", "contradicted"]},
    )
    receipt = Print()
    answer = "The tax is 9.85, under their logo."
    page = check(answer, receipt.image(), model=model, reader=receipt, evidence=True)._repr_html_()
    expected = [
        "the image says otherwise",
        "Contradicted (a side remark):</b> It has a &lt;i&gt;logo.",
        "Found: There is &lt;u&gt;none.",
        "Supported:</b> The tax is &lt;b&gt;9.85.",
        "Printed: “9.85”",
    ]
    assert sorted(expected, key=page.index) == expected


class Line(BaseModel):
    description: str
    amount: float


class Invoice(BaseModel):
    vendor: str
    lines: list[Line]
    tags: list[str]


def test_the_drawing_of_an_object_has_what_is_unsure_first_and_a_list_as_a_table(image):
    lines = [{"description": "Rye", "amount": 1.5}, {"description": "<Jam>", "amount": 7.25}]
    reply = doubting(json.dumps({"vendor": "Acme", "lines": lines, "tags": ["a"]}), "7.25")
    settings = {"response_format": Invoice, "strategy": "direct", "confidence": "tokens"}
    page = ask(None, image, model=FakeVisionModel(lambda _: reply), **settings)._repr_html_()
    assert page.index("lines.1.amount: 7.25") < page.index("Acme")
    assert page.count("⚠") == 1
    assert [re.findall(r"<td[^>]*>(.*?)</td>", row) for row in page.split("<tr")[1:]] == [
        ["vendor", "Acme"],
        ["lines", "description", "amount"],
        ["0", "Rye", "1.5"],
        ["1", "&lt;Jam&gt;", "7.25"],
        ["tags"],
        ["0", "a"],
    ]
