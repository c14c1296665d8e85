"""What calls cost, by the prices that come with `genai-prices`. Nothing is fetched."""

from collections.abc import Iterable
from functools import lru_cache

from vic_graph.trace import Call

# LangChain's names for providers, where genai-prices has another.
_PROVIDERS = {
    "azure_openai": "azure",
    "bedrock": "aws",
    "bedrock_converse": "aws",
    "google_genai": "google",
    "google_vertexai": "google",
    "mistralai": "mistral",
    "xai": "x-ai",
}


def dollars_of(calls: Iterable[Call]) -> float | None:
    """None where a model has no known price, or a call reported no tokens."""
    total = 0.0
    for call in calls:
        read, written = call["input_tokens"], call["output_tokens"]
        if read is None or written is None:
            return None
        cache = call.get("cached_tokens") or 0, call.get("cache_write_tokens", 0)
        if (cost := price(call["model"], read, written, *cache)) is None:
            return None
        total += cost
    return total


def is_embedded(model: str) -> bool:
    return model.startswith("local:")


def is_priced(model: str) -> bool:
    return price(model, 1, 1) is not None


@lru_cache(maxsize=4096)
def price(
    model: str, read: int, written: int, cache_reads: int = 0, cache_writes: int = 0
) -> float | None:
    """The dollars that one call to "provider:name" costs. `read` includes the cache's tokens."""
    if is_embedded(model):
        return None
    from genai_prices import Usage, calc_price

    provider, _, name = model.partition(":") if ":" in model else ("", "", model)
    cache_reads = min(cache_reads, read)
    usage = Usage(
        input_tokens=read,
        output_tokens=written,
        cache_read_tokens=cache_reads,
        cache_write_tokens=min(cache_writes, read - cache_reads),
    )
    try:
        cost = calc_price(usage, name, provider_id=_PROVIDERS.get(provider, provider) or None)
    except LookupError:
        return None
    return float(cost.total_price)
