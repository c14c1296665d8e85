"""Without `evidence`: a document of which only some pages were looked at."""

import pytest

from tests.images.pdfs import pdf_of, shown
from tests.images.pictures import document
from tests.support.replies import by_node, doubting
from vic_graph import ask

SCHEMA = {
    "type": "object",
    "properties": {"shop": {"type": "string"}, "total": {"type": "string"}},
    "required": ["shop", "total"],
}


def pages(count):
    return pdf_of(*[shown("Item", 20, 770) + shown("47.85", 540, 20)] * count)


def adaptive(*files, **options):
    model = options.pop("model", None) or by_node(glance=doubting("47.35", "3"), closer="47.85")
    return ask("Total?", *files, model=model, strategy="adaptive", max_image_side=256, **options)


@pytest.mark.parametrize(
    ("files", "most", "viewed"),
    [([pages(8)], 6, [1, 5, 8]), ([pages(3), pages(4)], 4, [3, 7])],
    ids=["one document", "two"],
)
def test_views_are_spread_from_the_last_page_and_the_rest_is_a_doubt(files, most, viewed):
    result = adaptive(*files, max_views=most)
    assert list(dict.fromkeys(region["image"] for region in result.regions)) == viewed
    assert (result.answer, result.unsure, result.doubts) == ("47.85", True, ["pages_unseen"])


def test_views_of_every_page_leave_no_doubt():
    result = adaptive(pages(2), max_views=4)
    assert {region["image"] for region in result.regions} == {1, 2}
    assert result.unsure is False


def test_a_field_that_needed_no_closer_look_stays_sure():
    text = '{"shop": "Acme", "total": "47.85"}'
    model = by_node(glance=doubting(text, "85"), closer=text)
    fields = adaptive(pages(2), model=model, response_format=SCHEMA, max_views=2).fields
    assert (fields["shop"]["doubts"], fields["total"]["doubts"]) == ([], ["pages_unseen"])


def test_a_tiff_that_was_cut_short_is_a_doubt():
    result = adaptive(document(["red"] * 17, "TIFF"), model=by_node(glance="47.85"))
    assert result.doubts == ["pages_unseen"]
    assert [call["node"] for call in result.calls] == ["glance"]
