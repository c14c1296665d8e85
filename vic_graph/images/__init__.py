"""Images as people send them, made into blocks that every provider takes."""

from vic_graph.images.blocks import ImageBlock, Picture, is_image_block
from vic_graph.images.prepare import load_image, prepare_images, thumbnail
from vic_graph.images.sources import ImageSource

__all__ = [
    "ImageBlock",
    "ImageSource",
    "Picture",
    "is_image_block",
    "load_image",
    "prepare_images",
    "thumbnail",
]
