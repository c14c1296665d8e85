"""`vic eval mmvp` against a loopback server, as a ratio to the least possible time.

Needs VIC_DATA, the folder that holds mmvp/.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

LATENCY = 0.2
IN_FLIGHT = 16
VIC_CALLS = 750
"""300 questions take two calls each, and their 150 distinct texts one plan each."""
DOUBTED = 4
"""One reply in so many has a low probability, which sends `adaptive` deeper."""

PLAN = "1. Find the object.\n2. Describe it closely.\n3. Answer with the option's letter."
FINDINGS = "1. It is in the middle.\n2. It is small.\nAnswer: A"


class SlowProvider(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.calls: list[tuple[float, float]] = []


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: SlowProvider

    def do_POST(self) -> None:
        arrived = time.perf_counter()
        request = self.rfile.read(int(self.headers["Content-Length"]))
        text = FINDINGS if b"image_url" in request else PLAN
        message = {"role": "assistant", "content": text}
        choice: dict[str, object] = {"index": 0, "message": message, "finish_reason": "stop"}
        if b'"logprobs"' in request:
            logprob = -0.001 if zlib.crc32(request) % DOUBTED else -2.0
            tokens = [{"token": text, "logprob": logprob, "top_logprobs": []}]
            choice["logprobs"] = {"content": tokens}
        usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
        reply = json.dumps({"id": "1", "model": "m", "choices": [choice], "usage": usage}).encode()
        time.sleep(LATENCY)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)
        self.server.calls.append((arrived, time.perf_counter()))

    def log_message(self, format: str, *args: object) -> None:
        pass


def time_calls(method: str) -> tuple[int, float]:
    """How many calls the method made, and the seconds from the first to the last."""
    data = Path(os.environ["VIC_DATA"]) / "mmvp"
    # This process is the server, so that it shares no interpreter lock with the command.
    with SlowProvider() as server, tempfile.TemporaryDirectory() as out:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [str(Path(sys.executable).with_name("vic")), "eval", "mmvp", "--json"]
        command += ["--data", str(data), "--out", out, "--methods", method]
        command += ["--model", "openai:m", "--planner", "openai:m", f"--concurrency={IN_FLIGHT}"]
        url = f"http://127.0.0.1:{server.server_port}/v1"
        env = {**os.environ, "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
        subprocess.run(command, env=env, check=True, stdout=subprocess.DEVNULL)
        server.shutdown()
    seconds = max(end for _, end in server.calls) - min(start for start, _ in server.calls)
    return len(server.calls), seconds


def main() -> None:
    for method in ("vic", "adaptive"):
        calls, seconds = time_calls(method)
        # How many calls `adaptive` needs depends on the replies, so its floor is for those it made.
        needed = VIC_CALLS if method == "vic" else calls
        least = needed * LATENCY / IN_FLIGHT
        print(
            f"eval throughput, {method}: {calls} calls in {seconds:.2f} s, against {least:.2f} s "
            f"for {needed}: {seconds / least:.2f}x (target 1.12x)"
        )


if __name__ == "__main__":
    main()
