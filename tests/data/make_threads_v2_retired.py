"""Wrote threads-v2-retired.sqlite, when run on commit 335336f: stops before nodes that are gone."""

import sys
import time
from contextlib import suppress

from langgraph.checkpoint.sqlite import SqliteSaver
from PIL import Image

from vic_graph import create_vic_graph, load_image
from vic_graph.testing import FakeVisionModel, rated_reply

ADAPTIVE = {"strategy": "adaptive", "max_image_side": 100}
PREMISES = {"check_premises": True}
CLOSER = {"extraction": "closer", "max_image_side": 100}
READY = {"chain": ["Find the sign.", "Be brief."], "findings": ["It is at the top."]}


def model(holds="yes", glance=0.4, fails=""):
    def respond(call):
        if call.node == fails:
            time.sleep(1)  # So that the other branch is done.
            raise ConnectionError
        if call.node == "check_premises":
            return rated_reply(f"P1: {holds}", 0.99) if call.images else "Premises: a sign"
        return {
            "glance": rated_reply("A guess.", glance),
            "direct": rated_reply("A guess.", 0.99),
            "locate": '[{"label": "sign", "box_2d": [100, 100, 200, 400]}]',
            "locate_steps": '[{"label": "sign", "box_2d": [100, 100, 200, 400]}]',
            "closer": rated_reply("A reading.", 0.98),
        }.get(call.node)

    return FakeVisionModel(respond, model_name="qwen3-vl")


def store(saver, name, before, context, given=None, **behaviour):
    graph = create_vic_graph(model(**behaviour), checkpointer=saver)
    thread = {"configurable": {"thread_id": name}}
    image = load_image(Image.linear_gradient("L").resize((400, 400)))
    asked = {"question": "What does the sign say?", "images": [image], **(given or {})}
    with suppress(ConnectionError):
        graph.invoke(asked, thread, context=context, interrupt_before=[before] if before else None)
    assert graph.get_state(thread).next == (before or behaviour["fails"],)


if __name__ == "__main__":
    with SqliteSaver.from_conn_string(sys.argv[1]) as saver:
        store(saver, "extract_parallel", "extract_parallel", {"extraction": "parallel"})
        store(saver, "locate_steps", "locate_steps", CLOSER)
        store(saver, "extract_closer", "extract_closer", CLOSER)
        store(saver, "glance", "glance", ADAPTIVE)
        store(saver, "locate", "locate", ADAPTIVE)
        store(saver, "closer", "closer", ADAPTIVE)
        weighing = "weigh_premises"
        store(saver, "weigh-sure", weighing, ADAPTIVE | PREMISES, glance=0.99)
        store(saver, "weigh-doubted", weighing, ADAPTIVE | PREMISES)
        store(saver, "weigh-false", weighing, PREMISES | {"strategy": "direct"}, holds="no")
        store(saver, "premises-of-findings", "check_premises", PREMISES, READY)
        store(saver, "glance-failed", None, ADAPTIVE | PREMISES, fails="glance")
        store(saver, "premises-failed", None, ADAPTIVE | PREMISES, fails="check_premises")
