"""PDFs and TIFFs, as the pages that reach the provider."""

import base64
import sys

import pytest
from PIL import ImageChops

from tests.images.pdfs import filled_form, merged, pdf_of, shown, with_hidden_layer
from tests.images.pictures import colours_in, document, images_in, noise, saved
from tests.support.pictures import picture
from vic_graph import VicInputError, load_image

PAGES = ["red", "green", "blue"]
PDF = document(PAGES)
B64 = base64.b64encode(PDF).decode()
DATA_URL = f"data:application/pdf;base64,{B64}"
SMALL = {"strategy": "direct", "max_image_side": 128}


def form(*images):
    return {"question": "What is it?", "images": list(images)}


def drawn(content, trailer="", page=""):
    """A PDF of one page, 100 points square."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 100 100]/Contents 4 0 R{page}>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
    ]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode()


@pytest.mark.parametrize("format", ["PDF", "TIFF"])
def test_a_document_in_images_becomes_its_pages(say, provider, tmp_path, format):
    (path := tmp_path / "scan").write_bytes(data := document(PAGES, format))
    for source in (data, path, str(path), load_image(path)):
        assert say(inputs=form(source), **SMALL)["warnings"] == []
        assert colours_in(provider.requests[0]) == PAGES


@pytest.mark.parametrize(
    "block",
    [
        {"type": "file", "base64": B64, "mime_type": "application/pdf"},
        {"type": "file", "base64": B64, "mime_type": "application/octet-stream"},
        {"type": "file", "source_type": "base64", "data": B64, "mime_type": "application/pdf"},
        {"type": "file", "url": DATA_URL},
        {"type": "file", "mimeType": "application/pdf", "data": B64},
        {"type": "file", "file": {"file_data": DATA_URL, "filename": "a.pdf"}},
        {"type": "input_file", "file_data": DATA_URL},
        {"type": "document", "source": {"media_type": "application/pdf", "data": B64}},
        {"type": "media", "mime_type": "application/pdf", "data": PDF},
        {"type": "image_url", "image_url": DATA_URL},
    ],
    ids=lambda block: "-".join(block),
)
def test_a_pdf_after_a_photo_is_what_is_looked_at(say, provider, block):
    say(["A photo.", picture("yellow")], **SMALL)
    assert say(["What does it say?", block], **SMALL)["images"] == [2, 3, 4]
    assert colours_in(provider.requests[0]) == PAGES
    assert say(["Another.", picture("yellow")], **SMALL)["images"] == [5]
    assert "Image 3: page 2 of a document" in provider.requests[0].text


def test_numbers_stay_when_a_documents_link_has_expired(say, tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(PDF)
    say(["Read it.", {"type": "file", "url": str(path)}], **SMALL)
    path.unlink()
    assert say(["A photo.", picture("yellow")], **SMALL)["images"] == [4]


@pytest.mark.parametrize("format", ["PDF", "TIFF"])
@pytest.mark.parametrize(
    ("pages", "colours"),
    [
        (2, ["green"]),
        ([3, 1], ["blue", "red"]),
        (range(1, 3), PAGES[:2]),
        ("2-3, 1", [*PAGES[1:], "red"]),
    ],
)
def test_load_image_picks_pages_into_one_block(say, provider, format, pages, colours):
    say(["Well?", load_image(document(PAGES * 7, format), pages=pages)], **SMALL)
    assert colours_in(provider.requests[0]) == colours


@pytest.mark.parametrize("pages", [0, -1, [4], [], "3-1", "first", [1.5], [1] * 501])
def test_pages_that_are_not_there_are_refused(pages):
    with pytest.raises(VicInputError, match=r"has no page|between 1 and"):
        load_image(PDF, pages=pages)


@pytest.mark.parametrize("files", [[document(["red"] * 17)], [PDF] * 6], ids=["one", "several"])
def test_a_pdf_past_the_limit_says_how_to_pick(say, provider, files):
    with pytest.raises(VicInputError, match=r"16.*load_image\(path, pages="):
        say(inputs=form(*files))
    assert provider.requests == []


def test_a_tiff_past_the_limit_gets_its_first_pages_and_a_warning(say, provider):
    tiff = document(["red"] * 15 + ["blue"] * 5, "TIFF")
    (warning,) = say(inputs=form(tiff, picture("yellow")), **SMALL)["warnings"]
    assert colours_in(provider.requests[0]) == ["red"] * 15 + ["yellow"]
    assert "5 were left out" in warning


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]"


@pytest.mark.parametrize(
    ("file", "reason"),
    [(drawn("", LOCK), "locked with a password"), (PDF[:200], "cut off or damaged")],
    ids=["locked", "damaged"],
)
def test_a_locked_or_damaged_pdf_is_named_as_such(say, file, reason):
    say(["A photo.", picture("yellow")], **SMALL)
    block = {"type": "file", "base64": base64.b64encode(file).decode()}
    with pytest.raises(VicInputError, match=f"Image 2 is a PDF that is {reason}"):
        say(["And this?", block])
    with pytest.raises(VicInputError, match=reason):
        load_image(file)


def test_a_pdf_without_its_extra_says_what_to_install(say, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(VicInputError, match="Image 1 is a PDF, which needs the 'pdf' extra"):
        say(inputs=form(PDF))


def test_a_turned_page_arrives_upright(say, provider):
    say(inputs=form(drawn("0 0 50 50 re f", page="/Rotate 90")), **SMALL)
    (page,) = images_in(provider.requests[0])
    assert [page.convert("L").getpixel((32, y)) < 128 for y in (32, 96)] == [True, False]


def test_a_closer_look_renders_from_the_page_itself(say, provider):
    """The stripes are too fine for the picture of the whole page, where they blend to grey."""
    stripes = " ".join(f"{x / 2} 0 0.25 100 re" for x in range(200)) + " f"
    say(inputs=form(drawn(stripes)), extraction="closer", max_image_side=256, max_views=16)
    whole, view, *_ = images_in(provider.requests[-1])
    contrasts = []
    for image in (whole, view):
        darkest, lightest = image.convert("L").crop((20, 20, 60, 60)).getextrema()
        contrasts.append(lightest - darkest)
    assert contrasts[0] < 128 < contrasts[1]


@pytest.fixture
def sent(say, provider):
    def sent(file):
        say(inputs=form(file), strategy="direct", max_image_side=400)
        return [page.convert("L") for page in images_in(provider.requests[0])]

    return sent


def alike(one, other):
    return one.size == other.size and ImageChops.difference(one, other).getextrema()[1] < 100


@pytest.mark.parametrize("with_appearance", [True, False])
def test_a_merged_or_picked_form_keeps_its_values(sent, with_appearance):
    filled = filled_form("Ana Ruiz", with_appearance=with_appearance)
    (expected,) = sent(filled)
    assert not alike(expected, *sent(pdf_of(shown("Name"))))
    for copy in (merged(filled), load_image(filled, pages=1), load_image(merged(filled), pages=1)):
        assert alike(expected, *sent(copy))


def test_a_widget_that_lost_its_field_keeps_its_value(sent):
    filled = filled_form("Ana Ruiz")
    assert alike(*sent(filled), *sent(merged(filled.replace(b"/FT/Tx/T(name)", b""))))


def test_picking_pages_keeps_a_layer_hidden(sent):
    layered = with_hidden_layer(shown("Total"), "0 0 300 300 re f")
    assert alike(*sent(load_image(layered, pages=1)), *sent(pdf_of(shown("Total"))))


@pytest.mark.parametrize("pages", [[2], [3, 1]])
def test_picking_pages_keeps_what_they_inherit(sent, pages):
    inherited = "/CropBox[40 600 300 760]/Rotate 90"
    file = pdf_of(*(shown(name, size=40) for name in PAGES), pages=inherited)
    whole, picked = sent(file), sent(load_image(file, pages=pages))
    assert all(alike(whole[number - 1], page) for number, page in zip(pages, picked, strict=True))


def test_pages_that_were_not_picked_are_not_in_the_block():
    photos = saved(noise(200), "PDF", save_all=True, append_images=[noise(200, 1)] * 4)
    assert len(base64.b64decode(load_image(photos, pages=2)["base64"])) < len(photos) / 4


def test_a_font_that_cannot_be_drawn_is_named(say, provider):
    font = (
        "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts["
        "<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
    )
    file = pdf_of("BT /F 90 Tf 50 700 Td <53D17968> Tj ET", font=font)
    warnings = say(inputs=form(file), **SMALL)["warnings"]
    (page,) = images_in(provider.requests[0])
    is_blank = page.convert("L").getextrema()[0] > 200  # Unless a Chinese font is installed.
    assert ["STSong-Light" in warning for warning in warnings] == [True] * is_blank
    assert say(inputs=form(pdf_of(shown("Total 47.85 \xe9"))), **SMALL)["warnings"] == []
