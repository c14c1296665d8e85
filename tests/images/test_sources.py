import base64
import json
import subprocess
import sys
from urllib.parse import quote_from_bytes

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.images.pictures import flag, is_flag, noise, saved, seen, sent
from vic_graph.errors import VicInputError
from vic_graph.images import is_image_block, load_image, prepare_images

PNG = saved(noise(8))
B64 = base64.b64encode(PNG).decode()
DATA_URL = f"data:image/png;base64,{B64}"
BLOCKS = {
    "standard": {"type": "image", "base64": B64, "mime_type": "image/png"},
    "standard url": {"type": "image", "url": DATA_URL},
    "source_type": {
        "type": "image",
        "source_type": "base64",
        "data": B64,
        "mime_type": "image/png",
    },
    "source_type url": {"type": "image", "source_type": "url", "url": DATA_URL},
    "openai": {"type": "image_url", "image_url": {"url": DATA_URL, "detail": "low"}},
    "openai string": {"type": "image_url", "image_url": DATA_URL},
    "openai responses": {"type": "input_image", "image_url": DATA_URL, "file_id": None},
    "openai file": {"type": "file", "file": {"file_data": DATA_URL, "filename": "a.png"}},
    "anthropic": {"type": "image", "source": {"type": "base64", "data": B64}},
    "anthropic url": {"type": "image", "source": {"type": "url", "url": DATA_URL}},
    "gemini": {"type": "media", "mime_type": "image/png", "data": B64},
    "gemini bytes": {"type": "media", "mime_type": "image/png", "data": PNG},
    "file": {"type": "file", "base64": B64, "mime_type": "IMAGE/PNG"},
    "javascript": {"type": "image", "mimeType": "image/png", "data": B64},
    "wrong label": {"type": "image", "base64": B64, "mime_type": "image/jpeg"},
    "data URL as base64": {"type": "image", "base64": DATA_URL},
}


@pytest.mark.parametrize("shape", BLOCKS)
def test_every_block_shape_becomes_the_standard_one(shape):
    assert is_image_block(BLOCKS[shape])
    blocks = prepare_images([BLOCKS[shape]], max_side=2048, trust_inputs=False)
    assert blocks == [BLOCKS["standard"]]


@pytest.mark.parametrize(
    "block",
    [
        "image",
        None,
        {"type": "text", "text": DATA_URL},
        {"type": "file", "base64": B64, "mime_type": "application/pdf"},
        {"type": "media", "data": B64, "mime_type": "audio/wav"},
    ],
)
def test_other_blocks_are_not_images(block):
    assert not is_image_block(block)


@pytest.mark.parametrize(
    "url",
    [
        f"  DATA:image/PNG;BASE64,{B64}\n",
        f"data:image/png;charset=utf-8;base64,{B64.rstrip('=')}",
        "data:;base64," + base64.urlsafe_b64encode(PNG).decode(),
        "data:image/png;base64," + base64.encodebytes(PNG).decode(),
        "data:image/png;base64," + quote_from_bytes(B64.encode()),
        "data:image/png," + quote_from_bytes(PNG),
    ],
    ids=["case", "unpadded", "url-safe", "wrapped", "escaped", "not base64"],
)
def test_data_urls_as_programs_write_them(url):
    assert sent(url) == PNG


keys = st.sampled_from(["image_url", "source", "file", "data", "base64", "url", "mime_type"])
values = st.recursive(
    st.none() | st.integers() | st.text(max_size=8) | st.binary(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=5,
)


@given(st.sampled_from(["image", "file", "media", [], None]), st.dictionaries(keys, values))
def test_a_malformed_block_is_an_input_error(kind, fields):
    block = {"type": kind, **fields}
    assert is_image_block(block) or kind != "image"
    with pytest.raises(VicInputError, match=r"^Image 1 "):
        sent(block)


def test_a_path_string_is_opened_only_when_trusted(tmp_path):
    path = tmp_path / "my chart #1.jpg"
    path.write_bytes(PNG)
    assert sent(path) == PNG
    for source in (str(path), path.as_uri(), {"type": "image_url", "image_url": str(path)}):
        with pytest.raises(VicInputError, match=r"load_image\(path\).*trust_inputs"):
            sent(source)
        assert sent(source, trust_inputs=True) == PNG
        assert load_image(source) == BLOCKS["standard"]


def test_load_image_only_reads():
    tiff = saved(flag(), "TIFF")
    block = load_image(tiff)
    assert (block["mime_type"], base64.b64decode(block["base64"])) == ("image/tiff", tiff)


def test_a_pil_image_becomes_json_and_is_left_as_it_was():
    image = flag().convert("CMYK")
    image.info["note"] = "mine"
    assert is_flag(seen(json.loads(json.dumps(load_image(image)))))
    assert is_flag(seen(image, max_side=32), (32, 16))
    assert (image.size, image.mode, image.info) == ((64, 32), "CMYK", {"note": "mine"})


def test_images_keep_their_order():
    files = [saved(noise(side)) for side in (9, 3, 6)]
    blocks = prepare_images([*files, DATA_URL, files[0], DATA_URL], max_side=64, trust_inputs=False)
    assert [base64.b64decode(b["base64"]) for b in blocks] == [*files, PNG, files[0], PNG]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (7, "type int"),
        ("", "empty"),
        ({"type": "image", "base64": ""}, "empty"),
        ({"type": "image", "file_id": "file-1"}, "file id"),
        ("s3://bucket/a.png", "s3:// URL"),
        ("data:image/png;base64,a", "base64"),
        ("missing.png", r"\(missing.png\) cannot be read: No such file"),
        (".", "directory"),
        (B64 * 100, "cannot be read"),
        (Image.new("RGB", (0, 0)), "empty"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_error_is_one_short_line_that_says_why(source, reason):
    with pytest.raises(VicInputError, match=reason) as error:
        load_image(source)
    assert len(str(error.value)) < 250
    assert "\n" not in str(error.value)


def test_importing_loads_no_image_plugin_and_no_downloader():
    code = "import sys, vic_graph.images; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not [name for name in modules if name.endswith(("ImagePlugin", "heif", "images.fetch"))]
