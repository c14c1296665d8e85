"""What a run would cost, worked out with no request."""

from collections import defaultdict
from statistics import fmean
from typing import Any

from vic_graph.evaluation.questions import Question
from vic_graph.evaluation.runs.methods import GraphMethod, plans
from vic_graph.evaluation.runs.prices import price
from vic_graph.evaluation.runs.resuming import Start, Todo
from vic_graph.evaluation.runs.setup import Setup

TOKENS_AN_IMAGE = 1100
TOKENS_OF_INSTRUCTIONS = 200
TOKENS_A_REPLY = 200
_CHARACTERS_A_TOKEN = 4


def estimate(start: Start, todo: Todo, setup: Setup) -> dict[str, dict[str, Any]]:
    """For each method: the replies still to get, the most calls for them, and rough dollars.

    Where the folder has priced replies of a method, their mean gives its dollars.
    """
    paid = defaultdict(list)
    for row in start.rows():
        if "dollars" in row:
            paid[row["method"]].append(row["dollars"])
    planned: set[object] = set()
    estimates = {}
    for name, method in setup.methods.items():
        waiting = [
            (start.questions[id], repeat, earlier)
            for id, keys in todo.items()
            for (each, repeat), earlier in keys.items()
            if each == name
        ]
        to_ask = [(q, repeat) for q, repeat, row in waiting if "response" not in (row or ())]
        calls = dollars = None
        if isinstance(method, GraphMethod) and _has_most_calls(method, setup):
            costs = [cost for each in to_ask for cost in _call_costs(*each, method, setup, planned)]
            calls, dollars = len(costs), None if None in costs else sum(filter(None, costs), 0.0)
        estimates[name] = {
            "pending": len(waiting),
            "calls": calls,
            **({"judge_calls": len(waiting)} if setup.judge else {}),
            "dollars": fmean(paid[name]) * len(to_ask) if paid[name] else dollars,
        }
    return estimates


def _has_most_calls(method: GraphMethod, setup: Setup) -> bool:
    """A model that is asked field by field gets as many questions as its replies call for."""
    answerers = (model for role, model in setup.models_of(method).items() if role != "planner")
    return setup.schema is None or all(model.profile.writes_json for model in answerers)


def _call_costs(
    question: Question, repeat: int, method: GraphMethod, setup: Setup, planned: set[object]
) -> list[float | None]:
    """A price for each call that the question can take. `planned` collects the plans to share."""
    settings, models = method.settings, setup.models_of(method)
    text = TOKENS_OF_INSTRUCTIONS + len(question.prompt) // _CHARACTERS_A_TOKEN
    looking = text + TOKENS_AN_IMAGE * len(question.pictures)

    def cost(role: str, tokens: int) -> float | None:
        model = models.get(role) or models.get("model")
        return None if model is None else price(model.name, tokens, TOKENS_A_REPLY)

    later = "doubt_model" if settings.strategy == "adaptive" else "model"
    views = TOKENS_AN_IMAGE * settings.max_views * settings.can_look_closer
    costs = [cost("model", looking)]
    costs += [cost(later, looking + views)] * (setup.most_calls(method) - 1)
    if settings.strategy != "adaptive" and plans(settings.strategy):
        costs.pop()
        plan = question.prompt, repeat, settings.model, settings.plan_prompt, settings.prompt_style
        if method.planner_sees_image:
            costs.append(cost("planner", looking))
        elif not (question.chain or (settings.reuse_plans and plan in planned)):
            costs.append(cost("planner", text))
            planned.add(plan)
    return costs
