"""A support agent that takes photos and a PDF over several turns, and compares them.

python examples/support_agent.py [sofa-when-new.jpg warranty.pdf sofa-today.jpg]

Each reply is checked against the images, and one that is unsure goes to a person. With no files it
draws its own. It needs the `pdf` extra.
"""

import io
import os
import sys

from langchain.agents import create_agent
from langchain.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from PIL import Image, ImageDraw

from vic_graph import VicSettings, create_vic_graph, load_image
from vic_graph.agents import CheckMiddleware, VicMiddleware


def open_claim(damage: str) -> str:
    """Open a warranty claim, once the photos show damage that the warranty covers."""
    return f"Claim 1042 is open for: {damage}"


model = os.environ.get("VIC_MODEL", "openai:gpt-5.4-mini")
# The customer gets the agent's own words, so it is those that are checked and reviewed.
looking = create_vic_graph(model)
checking = create_vic_graph(model, settings=VicSettings(review_answer="unsure"))
agent = create_agent(
    model,
    [open_claim],
    system_prompt="You handle warranty claims for a furniture shop. Be brief.",
    middleware=[VicMiddleware(looking, follow_ups=True), CheckMiddleware(checking)],
    checkpointer=InMemorySaver(),
)


def say(text: str, *files: str | bytes | Image.Image) -> None:
    turn = HumanMessage([{"type": "text", "text": text}, *map(load_image, files)])
    thread = {"configurable": {"thread_id": "customer"}}
    print(f"Customer: {text}")
    state = agent.invoke({"messages": [turn]}, thread)
    while stops := state.get("__interrupt__"):
        decisions = [ask_a_person(action) for action in stops[0].value["action_requests"]]
        state = agent.invoke(Command(resume={"decisions": decisions}), thread)
    if trace := state["vic_trace"]:
        print(f"  (looked at images {trace['images']})", *trace["warnings"])
    print(f"Agent: {state['messages'][-1].text}\n")


def ask_a_person(action: dict) -> dict:
    """The form is that of `HumanInTheLoopMiddleware`, so agent-chat-ui can do this in a browser."""
    print(f"For review: {action['args']['answer']!r}", action["description"], sep="\n\n")
    typed = input("Press Enter to send it, or type a better reply, or 'reject': ").strip()
    if typed == "reject":
        return {"type": "reject", "message": "A colleague will write to you."}
    edited = {"name": action["name"], "args": {"answer": typed}}
    return {"type": "edit", "edited_action": edited} if typed else {"type": "approve"}


def sofa(*, torn: bool) -> Image.Image:
    image = Image.new("RGB", (640, 400), "linen")
    draw = ImageDraw.Draw(image)
    for box in (
        (100, 90, 540, 230),
        (100, 220, 540, 320),
        (50, 170, 120, 330),
        (520, 170, 590, 330),
    ):
        draw.rounded_rectangle(box, 20, fill="seagreen", outline="darkgreen", width=4)
    if torn:
        draw.line((180, 250, 215, 285, 245, 255, 285, 290), fill="white", width=9)
    return image


def warranty() -> bytes:
    texts = ("Warranty\n\nSofa, model 12\nValid for five years", "Covered: tears\n\nNot: stains")
    pages = [Image.new("RGB", (620, 877), "white") for _ in texts]
    for page, text in zip(pages, texts, strict=True):
        ImageDraw.Draw(page).multiline_text((60, 80), text, fill="black", font_size=36)
    file = io.BytesIO()
    pages[0].save(file, "PDF", save_all=True, append_images=pages[1:])
    return file.getvalue()


if __name__ == "__main__":
    old_photo, document, new_photo = sys.argv[1:] or (sofa(torn=False), warranty(), sofa(torn=True))
    say("Here is my sofa on the day it came. Does it look all right?", old_photo)
    say("This is my warranty. What does it cover?", document)
    say("Here it is today. What has changed since the first photo?", new_photo)
    say("Does the warranty cover that? If so, please open a claim.")
    say("Thanks! And what is your refund policy?")
