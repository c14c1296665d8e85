"""VIC as a tool: the agent decides when to look closely, and writes its own question.

python examples/tool.py chart.png "Write a caption for this chart."
"""

import os
import sys

from langchain.agents import create_agent
from langchain.messages import HumanMessage

from vic_graph import create_vic_graph, load_image
from vic_graph.agents import ImageMiddleware, create_vic_tool

model = os.environ.get("VIC_MODEL", "openai:gpt-5.4-mini")
vic = create_vic_graph(model)
agent = create_agent(
    model,
    tools=[create_vic_tool(vic)],
    middleware=[ImageMiddleware(vic)],  # The agent's own model gets images that it can read.
    system_prompt="Check any claim about an image with ask_about_images before you make it.",
)

if __name__ == "__main__":
    path, request = sys.argv[1:]
    turn = HumanMessage([load_image(path), {"type": "text", "text": request}])
    for message in agent.invoke({"messages": [turn]})["messages"][1:]:
        message.pretty_print()
