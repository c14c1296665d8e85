import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.pictures import picture
from tests.support.provider import Provider

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_real_accounts(monkeypatch):
    """A developer's own keys must never pay for a test."""
    for name in list(os.environ):
        prefixes = ("OPENAI_", "GOOGLE_", "GEMINI_", "ANTHROPIC_", "LANGSMITH_", "LANGCHAIN_")
        if name.startswith(prefixes) or name in (
            "VIC_MODEL",
            "VIC_MODELS",
            "VIC_PLANNER",
            "VIC_TIMEOUT",
        ):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def vic_data():
    if not os.environ.get("VIC_DATA"):
        pytest.skip("set VIC_DATA to the folder of benchmark data")
    return Path(os.environ["VIC_DATA"]).resolve()


@pytest.fixture
def provider(monkeypatch):
    """A loopback provider that the environment points every provider's SDK at."""
    with Provider() as server:
        for name, value in server.all_env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def image():
    return picture("red")


@pytest.fixture
def interruptible():
    """A shell's background job ignores Ctrl-C, and so would the processes that it starts."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
