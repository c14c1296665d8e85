import io

from PIL import Image

from vic_graph import load_image


def picture(colour, size=(32, 32)):
    """A plain PNG, as a standard content block."""
    data = io.BytesIO()
    Image.new("RGB", size, colour).save(data, "PNG")
    return load_image(data.getvalue())
