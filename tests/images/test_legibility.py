"""Pictures that would reach the provider unreadable, or past its limits, if sent as they are."""

from itertools import pairwise

import pytest
from PIL import Image, ImageDraw

from tests.images.pictures import images_in, noise, saved
from tests.support.pictures import picture
from vic_graph import create_vic_graph, load_image


@pytest.fixture
def send(say, provider):
    def send(*images, **settings):
        trace = say(["Well?", *map(load_image, images)], strategy="direct", **settings)
        return images_in(provider.requests[0]), trace

    return send


def test_a_long_screenshot_goes_in_pieces_at_its_own_scale(send, say, provider):
    shades = Image.linear_gradient("L").resize((1280, 12000))
    pieces, trace = send(shades)
    assert {piece.width for piece in pieces} == {1280}
    assert max(piece.height for piece in pieces) <= 2048
    spans = [piece.convert("L").getextrema() for piece in pieces]
    assert (spans[0][0], spans[-1][1]) == (0, 255)
    assert all(above[0] < below[0] < above[1] for above, below in pairwise(spans))
    assert f"Image 1, part 2 of {len(pieces)}:" in provider.requests[0].text
    assert (trace["images"], trace["warnings"]) == ([1], [])
    assert say(["And this?", picture("red")])["images"] == [2]


def test_a_follow_up_gets_the_pieces_of_an_image_that_came_in_images(say, provider):
    inputs = {"question": "Well?", "images": [load_image(Image.new("L", (100, 1000)))]}
    say(inputs=inputs, strategy="direct", max_image_side=200)
    first = provider.requests[0].images
    say(["And at the end?"], strategy="direct", max_image_side=200)
    assert provider.requests[0].images == first
    assert len(first) == 6


def test_long_images_that_cannot_all_be_legible_say_so(send):
    pieces, trace = send(*[Image.new("L", (100, 1000))] * 4, max_image_side=200)
    assert len(pieces) == 16
    assert ["may not be legible" in warning for warning in trace["warnings"]] == [True] * 4


def lettering(*colours):
    image = Image.new("RGBA", (200, 60 * len(colours)))
    for line, colour in enumerate(colours):
        ImageDraw.Draw(image).text((10, 60 * line + 10), "Total 42", colour, font_size=36)
    return image


@pytest.mark.parametrize(
    ("image", "ground"),
    [
        (lettering("white"), 0),
        (lettering("#eee").convert("LA"), 0),
        (lettering("white").quantize(), 0),
        (lettering("white", "black"), 128),
        (lettering("black"), 255),
        (lettering("red", "navy"), 255),
    ],
    ids=["white", "light grey", "palette", "white and black", "black", "coloured"],
)
def test_a_transparent_image_gets_a_ground_that_shows_it(send, image, ground):
    (seen,), trace = send(saved(image))
    assert seen.convert("L").getpixel((0, 0)) == ground
    assert len(trace["warnings"]) == (ground != 255)


@pytest.mark.parametrize(
    ("mode", "format", "values"),
    [
        ("I;16", "PNG", [0, 1028, 4095]),
        ("I;16", "TIFF", [0, 257, 1023]),
        ("F", "TIFF", [float("nan"), 0.25, 1]),
        ("F", "TIFF", [float("inf"), 250, 1000]),
    ],
)
def test_deep_data_is_not_sent_black(send, mode, format, values):
    image = Image.new(mode, (32, 32))
    for x, value in enumerate(values):
        image.putpixel((x, 0), value)
    (seen,), trace = send(saved(image, format))
    assert list(seen.tobytes()[:3]) == [0, 64, 255]
    assert len(trace["warnings"]) == 1


def test_an_image_stays_under_5_mb_of_base64(send, provider):
    (seen,), trace = send(saved(noise(1200), compress_level=0))
    assert len(provider.requests[0].images[0]) <= 5_000_000
    assert seen.size == (1200, 1200)
    assert "shrunk to fit the bytes" in trace["warnings"][0]


@pytest.mark.parametrize("size", [(1, 1), (16, 16), (3000, 40), (20, 9000), (500, 8)])
def test_no_side_is_under_32_pixels(send, size):
    pictures, trace = send(Image.new("RGB", size))
    assert all(32 <= side <= 2048 for picture in pictures for side in picture.size)
    assert trace["resized"][0]["original"] == [*size]


URL = f"data:image/png;base64,{picture('red', (300, 300))['base64']}"


@pytest.mark.parametrize(
    "block",
    [
        {"type": "image_url", "image_url": {"url": URL, "detail": "low"}},
        {"type": "input_image", "image_url": URL, "detail": "low"},
        {"type": "image", "url": URL, "extras": {"detail": "low"}},
    ],
)
def test_detail_reaches_openai_in_follow_ups_too(say, provider, block):
    for turn in ({"question": "Well?", "images": [block]}, {"question": "Sure?"}):
        say(inputs=turn, strategy="direct", max_image_side=100)
        (image, _) = provider.requests[0].body["messages"][-1]["content"]
        assert image["image_url"]["detail"] == "low"


def test_media_resolution_reaches_gemini(provider):
    block = {"type": "image", "url": URL, "media_resolution": "MEDIA_RESOLUTION_HIGH"}
    graph = create_vic_graph("google_genai:gemini-3.8-flash")
    graph.invoke({"question": "Well?", "images": [block]}, context={"strategy": "direct"})
    part = provider.requests[0].body["contents"][0]["parts"][0]
    assert part["mediaResolution"] == {"level": "MEDIA_RESOLUTION_HIGH"}
