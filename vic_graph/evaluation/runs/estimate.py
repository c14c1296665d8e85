"""What a run would cost, worked out with no request."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from vic_graph.evaluation.questions import Question
from vic_graph.evaluation.runs.methods import GraphMethod, Method
from vic_graph.evaluation.runs.prices import price
from vic_graph.evaluation.runs.resuming import Start, Todo
from vic_graph.evaluation.runs.targets import AgentServer, LocalGraph
from vic_graph.models import ModelHandle
from vic_graph.strategies import most_calls

TOKENS_AN_IMAGE = 1100
TOKENS_OF_INSTRUCTIONS = 200
TOKENS_A_REPLY = 200
_CHARACTERS_A_TOKEN = 4


def estimate(
    start: Start,
    todo: Todo,
    methods: Mapping[str, Method],
    target: LocalGraph | AgentServer | None,
    judge: ModelHandle | None,
) -> dict[str, dict[str, Any]]:
    """For each method: the replies still to get, the most calls for them, and rough dollars.

    Where the folder has priced replies of a method, their mean gives its dollars.
    """
    paid = defaultdict(list)
    for row in start.rows():
        if "dollars" in row:
            paid[row["method"]].append(row["dollars"])
    planned: set[object] = set()
    estimates = {}
    for name, method in methods.items():
        waiting = [
            (start.questions[id], repeat, earlier)
            for id, keys in todo.items()
            for (each, repeat), earlier in keys.items()
            if each == name
        ]
        to_ask = [(q, repeat) for q, repeat, row in waiting if "response" not in (row or ())]
        calls = dollars = None
        if isinstance(method, GraphMethod) and target:
            models = target.models_of(method)
            costs = [
                cost
                for question, repeat in to_ask
                for cost in _call_costs(question, repeat, method, models, planned)
            ]
            calls, dollars = len(costs), None if None in costs else sum(filter(None, costs), 0.0)
        estimates[name] = {
            "pending": len(waiting),
            "calls": calls,
            **({"judge_calls": len(waiting)} if judge else {}),
            "dollars": fmean(paid[name]) * len(to_ask) if paid[name] else dollars,
        }
    return estimates


def _call_costs(
    question: Question,
    repeat: int,
    method: GraphMethod,
    models: Mapping[str, ModelHandle],
    planned: set[object],
) -> list[float | None]:
    """A price for each call that the question can take. `planned` collects the plans to share."""
    settings = method.settings
    text = TOKENS_OF_INSTRUCTIONS + len(question.prompt) // _CHARACTERS_A_TOKEN
    looking = text + TOKENS_AN_IMAGE * len(question.pictures)

    def cost(role: str, tokens: int) -> float | None:
        model = models.get(role) or models.get("model")
        return None if model is None else price(model.name, tokens, TOKENS_A_REPLY)

    costs = [cost("model", looking)]
    later = "doubt_model" if settings.strategy == "adaptive" else "model"
    views = TOKENS_AN_IMAGE * settings.max_views * settings.can_look_closer
    costs += [cost(later, looking + views)] * (most_calls(settings) - 1)
    if settings.strategy in ("vic", "auto", "mutual"):
        costs.pop()
        plan = (
            question.prompt,
            repeat,
            settings.model,
            settings.plan_prompt,
            settings.prompt_style,
        )
        if method.planner_sees_image:
            costs.append(cost("planner", looking))
        elif not (question.chain or (settings.reuse_plans and plan in planned)):
            costs.append(cost("planner", text))
            planned.add(plan)
    return costs
