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


def ticket_on_a_desk():
    """A small shop ticket in a large photo, so that its print is lost when the photo is shrunk."""
    image = Image.new("RGB", (3000, 2250), "tan")
    draw = ImageDraw.Draw(image)
    draw.rectangle((1750, 700, 2330, 1420), fill="white")
    draw.text((2040, 800), "HARBOUR BOOKS", fill="black", anchor="ms", font_size=36)
    lines = [("Date", "19 March 2026"), ("Cashier", "No. 4"), ("Items", "3"), ("Paid by", "Card")]
    for row, (label, value) in enumerate([*lines, ("Total", "47.85")]):
        draw.text((1800, 900 + 70 * row), f"{label}: {value}", fill="black", font_size=26)
    draw.text((2040, 1360), "Thank you", fill="black", anchor="ms", font_size=26)
    return image
