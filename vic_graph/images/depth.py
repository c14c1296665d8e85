"""Bringing deep images to eight bits a channel, so that the range that they use can be seen."""

from typing import cast

from PIL import Image, ImageChops, ImageFile, ImageMath

# Anything larger stands for "no data", as NaN does.
_LARGEST_VALUE = 1e30


def eight_bit(image: Image.Image, notes: list[str]) -> Image.Image:
    """Decode an image. Pillow alone clips deep greys at 255, and drops colours' low bytes."""
    if isinstance(image, ImageFile.ImageFile) and image.mode in ("RGB", "RGBA"):
        is_deep = bool(image.tile) and ";16" in str(image.tile[0].args)
        if is_deep:
            return _from_deep_colour(image, notes)
    image.load()
    return _from_deep_grey(image, notes) if image.mode.startswith(("I", "F")) else image


def _from_deep_grey(image: Image.Image, notes: list[str]) -> Image.Image:
    values = image.convert("F")
    if image.mode == "F":
        _zero_the_gaps(values, notes)
    low, high = cast(tuple[float, float], values.getextrema())
    black = min(low, 0)
    white: float
    if image.mode.startswith("I;16"):
        white = 2 ** _bits_in_use(int(high), notes) - 1
    else:  # 32-bit values have no agreed white. Take 1 or 255, if the brightest is near.
        white = next((usual for usual in (1, 255) if usual / 4 <= high <= usual), high)
    scale = 255 / (white - black or 1)
    grey = values.point(lambda value: (value - black) * scale + 0.5).convert("L")
    if "transparency" in image.info:
        grey.info["transparency"] = round(image.info["transparency"] * scale)
    return grey


def _zero_the_gaps(values: Image.Image, notes: list[str]) -> None:
    is_number = ImageMath.lambda_eval(lambda of: (abs(of["x"]) < _LARGEST_VALUE) * 255, x=values)
    gaps = ImageChops.invert(is_number.convert("L"))
    if gaps.getbbox():
        values.paste(0, mask=gaps)
        notes.append("has pixels that are not numbers, which were sent as zero.")


def _from_deep_colour(image: ImageFile.ImageFile, notes: list[str]) -> Image.Image:
    file, tile = image.fp, image.tile[0]
    high = image.convert("RGB")
    brightest = max(top for _, top in cast(tuple[tuple[int, int], ...], high.getextrema()))
    if not (spare := 16 - _bits_in_use(brightest << 8, notes)):
        return image
    seen = high.point(lambda value: min(value << spare, 255))
    if file and not file.closed and tile.args in ("RGB;16B", "RGBA;16B"):
        # Read with the other byte order, a PNG gives its low bytes.
        file.seek(0)
        low = type(image)(file)
        low.tile = [tile._replace(args=f"{str(tile.args)[:-1]}L")]
        seen = ImageChops.add(seen, low.convert("RGB").point(lambda value: value >> 8 - spare))
    if image.mode == "RGBA":
        alpha = image.getchannel("A")
        is_shallow = cast(int, alpha.getextrema()[1]) < 256 >> spare
        seen.putalpha(alpha.point(lambda value: 255 * bool(value)) if is_shallow else alpha)
    return seen


def _bits_in_use(brightest: int, notes: list[str]) -> int:
    """Cameras and scanners store 10, 12 or 14 bits in 16, unscaled."""
    bits = next(bits for bits in (8, 10, 12, 14, 16) if brightest < 2**bits)
    if brightest and bits < 16:
        notes.append(f"uses {bits} of its 16 bits, and was brightened to match.")
    return bits
