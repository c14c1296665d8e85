"""Small pictures, and the public way to see what a model is sent."""

import base64
import io
import random

from PIL import Image, ImageColor

from vic_graph.images import prepare_images

RED, BLUE, WHITE = (220, 30, 30), (30, 30, 220), (255, 255, 255)
COLOURS = ("red", "green", "blue", "yellow", "black", "white")


def flag(size=(64, 32)):
    """Blue, with a red top left quarter: it looks different under every turn and flip."""
    image = Image.new("RGB", size, BLUE)
    image.paste(RED, (0, 0, size[0] // 2, size[1] // 2))
    return image


def noise(side, seed=0):
    return Image.frombytes("RGB", (side, side), random.Random(seed).randbytes(side * side * 3))


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    if format == "HEIF":
        import pillow_heif

        pillow_heif.from_pillow(image).save(file, **options)
    else:
        image.save(file, format, **options)
    return file.getvalue()


def sent(source, max_side=2048, trust_inputs=False):
    (block,) = prepare_images([source], max_side=max_side, trust_inputs=trust_inputs)
    data = base64.b64decode(block["base64"], validate=True)
    assert block["mime_type"] in ("image/png", "image/jpeg")
    assert block["mime_type"] == Image.open(io.BytesIO(data)).get_format_mimetype()
    return data


def seen(source, **options):
    return Image.open(io.BytesIO(sent(source, **options)))


def near(colour, expected, tolerance=12):
    return all(abs(a - b) <= tolerance for a, b in zip(colour, expected, strict=True))


def is_flag(image, size=(64, 32)):
    width, height = image.size
    rgb = image.convert("RGB")
    quarters = [rgb.getpixel((width * x // 4, height * y // 4)) for y in (1, 3) for x in (1, 3)]
    return image.size == size and all(map(near, quarters, [RED, BLUE, BLUE, BLUE]))


def images_in(request):
    """What a request to the loopback provider showed."""
    return [Image.open(io.BytesIO(base64.b64decode(data))) for data in request.images]


def colours_in(request):
    """Each picture's name among `COLOURS`, going by its centre."""
    centres = [i.convert("RGB").getpixel((i.width // 2, i.height // 2)) for i in images_in(request)]
    return [next(c for c in COLOURS if near(centre, ImageColor.getrgb(c))) for centre in centres]


def document(colours, format="PDF", size=(60, 80)):
    """A file with a plain page in each colour."""
    first, *rest = (Image.new("RGB", size, colour) for colour in colours)
    return saved(first, format, save_all=True, append_images=rest)
