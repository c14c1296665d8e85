"""Decoding an image into what a person sees: upright, on white, eight bits a channel."""

import io
from typing import cast

from PIL import ExifTags, Image

_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def as_seen(image: Image.Image, max_side: int) -> Image.Image:
    """A new RGB or grey image no larger than `max_side`, with no metadata but its colours'."""
    image.load()
    turn = turn_to_upright(image)
    profile = image.info.get("icc_profile")
    seen = _on_white(_eight_bit(image))
    if max(seen.size) > max_side:
        seen = seen.resize(fit(seen.size, max_side), Image.Resampling.BICUBIC, reducing_gap=2)
    if seen.mode == "CMYK":
        seen, profile = _inks_to_rgb(seen, profile), None
    if turn is not None:
        seen = seen.transpose(turn)
    if seen is image:
        seen = image.copy()
    describes_rgb = profile and profile[16:19] == b"RGB" and seen.mode == "RGB"
    seen.info = {"icc_profile": profile} if describes_rgb else {}
    return seen


def fit(size: tuple[int, int], max_side: int) -> tuple[int, int]:
    scale = min(1, max_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def turn_to_upright(image: Image.Image) -> Image.Transpose | None:
    # ImageOps.exif_transpose also writes the EXIF back, and fails on some cameras' tags.
    try:
        return _TO_UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # A viewer shows a picture whose EXIF is broken as it is.
        return None


def shows_through(image: Image.Image) -> bool:
    """Whether any pixel is transparent. Most screenshots have an alpha channel and use none."""
    if not image.has_transparency_data:
        return False
    rgba = image if image.mode == "RGBA" else image.convert("RGBA")
    return rgba.getchannel("A").getextrema()[0] != 255


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale deep greys, which Pillow's own conversion clips at 255."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = image.convert("F")
    if image.mode.startswith("I;16"):
        black, white = 0.0, 65535.0
    else:  # 32-bit values have no agreed white.
        low, high = cast(tuple[float, float], values.getextrema())
        black, white = min(low, 0), 1 if high <= 1 else max(high, 255)
    scale = 255 / (white - black)
    grey = values.point(lambda value: (value - black) * scale + 0.5).convert("L")
    if "transparency" in image.info:
        grey.info["transparency"] = round(image.info["transparency"] * scale)
    return grey


def _on_white(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        rgba = image.convert("RGBA")
        page = Image.new("RGB", image.size, "white")
        page.paste(rgba, mask=rgba)
        return page
    if image.mode in ("RGB", "L", "CMYK"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _inks_to_rgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if not profile:
        return image.convert("RGB")
    from PIL import ImageCms

    screen = ImageCms.createProfile("sRGB")
    try:
        rgb = ImageCms.profileToProfile(image, io.BytesIO(profile), screen, outputMode="RGB")
    except ImageCms.PyCMSError:
        rgb = None
    return rgb or image.convert("RGB")
