"""Pictures of print, with a reader that knows what is on them."""

import io
import json

from PIL import Image, ImageDraw, ImageFont

from vic_graph import ask
from vic_graph.testing import FakeVisionModel, rated_reply

RECEIPT = (
    "Harbour Bakery Ltd",
    "12 Quay Street,",
    "Bristol BS1 4DJ",
    "Tel: 0117 496 0123",
    "Invoice No: 20481 | Date: 05.03.2018",
    "Rye loaf | 1 | 19.00",
    "Red jam | 3 | 19.00",
    "Subtotal | 38.00",
    "Tax | 9.85",
    "TOTAL 47.85",
    "Thank you",
)


class Print:
    """Rows of text, in which a bar parts the columns. Calling it reads them."""

    def __init__(self, *rows, size=(800, 1000)):
        self.size, self.reads, step = size, 0, 1 / max(25, len(rows) + 2)
        self.lines = [
            {"text": text, "box": [left, top, left + min(0.3, len(text) / 50), top + 0.7 * step]}
            for top, row in ((step * n, row) for n, row in enumerate(rows or RECEIPT, 1))
            for left, text in zip((0.04, 0.46, 0.69), row.split(" | "), strict=False)
            if text
        ]

    def __call__(self, image):
        self.reads += 1
        return self.lines[::-1]

    def image(self):
        image = Image.new("RGB", self.size, "white")
        draw, font = ImageDraw.Draw(image), ImageFont.load_default(self.size[1] / 40)
        for line in self.lines:
            left, top, *_ = line["box"]
            draw.text((left * image.width, top * image.height), line["text"], "black", font)
        return image

    def file(self):
        self.image().save(data := io.BytesIO(), "PNG", compress_level=1)
        return data.getvalue()

    def ask(self, question, model, **settings):
        model = replying(model) if isinstance(model, str) else model
        settings = {"strategy": "direct", "evidence": True, "reader": self} | settings
        return ask(question, Image.new("RGB", self.size, "white"), model=model, **settings)


def has_text(call):
    return '"""' in call.text


def replying(text, pixels=None, chance=0.99, kind=FakeVisionModel):
    """One reply where it is given the text, and perhaps another where it has only pixels."""

    def respond(call):
        reply = pixels if pixels and not has_text(call) else text
        return reply if chance is None else rated_reply(reply, chance)

    return kind(respond)


def claiming(text, *claims):
    """Lists these claims, each a text, a step and what it copied. Its blind look bears all out."""
    listed = [{"text": t, "main": True, "step": s, "printed": p} for t, s, p in claims]

    def respond(call):
        if call.node == "list_claims":
            return json.dumps({"claims": listed})
        is_the_checks = call.node == "weigh_claims" or '"findings"' in call.text
        return None if is_the_checks else rated_reply(text, 0.99)

    return FakeVisionModel(respond)
