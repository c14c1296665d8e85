"""How tall a line of print reaches each family of models, measured on the requests themselves.

The providers' ways of scaling are written here from their documentation, apart from our profiles.
"""

import itertools
import json
import math
from typing import NamedTuple

from tests.support.provider import Reply
from tests.support.provider_rules import size_of
from vic_graph import create_vic_graph, prompts


def _patches(side, long_side, budget, multiplier=1.0):
    def rule(width, height, _):
        def count(scale):
            return math.ceil(round(width * scale) / side) * math.ceil(round(height * scale) / side)

        longest = max(width, height)
        scales = (length / longest for length in range(min(longest, long_side), 0, -1))
        scale = next(scale for scale in scales if count(scale) <= budget)
        return scale, math.ceil(count(scale) * multiplier)

    return rule


def _tiles(width, height, _):
    scale = min(1, 2048 / max(width, height), 768 / min(width, height))
    return scale, 85 + 170 * math.ceil(width * scale / 512) * math.ceil(height * scale / 512)


def _gpt_5_4(width, height, part):
    limits = (6000, 10_000) if "'detail': 'original'" in part else (2048, 2500)
    return _patches(32, *limits, 1.2)(width, height, part)


def _gemini(width, height, part):
    """Google gives only the tokens. Each is taken as a patch of 32 pixels."""
    tokens = 2240 if "ULTRA_HIGH" in part else 1120
    return min(1, math.sqrt(tokens * 32 * 32 / (width * height))), tokens


FAMILIES = {
    "openai:gpt-4o": _tiles,
    "openai:gpt-5.2": _patches(32, 2048, 6144, 1.2),
    "openai:gpt-5.4-mini": _gpt_5_4,
    "openai:gpt-5.5": _patches(32, 6000, 10_000, 1.2),
    "openai:gpt-5.6": _patches(32, 65_535, 30_000, 1.2),
    "google_genai:gemini-3.8-flash": _gemini,
    "anthropic:claude-sonnet-4-6": _patches(28, 1568, 1568),
    "anthropic:claude-opus-4-7": _patches(28, 2576, 4784),
    "openai:Qwen3-VL-8B": _patches(32, 65_535, 1024),  # On a server that takes one megapixel.
    "openai:SmolVLM-500M": lambda width, height, _: (min(1, 512 / height), 64),
}
"""From an image's size and its part of the request to the scale of its height, and its tokens."""


class Look(NamedTuple):
    scale: float
    """At which the model sees the worst-seen part of the line, where the original's is 1."""
    tokens: int
    views: int


def looks_at(provider, model, image, height, line, **settings):
    """The glance and each closer look of a model that stays in doubt, and points at the line."""
    rule, answers, looks, boxes = FAMILIES[model], itertools.count(), [], []

    def respond(request):
        if prompts.LOCATE in request.text:
            return _pointing(request, rule, line)
        return Reply(str(next(answers)), logprobs=-2.0)

    provider.respond = respond
    asked = {"question": "What is the total?", "images": [image]}
    context = {"strategy": "adaptive", "on_doubt": "closer", **settings}
    events = create_vic_graph(model).stream(
        asked, context=context, stream_mode=["custom", "updates"]
    )
    for mode, event in events:
        if mode == "custom" and event["vic"] == "regions":
            boxes = [region["box"] for region in event["regions"]]
        elif mode == "updates" and (event.get("direct") or event.get("closer") or {}).get("calls"):
            looks.append(_look(provider.requests[-1], rule, [[0, 0, 1, 1], *boxes], height, line))
    return looks


def _look(request, rule, boxes, height, line):
    (message,) = request.body.get("messages") or request.body["contents"]
    parts = [str(part) for part in message.get("content") or message["parts"] if "text" not in part]
    sizes = [*map(size_of, request.images)]
    seen = [rule(*size, part) for size, part in zip(sizes, parts, strict=True)]
    scales = [
        scale * size[1] / ((box[3] - box[1]) * height)
        for (scale, _), size, box in zip(seen, sizes, boxes, strict=True)
    ]
    left, top, right, bottom = line

    def best_at(x):
        shown = zip(scales, boxes, strict=True)
        return max(s for s, b in shown if b[0] <= x <= b[2] and b[1] <= top and bottom <= b[3])

    worst = min(best_at(left + (right - left) * step / 20) for step in range(21))
    return Look(worst, sum(tokens for _, tokens in seen), len(boxes) - 1)


def _pointing(request, rule, line):
    width = height = 1000
    if "in pixels" in request.text:
        size = size_of(request.images[0])
        width, height = (side * rule(*size, "")[0] for side in size)
    left, top, right, bottom = (
        round(e * s) for e, s in zip(line, (width, height) * 2, strict=True)
    )
    box = [top, left, bottom, right] if "ymin" in request.text else [left, top, right, bottom]
    return json.dumps([{"box": box}])
