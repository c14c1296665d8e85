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
