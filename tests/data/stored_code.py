"""The user's code behind the stored threads and runs of format 2. Runs hold its fingerprints."""

from datetime import date

from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from pydantic import BaseModel

from vic_graph import VicSettings, create_vic_graph
from vic_graph.testing import FakeVisionModel


class Receipt(BaseModel):
    total: float
    day: date
    tip: float | None = None


def by_colour(input):
    return {"answer": "yes" if "red" in input["question"] else "no"}


def starts_alike(question, reply):
    return reply.lower().startswith(question.answers[0].lower())


def by_length(question):
    return "direct" if len(question) < 11 else "cot"


def says_yes(messages):
    return AIMessage("Yes.")


def through(chat_model):
    return RunnableLambda(lambda messages: chat_model.invoke(messages[-1:]))


def around_our_graph():
    graph = create_vic_graph(FakeVisionModel(), settings=VicSettings(strategy="direct"))

    def wrapped(input):
        return graph.invoke(input)

    return wrapped
