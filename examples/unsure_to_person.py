"""Answer when sure, and otherwise stop for a person.

python examples/unsure_to_person.py receipt.jpg "What is the total?"
"""

import sys

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from vic_graph import VicSettings, create_vic_graph, load_image

settings = VicSettings(strategy="adaptive", review_answer="unsure")
app = create_vic_graph(settings=settings, checkpointer=InMemorySaver())

if __name__ == "__main__":
    path, question = sys.argv[1:]
    thread = {"configurable": {"thread_id": "demo"}}
    state = app.invoke({"question": question, "images": [load_image(path)]}, thread)
    while stops := state.get("__interrupt__"):
        stop = stops[0].value
        why = stop["action_requests"][0]["description"]
        typed = input(f"{why}\n\nThe model said {stop['answer']!r}. Correct it, or press Enter: ")
        state = app.invoke(Command(resume=typed.strip() or True), thread)
    print(state["answer"])
