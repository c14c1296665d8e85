"""VIC as one node of a chat graph: turns with a picture go to it, the others to a plain model.

python examples/subgraph.py chart.png "Which bar is taller?"
"""

import os
import sys

from langchain.chat_models import init_chat_model
from langchain.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from vic_graph import create_vic_graph, load_image

model = init_chat_model(os.environ.get("VIC_MODEL", "openai:gpt-5.4-mini"))


def chat(state: MessagesState) -> MessagesState:
    return {"messages": [model.invoke(state["messages"])]}


def choose(state: MessagesState) -> str:
    blocks = state["messages"][-1].content_blocks
    return "vic" if any(block["type"] == "image" for block in blocks) else "chat"


builder = StateGraph(MessagesState)
builder.add_node("vic", create_vic_graph(model))
builder.add_node("chat", chat)
builder.add_conditional_edges(START, choose, ["vic", "chat"])
app = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    path, question = sys.argv[1:]
    thread = {"configurable": {"thread_id": "demo"}}
    for turn in (
        HumanMessage([load_image(path), {"type": "text", "text": question}]),
        HumanMessage("Thanks. Say that in five words."),
    ):
        print(app.invoke({"messages": [turn]}, thread)["messages"][-1].text)
