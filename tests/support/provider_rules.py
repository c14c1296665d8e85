"""What providers refuse or drop, written from their documentation and not from our profiles."""

import base64
import io

from PIL import Image


def apply(request, ollama_context):
    """The message of the provider's 400, if any. Ollama may also cut the request."""
    if request.path.startswith("/v1/messages"):
        return _claude(request)
    if ollama_context:
        return _ollama(request, ollama_context)
    described = request.body.get("response_format", {}).get("json_schema", {})
    return _strict_mode(request.schema) if described.get("strict") else None


def size_of(data):
    return Image.open(io.BytesIO(base64.urlsafe_b64decode(data))).size


def _nodes(value):
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value:
        if isinstance(inner, dict | list):
            yield from _nodes(inner)


def _strict_mode(schema):
    enums = [node["enum"] for node in _nodes(schema) if isinstance(node.get("enum"), list)]
    if sum(map(len, enums)) > 1000:
        return "Invalid schema: expected at most 1000 enum values in total."
    if any(len(enum) > 250 and sum(len(str(value)) for value in enum) > 15_000 for enum in enums):
        return "Invalid schema: an enum's values are too long."
    return None


def _claude(request):
    if len(request.images) > 20 and any(max(size_of(data)) > 2000 for data in request.images):
        return "Image dimensions exceed max allowed size for many-image requests: 2000 pixels"
    nodes = list(_nodes(request.schema or {}))
    if sum("anyOf" in node or isinstance(node.get("type"), list) for node in nodes) > 16:
        return "Schemas contain too many parameters with union types (limit: 16)."
    if any("$ref" in node for node in _nodes((request.schema or {}).get("$defs", {}))):
        return "Recursive schemas are not supported."
    return None


def _ollama(request, context):
    """The oldest messages go until the rest fit. On /v1, each part is a message."""

    def tokens(kind, value):
        width, height = size_of(value) if kind == "image" else (0, 0)
        return (width * height) // 32**2 or len(value) // 4 + 1

    request.is_for_ollama = True
    if request.path == "/api/chat":
        costs = [
            tokens("text", message.get("content", ""))
            + sum(tokens("image", data) for data in message.get("images", ()))
            for message in request.body["messages"]
        ]
    else:
        costs = [tokens(*part) for part in request.parts]
    while len(costs) > 1 and sum(costs) > context:
        costs.pop(0)
    request.tokens = sum(costs)
    if request.tokens > context:
        return f"request ({request.tokens} tokens) exceeds the available context size ({context})"
    return None
