"""What a transparent image is laid on: white, unless that would hide part of it."""

from functools import reduce

from PIL import Image, ImageChops

_SAMPLE_SIDE = 2048
_GROUNDS = {"white": (255, 255, 255), "grey": (128, 128, 128), "black": (0, 0, 0)}


def shows_through(image: Image.Image) -> bool:
    """Whether any pixel is transparent. Most screenshots have an alpha channel and use none."""
    if not image.has_transparency_data:
        return False
    rgba = image if image.mode == "RGBA" else image.convert("RGBA")
    return rgba.getchannel("A").getextrema()[0] != 255


def on_ground(image: Image.Image, notes: list[str]) -> Image.Image:
    rgba = image if image.mode == "RGBA" else image.convert("RGBA")
    ground = _ground_for(rgba) if shows_through(rgba) else "white"
    if ground != "white":
        notes.append(f"is light on a transparent ground, and was laid on {ground}.")
    page = Image.new("RGB", image.size, _GROUNDS[ground])
    page.paste(rgba, mask=rgba)
    return page


def _ground_for(rgba: Image.Image) -> str:
    """Go by the outline of what is drawn, since only there does it meet the ground."""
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
