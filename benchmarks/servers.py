"""The embedded benchmark's questions through an OpenAI-compatible server, and then embedded.

OPENAI_BASE_URL=http://127.0.0.1:8080/v1 python -m benchmarks.servers openai:NAME

Start the server with one tile an image, as shown below. Equal counts of input
tokens show that both sides read the same.

Any OpenAI-compatible server is an `openai:` model, and needs no key. This serves the embedded
model's weights through llama.cpp, at one tile an image. Build it for your CPU: without AVX2 it is
many times slower.

    hf download HuggingFaceTB/SmolVLM-500M-Instruct --local-dir SmolVLM-500M \\
        --include '*.json' --include '*.txt' --include model.safetensors
    sed -i.bak 's/2048/0/' SmolVLM-500M/preprocessor_config.json    # no crops beside the overview
    python llama.cpp/convert_hf_to_gguf.py SmolVLM-500M --outtype f16 --outfile text.gguf
    python llama.cpp/convert_hf_to_gguf.py SmolVLM-500M --outtype f16 --outfile mmproj.gguf --mmproj
    llama-server -m text.gguf --mmproj mmproj.gguf --host 127.0.0.1 --port 8080 \\
        -fa on -np 4 -c 8192 --temp 0 &
    export OPENAI_BASE_URL=http://127.0.0.1:8080/v1
    VIC_DATA=data VIC_TIMEOUT=900 python -m benchmarks.servers openai:SmolVLM-500M

The timeout covers the questions' wait in the queue. On two EPYC cores, llama-server b9222 took 169
s for the 32 questions, and the embedded model 136 s. 8-bit weights were no faster. Some later
versions add a crop whatever the size, so check the tokens in.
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
