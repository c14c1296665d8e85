"""What 100 receipts cost on SQLite: as the turns of one thread, and as single questions.

Needs VIC_DATA, the folder that holds receipts/. The baseline is a bare graph with one node.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Annotated, Any, TypedDict

from langchain_core.messages import AIMessage, HumanMessage
from langgraph.channels import EphemeralValue
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph

from benchmarks.halves import folder_of
from benchmarks.support import peak_megabytes
from vic_graph import VicSettings, create_vic_graph, load_image
from vic_graph.channels import MESSAGES
from vic_graph.testing import FakeVisionModel, rated_reply

QUESTION = "What is the total?"


class Bare(TypedDict):
    messages: Annotated[list[Any], MESSAGES]
    images: Annotated[list[Any], EphemeralValue]


def bare(saver: SqliteSaver) -> Any:
    """It only keeps the conversation, in the channel that stores least."""

    def reply(state: Bare) -> Any:
        asked = [HumanMessage(state["images"])] if "images" in state else []
        return {"messages": [*asked, AIMessage("8.60")]}

    return StateGraph(Bare).add_node(reply).add_edge(START, "reply").compile(saver)


def ours(strategy: Any, saver: SqliteSaver) -> Any:
    def respond(call: Any) -> Any:
        model.calls.clear()  # Or it would hold every image.
        return rated_reply("8.60", 0.99) if call.node == "glance" else None

    model = FakeVisionModel(respond)
    return create_vic_graph(model, settings=VicSettings(strategy=strategy), checkpointer=saver)


GRAPHS = {"bare": bare, "vic": partial(ours, "vic"), "adaptive": partial(ours, "adaptive")}


def measure(build: Callable[[SqliteSaver], Any], is_one_thread: bool, durability: str) -> str:
    files = sorted((folder_of("receipts") / "img").iterdir())[:100]
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "checkpoints.db")
        with SqliteSaver.from_conn_string(str(path)) as saver:
            graph = build(saver)
            for n, file in enumerate(files):
                inputs: Any = {"question": QUESTION, "images": [load_image(file)]}
                if is_one_thread:
                    inputs = {"messages": [HumanMessage([*inputs["images"], QUESTION])]}
                config = {"configurable": {"thread_id": "all" if is_one_thread else str(n)}}
                started = time.process_time()
                graph.invoke(inputs, config, durability=durability)
                seconds.append(time.process_time() - started)
        stored, given = path.stat().st_size, sum(file.stat().st_size for file in files)
    line = f"database {stored / 1e6:4.0f} MB, {stored / given:.1f}x the files"
    if not is_one_thread:
        return line
    early, late = median(seconds[5:15]), median(seconds[-10:])
    return (
        f"{line}   turn 10 {early * 1000:3.0f} ms, turn 100 {late * 1000:3.0f} ms, "
        f"{late / early:.1f}x   peak {peak_megabytes():.0f} MB"
    )


def main() -> None:
    for title, is_one_thread in (("one thread", True), ("single questions", False)):
        for durability in ("async", "exit"):
            print(f"{title}, durability={durability!r}")
            for name in sys.argv[1:] or GRAPHS:
                with ProcessPoolExecutor(1) as process:  # For a peak of its own.
                    line = process.submit(measure, GRAPHS[name], is_one_thread, durability)
                    print(f"  {name:9} {line.result()}", flush=True)


if __name__ == "__main__":
    main()
