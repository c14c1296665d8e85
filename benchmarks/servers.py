"""The embedded benchmark's questions through an OpenAI-compatible server, and then embedded.

OPENAI_BASE_URL=http://127.0.0.1:8080/v1 python -m benchmarks.servers openai:NAME

Start the server with one tile an image, as docs/performance.md shows. Equal counts of input
tokens show that both sides read the same.
"""

import sys

from benchmarks.embedded import run_vic
from vic_graph.models import EMBEDDED_MODEL, resolve_model


def measure(name: str) -> float:
    model = resolve_model(name)
    model.invoke("Hello.", max_tokens=1)
    seconds, outputs = run_vic(model)
    calls = [call for output in outputs for call in output["trace"]["calls"]]
    read, cached, written = (
        sum(call[f"{kind}_tokens"] or 0 for call in calls) for kind in ("input", "cached", "output")
    )
    print(
        f"{name}: {seconds:.1f} s, {len(calls)} calls, "
        f"{read:,} tokens in ({cached:,} cached), {written:,} out",
        flush=True,
    )
    return seconds


def main() -> None:
    (name,) = sys.argv[1:]
    served, embedded = measure(name), measure(f"{EMBEDDED_MODEL}?tiles=1")
    print(f"the server takes {served / embedded:.2f}x as long")


if __name__ == "__main__":
    main()
