"""Answer when sure, and otherwise stop for a person.

python examples/unsure_to_person.py receipt.jpg "What is the total?"
"""

import sys
from typing import Any

from langchain.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

from vic_graph import VicSettings, create_vic_graph, load_image


def check(state: MessagesState) -> dict[str, Any]:
    reply = state["messages"][-1]
    if not reply.response_metadata["unsure"]:
        return {}
    corrected = interrupt(reply.text)
    return {"messages": [AIMessage(corrected or reply.text, id=reply.id)]}


builder = StateGraph(MessagesState)
builder.add_node("vic", create_vic_graph(settings=VicSettings(strategy="adaptive")))
builder.add_node(check).add_edge(START, "vic").add_edge("vic", "check")
app = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    path, question = sys.argv[1:]
    thread = {"configurable": {"thread_id": "demo"}}
    state = app.invoke({"messages": [HumanMessage([load_image(path), question])]}, thread)
    for stop in state.get("__interrupt__", ()):
        typed = input(f"The model is unsure of {stop.value!r}. Correct it, or press Enter: ")
        state = app.invoke(Command(resume=typed), thread)
    print(state["messages"][-1].text)
