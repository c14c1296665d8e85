"""An app with a checkpointer. As a program, it hangs in a look and waits to be killed."""

import sys
import threading
from contextlib import contextmanager

from langchain_core.messages import HumanMessage
from langgraph.graph import START, MessagesState, StateGraph

from tests.images.pictures import noise
from tests.support.pictures import page
from vic_graph import VicSettings, create_vic_graph, load_image
from vic_graph.testing import FakeVisionModel, rated_reply

THREAD = {"configurable": {"thread_id": "1"}}
IMAGE = load_image(noise(32))
STEPS = ["Find the dots.", "Count the red.", "Count the blue.", "Compare the counts."]
PLAN = "\n".join(f"{n}. {step}" for n, step in enumerate([*STEPS, "Answer in one word."], 1))


@contextmanager
def checkpointer(address):
    if address.startswith("postgresql:"):
        from langgraph.checkpoint.postgres import PostgresSaver as Saver
    else:
        from langgraph.checkpoint.sqlite import SqliteSaver as Saver
    with Saver.from_conn_string(address) as saver:
        saver.setup()
        yield saver


def build(model, saver, host, **settings):
    if host == "alone":
        return create_vic_graph(model, settings=VicSettings(**settings), checkpointer=saver)
    parent = StateGraph(MessagesState)
    parent.add_node("vic", create_vic_graph(model, settings=VicSettings(**settings)))
    return parent.add_edge(START, "vic").compile(saver)


def asking(image):
    return {"messages": [HumanMessage([image, {"type": "text", "text": "More red than blue?"}])]}


def hang_in_third_or_closer_look(call):
    if call.node == "plan":
        return PLAN
    if call.node == "glance":
        return rated_reply("A guess.", 0.3)
    if STEPS[2] in call.text or call.node == "closer":
        print("hanging", flush=True)
        threading.Event().wait(120)
    return "Seen before the crash."


if __name__ == "__main__":
    address, host, strategy = sys.argv[1:]
    with checkpointer(address) as saver:
        model = FakeVisionModel(hang_in_third_or_closer_look)
        app = build(model, saver, host, strategy=strategy, extraction="multi")
        image = load_image(page()) if strategy == "adaptive" else IMAGE
        app.invoke(asking(image), THREAD, durability="sync")
