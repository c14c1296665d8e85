"""Pictures for the demo and the notebooks, drawn here so that the truth about each is known."""

import math

from PIL import Image, ImageDraw

SIZE = (512, 384)


def doctored_ebbinghaus() -> Image.Image:
    """In the famous figure the orange circles are equal. Here the right one is twice as wide."""
    image = Image.new("RGB", SIZE, "white")
    draw = ImageDraw.Draw(image)
    for x, radius, ring, ring_radius, count in ((150, 22, 90, 40, 6), (400, 44, 66, 13, 10)):
        draw.circle((x, 192), radius, fill="darkorange")
        for angle in (2 * math.pi * n / count for n in range(count)):
            centre = (x + ring * math.cos(angle), 192 + ring * math.sin(angle))
            draw.circle(centre, ring_radius, fill="slategray")
    return image


def bar_chart() -> Image.Image:
    """Apples 30, Pears 80, Plums 55."""
    image = Image.new("RGB", SIZE, "white")
    draw = ImageDraw.Draw(image)
    bars = (("Apples", 30, "crimson"), ("Pears", 80, "seagreen"), ("Plums", 55, "rebeccapurple"))
    for place, (name, value, colour) in enumerate(bars):
        x, top = 116 + 140 * place, 330 - 3 * value
        draw.rectangle((x - 45, top, x + 45, 330), fill=colour)
        draw.text((x, top - 8), str(value), fill="black", anchor="ms", font_size=26)
        draw.text((x, 362), name, fill="black", anchor="ms", font_size=26)
    draw.line((40, 330, 472, 330), fill="black", width=2)
    return image


def ticket(shop: str, date: str, total: str, *, smudged: bool = False) -> Image.Image:
    """A shop's ticket. If it is `smudged`, a blot of ink hides its total."""
    image = Image.new("RGB", (384, 288), "white")
    draw = ImageDraw.Draw(image)
    draw.text((192, 60), shop, fill="black", anchor="ms", font_size=30)
    for row, line in enumerate([f"Date: {date}", "Paid by: Card", f"Total: {total}"]):
        draw.text((30, 100 + 50 * row), line, fill="black", font_size=26)
    if smudged:
        draw.ellipse((96, 190, 190, 244), fill="midnightblue")
    return image


def save_dialog() -> Image.Image:
    """A dialog whose only buttons are Cancel and Save."""
    image = Image.new("RGB", SIZE, "slategray")
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((56, 92, 456, 292), 12, fill="white")
    draw.text((256, 165), "Keep your changes?", fill="black", anchor="ms", font_size=30)
    for x, label, colour in ((166, "Cancel", "dimgray"), (346, "Save", "royalblue")):
        draw.rounded_rectangle((x - 75, 210, x + 75, 262), 8, fill=colour)
        draw.text((x, 236), label, fill="white", anchor="mm", font_size=26)
    return image


def receipt_on_a_desk() -> Image.Image:
    """Small print in a large photo, with several amounts to mistake for each other."""
    image = Image.new("RGB", (3000, 2250), "tan")
    draw = ImageDraw.Draw(image)
    draw.rectangle((1750, 620, 2330, 1500), fill="white")
    draw.text((2040, 720), "HARBOUR BOOKS", fill="black", anchor="ms", font_size=36)
    lines = {"Date": "19 March 2026", "Atlas": "29.90", "Notebook": "9.97", "Subtotal": "39.87"}
    lines |= {"Tax 20%": "7.98", "Total": "47.85", "Cash": "50.00", "Change": "2.15"}
    for row, (label, value) in enumerate(lines.items()):
        draw.text((1800, 820 + 70 * row), f"{label}:", fill="black", anchor="ls", font_size=26)
        draw.text((2280, 820 + 70 * row), value, fill="black", anchor="rs", font_size=26)
    return image
