from langchain_core.messages import HumanMessage

from tests.images.pictures import noise
from vic_graph import load_image
from vic_graph.testing import FakeVisionModel

IMAGE, OTHER_IMAGE = load_image(noise(32)), load_image(noise(33))
BROKEN = {"type": "image", "base64": "JVBERi0xLjc=", "mime_type": "image/png"}
THREAD = {"configurable": {"thread_id": "1"}}


class AgentModel(FakeVisionModel):
    def bind_tools(self, tools, **_):
        return self


def user(text, *images):
    return {"messages": [HumanMessage([*images, {"type": "text", "text": text}])]}
