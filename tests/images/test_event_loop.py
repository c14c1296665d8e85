import io
import threading

from PIL import Image

from vic_graph import create_vic_graph
from vic_graph.testing import FakeVisionModel


async def test_no_image_is_opened_or_saved_on_the_event_loop(monkeypatch):
    file, threads = io.BytesIO(), []
    Image.new("CMYK", (64, 64)).save(file, "TIFF")

    def watch(owner, name):
        real = getattr(owner, name)

        def watched(*args, **kwargs):
            threads.append(threading.current_thread())
            return real(*args, **kwargs)

        monkeypatch.setattr(owner, name, watched)

    watch(Image, "open")
    watch(Image.Image, "save")
    graph = create_vic_graph(FakeVisionModel())
    await graph.ainvoke({"question": "Is it white?", "images": [file.getvalue()]})
    assert threads
    assert threading.current_thread() not in threads
