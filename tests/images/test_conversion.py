import base64
import io
import struct
import zlib

import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from tests.images.pictures import RED, WHITE, flag, is_flag, near, noise, saved, seen, sent
from vic_graph.images import load_image, prepare_images, thumbnail

FORMATS = ["PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF"]
PLACE = "Secret-Street"


def exif(orientation=1):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    tags.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = PLACE
    return tags.tobytes()


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_arrives_as_the_same_picture(format):
    assert is_flag(seen(saved(flag(), format)))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize(
    ("orientation", "stored_as"),
    [
        (2, "FLIP_LEFT_RIGHT"),
        (3, "ROTATE_180"),
        (4, "FLIP_TOP_BOTTOM"),
        (5, "TRANSPOSE"),
        (6, "ROTATE_90"),
        (7, "TRANSVERSE"),
        (8, "ROTATE_270"),
    ],
)
def test_a_turned_photo_arrives_upright(format, orientation, stored_as):
    file = saved(flag().transpose(Image.Transpose[stored_as]), format, exif=exif(orientation))
    for source in (file, Image.open(io.BytesIO(file)), load_image(Image.open(io.BytesIO(file)))):
        image = seen(source)
        assert is_flag(image)
        assert not image.getexif()


def test_a_turned_heic_is_turned_once():
    stored = flag((128, 64)).transpose(Image.Transpose.ROTATE_90)
    assert is_flag(seen(saved(stored, "HEIF", exif=exif(6))), (128, 64))


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize("broken", [b"Exif\0\0garbage!", exif(6)[:20]])
@pytest.mark.parametrize("format", ["JPEG", "WEBP"])
def test_broken_exif_does_not_cost_the_picture(format, broken):
    assert is_flag(seen(saved(flag(), format, exif=broken)))


@pytest.mark.parametrize(
    ("mode", "format"),
    [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("P", "PNG"), ("P", "BMP"), ("YCbCr", "TIFF")],
)
def test_other_colour_modes_keep_their_colours(mode, format):
    if mode == "YCbCr":
        pytest.importorskip("PIL", minversion="13")  # Earlier ones cannot read it uncompressed.
    image = seen(saved(flag().convert(mode, palette=Image.Palette.ADAPTIVE), format))
    assert is_flag(image)
    assert image.mode != "CMYK"


def test_cmyk_goes_through_its_profile():
    """The profile is of a press that prints every mix of inks as one green."""
    identity = struct.pack(">9i", *[65536 * (index % 4 == 0) for index in range(9)])
    ramp, green = bytes(range(256)), bytes([220, 70, 170])
    table = b"mft1\0\0\0\0\4\3\2\0" + identity + ramp * 4 + green * 16 + ramp * 3
    header = struct.pack(">I4xI12s12x4s88x", 144 + len(table), 2 << 24, b"prtrCMYKLab ", b"acsp")
    profile = header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table
    image = seen(saved(flag().convert("CMYK"), "JPEG", icc_profile=profile))
    red, green, blue = image.getpixel((4, 4))
    assert green > max(red, blue) + 50
    assert "icc_profile" not in image.info


def test_a_16_bit_colour_png_is_sent_with_8():
    def chunk(body):
        return (len(body) - 4).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)

    header = b"IHDR" + struct.pack(">IIBB3x", 1, 1, 16, 2)
    row = b"IDAT" + zlib.compress(struct.pack(">x3H", 0, 16448, 65535))
    file = b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(row) + chunk(b"IEND")
    assert sent(file)[24] == 8
    assert seen(file).getpixel((0, 0)) == (0, 64, 255)


def test_cmyk_with_an_unusable_profile_still_arrives():
    assert is_flag(seen(saved(flag().convert("CMYK"), "JPEG", icc_profile=b"not a profile")))


