"""The real `langgraph dev`, serving this repository's langgraph.json from a scratch folder."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[2]
OFFLINE = {
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGSMITH_TRACING": "false",
    "HF_HUB_OFFLINE": "1",
}
ACCOUNT_VARIABLES = ("OPENAI_", "GOOGLE_", "GEMINI_", "LANGSMITH_", "LANGCHAIN_", "VIC_")


@dataclass
class DevServer:
    url: str
    log_file: Path

    @property
    def log(self):
        """All that the server has printed so far."""
        return self.log_file.read_text(errors="replace")


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def environment(extra):
    """This process's variables less any real account, for a program that a test starts."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(ACCOUNT_VARIABLES)}
    return {**kept, **OFFLINE, **extra}


@contextmanager
def dev_server(tmp_path, env):
    """Serve the graph "vic" with `env` added to the environment. Yields a DevServer."""
    config = json.loads((ROOT / "langgraph.json").read_text())
    # The server writes beside its config file, and the scratch folder has no .env of keys.
    (tmp_path / "langgraph.json").write_text(json.dumps(config))
    port = free_port()
    server = DevServer(f"http://127.0.0.1:{port}", tmp_path / "langgraph-dev.log")
    command = [sys.executable, "-m", "langgraph_cli", "dev", "--no-browser", "--no-reload"]
    with server.log_file.open("wb") as log:
        process = subprocess.Popen(
            [*command, "--port", str(port), "--n-jobs-per-worker", "8"],
            cwd=tmp_path,
            env=environment({"NO_COLOR": "1", "PYTHONUNBUFFERED": "1", **env}),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        _wait_until_up(server, process)
        yield server
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _wait_until_up(server, process, seconds=180):
    deadline = time.monotonic() + seconds
    with httpx.Client(trust_env=False) as client:
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if client.get(f"{server.url}/ok").is_success:
                    return
            time.sleep(0.25)
    raise RuntimeError(f"langgraph dev did not start:\n{server.log}")
