"""Decoding an image into what a person sees: upright, opaque, eight bits a channel."""

import io
from functools import reduce

from PIL import ExifTags, Image, ImageChops

from vic_graph.images.depth import eight_bit

TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

_SAMPLE_SIDE = 2048
_BACKGROUNDS = {"white": (255, 255, 255), "grey": (128, 128, 128), "black": (0, 0, 0)}


def as_seen(
    image: Image.Image, max_side: int, *, notes: list[str] | None = None, in_place: bool = False
) -> Image.Image:
    """An RGB or grey image no larger than `max_side`, with no metadata but its colours'.

    Args:
        image: Opened, and perhaps not yet decoded.
        max_side: In pixels.
        notes: Gains what a user should know, each as the end of a sentence about the image.
        in_place: Whether `image` itself may be returned, less its metadata.
    """
    notes = [] if notes is None else notes
    seen = eight_bit(image, notes)
    turn = TO_UPRIGHT.get(orientation(image))
    profile = image.info.get("icc_profile")
    if seen.has_transparency_data:
        seen = on_background(seen, notes)
    elif seen.mode not in ("RGB", "L", "CMYK"):
        seen = seen.convert("L" if seen.mode == "1" else "RGB")
    if max(seen.size) > max_side:
        seen = seen.resize(fit(seen.size, max_side), Image.Resampling.BICUBIC, reducing_gap=2)
    if seen.mode == "CMYK":
        seen, profile = _inks_to_rgb(seen, profile), None
    if turn is not None:
        seen = seen.transpose(turn)
    if seen is image and not in_place:
        seen = image.copy()
    describes_rgb = profile and profile[16:19] == b"RGB" and seen.mode == "RGB"
    seen.info = {"icc_profile": profile} if describes_rgb else {}
    return seen


def at_least(image: Image.Image, min_side: int, max_side: int) -> Image.Image:
    """Enlarge a tiny image. A strip is stretched, where keeping its shape would pass `max_side`."""
    min_side = min(min_side, max_side)
    if min(image.size) >= min_side:
        return image
    scale = min_side / min(image.size)
    width, height = (min(round(side * scale), max_side) for side in image.size)
    return image.resize((width, height), Image.Resampling.BICUBIC)


def fit(size: tuple[int, int], max_side: int) -> tuple[int, int]:
    scale = min(1, max_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def orientation(image: Image.Image) -> int:
    """The EXIF orientation: 1 is upright, and 5 to 8 swap the sides."""
    # ImageOps.exif_transpose also writes the EXIF back, and fails on some cameras' tags.
    try:
        value = image.getexif().get(ExifTags.Base.Orientation, 1)
        return int(value) if value in TO_UPRIGHT else 1
    except Exception:  # A viewer shows a picture whose EXIF is broken as it is.
        return 1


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


def has_transparency(image: Image.Image) -> bool:
    """Whether any pixel is transparent. Most screenshots have an alpha channel and use none."""
    if not image.has_transparency_data:
        return False
    rgba = image if image.mode == "RGBA" else image.convert("RGBA")
    return rgba.getchannel("A").getextrema()[0] != 255


def on_background(image: Image.Image, notes: list[str]) -> Image.Image:
    rgba = image if image.mode == "RGBA" else image.convert("RGBA")
    background = _background_for(rgba) if has_transparency(rgba) else "white"
    if background != "white":
        notes.append(f"is light on a transparent background, and was laid on {background}.")
    page = Image.new("RGB", image.size, _BACKGROUNDS[background])
    page.paste(rgba, mask=rgba)
    return page


def _background_for(rgba: Image.Image) -> str:
    """White, unless that would hide the drawing's outline, where it meets the background."""
    size = min(rgba.width, _SAMPLE_SIDE), min(rgba.height, _SAMPLE_SIDE)
    sample = rgba.resize(size, Image.Resampling.NEAREST)
    *colours, alpha = sample.split()
    drawn = alpha.point(lambda value: 255 * (value >= 16))
    lightness = reduce(ImageChops.darker, colours)
    everywhere = lightness.histogram(drawn)
    if not (area := sum(everywhere)):
        return "white"
    if sum(everywhere[200:]) > 0.999 * area:
        return "black"
    if area > 0.9 * size[0] * size[1]:  # Such as a window with rounded corners.
        return "white"
    outline = ImageChops.subtract(drawn, ImageChops.offset(drawn, 1))
    at_outline = lightness.histogram(outline)
    if sum(at_outline[200:]) <= 0.1 * sum(at_outline):
        return "white"
    has_dark_parts = any(sample.convert("L").histogram(outline)[:64])
    return "grey" if has_dark_parts else "black"
