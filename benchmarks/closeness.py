"""How much closer a closer look is: a line's height in pixels, and the image tokens.

The real SDKs send to a loopback server. The model is scripted to stay in doubt, and to point at
the line, which spans most of the picture's width. No model runs, so this says nothing of accuracy.
"""

import io
import os

from PIL import Image, ImageDraw

from benchmarks.documents import LINE, typeset
from benchmarks.images import photo
from tests.support.closeness import FAMILIES, Look, looks_at
from tests.support.provider import Provider

LEFT, RIGHT = 0.1, 0.75


def printed(size: tuple[int, int], line_height: int) -> bytes:
    """A photo of print on grainy paper."""
    page = Image.open(io.BytesIO(photo(size, "JPEG"))).point(lambda value: 200 + value // 6)
    draw, file = ImageDraw.Draw(page), io.BytesIO()
    for top in range(120, size[1] - 120, line_height * 2):
        draw.text((size[0] // 20, top), LINE * 4, fill="black", font_size=line_height)
    page.save(file, "JPEG", quality=90)
    return file.getvalue()


def described(look: Look, line_height: int) -> str:
    return f"{look.scale * line_height:5.1f} px {look.tokens:6,} tokens"


def main() -> None:
    # The file, its height, and the top and height of one of its lines, in pixels.
    pictures = {
        "Receipt, 945 x 2600": (printed((945, 2600), 30), 2600, 1983, 30),
        "Photo, 4032 x 3024": (printed((4032, 3024), 30), 3024, 2283, 30),
        "A4 page of a PDF, 2827 x 4000": (typeset(1), 4000, 3010, 52),
    }
    missed = 0
    with Provider() as provider:
        os.environ.update(provider.all_env)
        for name, (data, height, top, line_height) in pictures.items():
            print(f"\n{name}: the line is {line_height} px tall in the original")
            print(f"{'':20}{'Glance':24}{'On doubt, with more images':32}Still in doubt")
            line = (LEFT, top / height, RIGHT, (top + line_height) / height)
            for model in FAMILIES:
                glance, *closer = looks = looks_at(provider, model, data, height, line)
                provider.requests.clear()
                best = max(look.scale for look in looks)
                is_full, gain = best > 0.99, best / glance.scale
                missed += not (is_full or gain > 1.99)
                later = "".join(f"{described(c, line_height)}, {c.views} more  " for c in closer)
                outcome = f"{gain:.2f}x{', full size' * is_full}"
                first = described(glance, line_height)
                print(f"{model.partition(':')[2]:19}{first}  {later:64}{outcome}")
    print(f"\n{missed} are neither twice as tall nor at full size.")


if __name__ == "__main__":
    main()
