"""The size of the SQLite file that one run with a 1 MB image leaves."""

import tempfile
from pathlib import Path
from typing import Any

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

from benchmarks.support import MEGABYTE_SIDE, noise
from vic_graph import VicSettings, create_vic_graph, load_image
from vic_graph.testing import FakeVisionModel

HOSTS = ("question and images", "messages", "messages, under a parent")


def megabytes(host: str, steps: int, **changes: Any) -> float:
    image, question = load_image(noise(0, MEGABYTE_SIDE)), "How many dots?"
    inputs: Any = {"question": question, "images": [image]}
    if host != "question and images":
        inputs = {"messages": [("user", [image, {"type": "text", "text": question}])]}

    looks = [f"{n}. Count the dots in row {n}." for n in range(1, steps + 1)]
    plan = "\n".join([*looks, f"{steps + 1}. Answer with a number."])
    model = FakeVisionModel(lambda call: plan if call.node == "plan" else None)
    settings = VicSettings(**{"extraction": "multi", "max_steps": steps} | changes)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "checkpoints.db")
        with SqliteSaver.from_conn_string(str(path)) as saver:
            app: Any = create_vic_graph(model, settings=settings, checkpointer=saver)
            if host.endswith("parent"):
                parent = StateGraph(MessagesState)
                parent.add_node("vic", create_vic_graph(model, settings=settings))
                app = parent.add_edge(START, "vic").compile(saver)
            app.invoke(inputs, {"configurable": {"thread_id": "1"}})
        assert model.calls[-1].node == "reflect_answer"
        return path.stat().st_size / 1e6


def main() -> None:
    for host in HOSTS:
        few, many = megabytes(host, 3), megabytes(host, 10)
        print(f"{host:26} 3 steps {few:5.1f} MB   10 steps {many:5.1f} MB")


if __name__ == "__main__":
    main()
