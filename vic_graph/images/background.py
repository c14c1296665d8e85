"""The background for a transparent image: white, unless that would hide part of it."""

from functools import reduce

from PIL import Image, ImageChops

_SAMPLE_SIDE = 2048
_BACKGROUNDS = {"white": (255, 255, 255), "grey": (128, 128, 128), "black": (0, 0, 0)}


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
    """Go by the outline of what is drawn, since only there does it meet the background."""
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
