"""VIC as middleware: every question with a picture is examined before the agent answers.

python examples/middleware.py receipt.jpg "What is a 15% tip on this?"
"""

import os
import sys

from langchain.agents import create_agent
from langchain.messages import HumanMessage

from vic_graph import create_vic_graph, load_image
from vic_graph.agents import VicMiddleware


def percent_of(amount: float, percent: float) -> float:
    """Work out a percentage of an amount."""
    return round(amount * percent / 100, 2)


model = os.environ.get("VIC_MODEL", "openai:gpt-5.4-mini")
agent = create_agent(model, [percent_of], middleware=[VicMiddleware(create_vic_graph(model))])

if __name__ == "__main__":
    path, question = sys.argv[1:]
    turn = HumanMessage([load_image(path), {"type": "text", "text": question}])
    for token, metadata in agent.stream({"messages": [turn]}, stream_mode="messages"):
        if metadata["langgraph_node"] == "model":
            print(token.text, end="", flush=True)
    print()
