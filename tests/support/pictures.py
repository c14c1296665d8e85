import io
from functools import cache

from PIL import Image, ImageDraw

from vic_graph import load_image


def picture(colour, size=(32, 32)):
    """A plain PNG, as a standard content block."""
    data = io.BytesIO()
    Image.new("RGB", size, colour).save(data, "PNG")
    return load_image(data.getvalue())


@cache
def page(size=(2400, 3200)):
    """A page of small print, larger than a model makes out, as a file's bytes."""
    image, data = Image.new("RGB", size, "white"), io.BytesIO()
    draw = ImageDraw.Draw(image)
    for top in range(size[1] // 10, size[1] * 9 // 10, 40):
        draw.text((size[0] // 10, top), f"Line {top}: " + "small print " * (size[0] // 80), "black")
    image.save(data, "JPEG")
    return data.getvalue()
