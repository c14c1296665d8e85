"""Wrote threads-in-review.sqlite, when run on commit 335336f: threads that wait for a person."""

import sys

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command
from PIL import Image
from pydantic import BaseModel, model_validator

from vic_graph import create_vic_graph, load_image
from vic_graph.testing import FakeVisionModel, rated_reply


class Tipped(BaseModel):
    shop: str
    total: float
    tip: float

    @model_validator(mode="after")
    def tip_is_less(self):
        assert self.tip <= self.total, "the tip must be less"
        return self


def store(saver, name, reply, schema, context, *refused):
    model = FakeVisionModel(lambda call: rated_reply(reply, 0.4) if call.node == "direct" else None)
    graph = create_vic_graph(model, response_format=schema, checkpointer=saver)
    thread = {"configurable": {"thread_id": name}}
    asked = {"question": "Total?", "images": [load_image(Image.new("RGB", (32, 32), "red"))]}
    output = graph.invoke(asked, thread, context=context, durability="exit")
    for each in refused:
        output = graph.invoke(Command(resume=each), thread, durability="exit")
    assert output["__interrupt__"]


if __name__ == "__main__":
    direct = {"strategy": "direct", "review_answer": "unsure"}
    bill = '{"shop": "Acme", "total": %s, "tip": 5}'
    with SqliteSaver.from_conn_string(sys.argv[1]) as saver:
        store(saver, "plan", "", None, {"review_plan": True}, "fine")
        store(saver, "text", "41.85", None, direct)
        store(saver, "object", bill % 41.85, Tipped, direct, {"shop": "Apex", "total": "much"})
        store(saver, "rule", bill % 4.85, Tipped, direct)
