"""CPU time a question on a fake model, against a bare LangGraph that makes the same three calls."""

import time
from statistics import median
from typing import Any, TypedDict

from langchain_core.messages import HumanMessage, SystemMessage
from langgraph.graph import START, StateGraph

from benchmarks.support import noise, ratio
from vic_graph import create_vic_graph, load_image, prompts
from vic_graph.testing import FakeVisionModel

QUESTIONS = 40
ROUNDS = 15
SIDES = (224, 577)


class Bare(TypedDict, total=False):
    question: str
    images: list[Any]
    plan: str
    findings: str
    answer: str


def bare_graph(model: FakeVisionModel) -> Any:
    def look(state: Bare, *texts: str) -> str:
        content = [*state["images"], {"type": "text", "text": "\n\n".join(texts)}]
        return model.invoke([HumanMessage(content)]).text

    def plan(state: Bare) -> Bare:
        messages = [SystemMessage(prompts.PLAN), HumanMessage(state["question"])]
        return {"plan": model.invoke(messages).text}

    def extract(state: Bare) -> Bare:
        return {"findings": look(state, prompts.EXTRACT, state["plan"])}

    def answer(state: Bare) -> Bare:
        return {"answer": look(state, state["findings"], prompts.REFLECT, state["question"])}

    return StateGraph(Bare).add_sequence([plan, extract, answer]).add_edge(START, "plan").compile()


def cpu_ms(build: Any, inputs: list[Bare]) -> float:
    model = FakeVisionModel()
    graph = build(model)
    started = time.process_time()
    for each in inputs:
        graph.invoke(each)
    taken = time.process_time() - started
    assert len(model.calls) == 3 * len(inputs)
    return taken / len(inputs) * 1000


def main() -> None:
    for side in SIDES:
        rounds = []
        for first in range(0, ROUNDS * QUESTIONS, QUESTIONS):
            inputs = [
                Bare(question=f"Are there {n} dots?", images=[load_image(noise(n, side))])
                for n in range(first, first + QUESTIONS)
            ]
            rounds.append((cpu_ms(create_vic_graph, inputs), cpu_ms(bare_graph, inputs)))
        ours, bare = zip(*rounds, strict=True)
        size = f"{len(noise(0, side)) / 1000:,.0f} kB PNG"
        times = f"{median(ours):.2f} ms  bare graph {median(bare):.2f} ms"
        print(f"{size:14} {times}  {ratio(ours, bare):.2f}x")


if __name__ == "__main__":
    main()
