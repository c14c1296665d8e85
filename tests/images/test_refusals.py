import sys
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageFile

from tests.images.pictures import flag, noise, saved, seen, sent
from vic_graph.errors import MissingExtraError, VicInputError
from vic_graph.images import prepare_images

FORMATS = ["PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF"]
FILES = {format: saved(noise(64), format) for format in FORMATS}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL")


def prepare(*sources):
    return prepare_images(sources, max_side=2048, trust_inputs=False)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "is empty"),
        (b"%PDF-1.7\n", "is a PDF"),
        (b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"/>', "is an SVG"),
        (b"\n<!DOCTYPE html><title>404</title><svg/>", "is an HTML page"),
        (b'<?xml version="1.0"?><Error>AccessDenied</Error>', "is HTML or XML"),
        (b'{"error": "expired"}', "is JSON"),
        (b"version https://git-lfs.github.com/spec/v1\n", "is a Git LFS pointer"),
        (b"%!PS-Adobe-3.0 EPSF-3.0", "is not a PNG, JPEG"),
    ],
)
def test_the_error_names_the_image_and_what_it_really_is(tmp_path, content, reason):
    path = tmp_path / "chart.png"
    path.write_bytes(content)
    with pytest.raises(VicInputError, match=rf"^Image 2 \(.*chart.png\) {reason}"):
        prepare(FILES["PNG"], path)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("kept", [0.02, 0.5, 0.95])
def test_a_cut_off_file_is_refused(format, kept):
    file = FILES[format]
    with pytest.raises(VicInputError, match="Image 1 is cut off"):
        sent(file[: int(len(file) * kept)])


def test_the_end_of_an_embedded_preview_is_not_the_end_of_the_photo():
    file = saved(noise(64), "JPEG", comment=saved(flag(), "JPEG"))
    with pytest.raises(VicInputError, match="cut off"):
        sent(file[:-500])


def test_a_png_with_a_hole_is_refused():
    file = FILES["PNG"]
    with pytest.raises(VicInputError, match="damaged"):
        sent(file[:45] + bytes(500) + file[545:])


@given(st.sampled_from(["PNG", "JPEG", "GIF", "BMP"]), st.integers(0, 800), st.binary(max_size=4))
def test_a_damaged_file_is_refused_or_opens(format, at, damage):
    file = FILES[format]
    try:
        image = seen(file[:at] + damage + file[at + 2 :], max_side=64)
    except VicInputError:
        return
    assert max(image.size) <= 64


def png_header(width, height):
    chunk = b"IHDR" + width.to_bytes(4) + height.to_bytes(4) + FILES["PNG"][24:29]
    return FILES["PNG"][:12] + chunk + zlib.crc32(chunk).to_bytes(4) + FILES["PNG"][33:]


@pytest.fixture
def no_decoding(monkeypatch):
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("decoded"))


@pytest.mark.usefixtures("no_decoding")
@pytest.mark.filterwarnings("error")
class TestLimits:
    def test_pixels(self):
        with pytest.raises(VicInputError, match=r"Image 2 is 12000 x 10001, .* 120 megapixels"):
            prepare(FILES["BMP"], png_header(12_000, 10_001))

    def test_bytes(self, tmp_path):
        path = tmp_path / "huge.png"
        with path.open("wb") as file:
            file.truncate(50 * 2**20 + 1)
        for source in (path, bytes(50 * 2**20 + 1), {"type": "image", "base64": "A" * 70_000_000}):
            with pytest.raises(VicInputError, match="over the limit of 50 MB"):
                prepare(source)

    def test_count(self):
        assert len(prepare(*[FILES["JPEG"]] * 16)) == 16
        with pytest.raises(VicInputError, match=r"17 images.*at most 16"):
            prepare(*[FILES["BMP"]] * 17)


def test_heic_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(MissingExtraError, match=r"Image 1 is HEIC, which needs the 'heic' extra"):
        sent(FILES["HEIF"])