@pytest.mark.parametrize(
    ("mode", "format", "values"),
    [
        ("I;16", "PNG", [0, 16448, 65535]),
        ("I;16", "TIFF", [0, 16448, 65535]),
        ("I;16B", "TIFF", [0, 16448, 65535]),
        ("I", "TIFF", [-1000, 0, 3000]),
        ("F", "TIFF", [0, 0.25, 1]),
    ],
)
def test_deep_greys_are_scaled_and_not_clipped(mode, format, values):
    image = Image.new(mode, (3, 1))
    for x, value in enumerate(values):
        image.putpixel((x, 0), value)
    assert list(seen(saved(image, format)).tobytes()) == [0, 64, 255]


@pytest.mark.parametrize(
    ("mode", "format", "options"),
    [
        ("RGBA", "PNG", {}),
        ("LA", "PNG", {}),
        ("RGBA", "WEBP", {}),
        ("RGBA", "TIFF", {}),
        ("P", "PNG", {"transparency": 0}),
        ("P", "GIF", {"transparency": 0}),
        ("RGB", "PNG", {"transparency": (0, 0, 0)}),
        ("I;16", "PNG", {"transparency": 0}),
    ],
)
def test_transparent_black_arrives_white(mode, format, options):
    image = seen(saved(Image.new(mode, (8, 8)), format, **options))
    assert image.mode == "RGB"
    assert near(image.getpixel((4, 4)), WHITE, tolerance=1)


def test_half_transparent_is_blended():
    image = seen(Image.new("RGBA", (8, 8), (0, 0, 0, 128)))
    assert image.getpixel((4, 4)) == (127, 127, 127)


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "TIFF", "MPO"])
def test_of_several_frames_the_first_is_sent(format):
    later = Image.new("RGB", (64, 32), RED)
    image = seen(saved(flag(), format, save_all=True, append_images=[later]))
    assert is_flag(image)
    assert getattr(image, "n_frames", 1) == 1


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
FINE = {
    "jpeg": saved(noise(64), "JPEG", quality=40),
    "progressive": saved(noise(64), "JPEG", progressive=True),
    "restart markers": saved(noise(64), "JPEG", restart_marker_blocks=1),
    "colour profile": saved(noise(64), "JPEG", icc_profile=SRGB),
    "grey": saved(noise(64).convert("L"), "JPEG"),
    "png": saved(noise(64), compress_level=0, dpi=(144, 144)),
    "opaque screenshot": saved(noise(64).convert("RGBA")),
}


@pytest.mark.parametrize("name", FINE)
def test_a_fine_image_is_sent_byte_for_byte(name):
    assert sent(FINE[name], max_side=64) == FINE[name]


def with_a_place(format):
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", PLACE)
    text.add_text("exif:GPSLatitude", PLACE)
    file = saved(noise(64), format, exif=exif(), xmp=PLACE.encode(), comment=PLACE, pnginfo=text)
    assert PLACE.encode() in file
    return file


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_metadata_and_trailers_are_cut_out_without_encoding_again(format):
    assert sent(with_a_place(format) + with_a_place("JPEG")) == saved(noise(64), format)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("max_side", [32, 2048])
def test_no_place_is_sent_on(format, max_side):
    file = with_a_place(format)
    for source in (file, Image.open(io.BytesIO(file))):
        assert PLACE.encode() not in sent(source, max_side=max_side)


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_a_large_image_is_scaled_down_in_its_own_format(format):
    image = seen(saved(flag((1000, 500)), format), max_side=100)
    assert is_flag(image, (100, 50))
    assert image.format == format


def test_a_thin_image_keeps_a_pixel():
    assert seen(Image.new("RGB", (5000, 1)), max_side=100).size == (100, 1)


def test_a_request_stays_under_geminis_limit_and_small_images_are_spared():
    small, large = saved(noise(64)), saved(noise(1200), compress_level=0)
    blocks = prepare_images([small, *[large] * 5], max_side=2048, trust_inputs=False)
    assert sum(len(block["base64"]) for block in blocks) < 19_000_000 < 5 * len(large)
    assert base64.b64decode(blocks[0]["base64"]) == small
    assert seen(blocks[1]).size == (1200, 1200)


def test_a_thumbnail_is_small_and_upright():
    stored = flag((640, 320)).transpose(Image.Transpose.ROTATE_90)
    assert is_flag(seen(thumbnail(saved(stored, "JPEG", exif=exif(6)), 64)))
