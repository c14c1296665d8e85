import asyncio
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.agents import THREAD
from tests.support.dev_server import free_port


def postgres_programs():
    on_path = [Path(found).resolve().parent for found in [shutil.which("initdb")] if found]
    debian = [initdb.parent for initdb in Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    return next(iter(on_path + debian), None)


@pytest.fixture(scope="session")
def postgres():
    """The address of a new PostgreSQL server."""
    pytest.importorskip("langgraph.checkpoint.postgres")
    programs = postgres_programs()
    if programs is None:
        pytest.skip("PostgreSQL's initdb is neither on PATH nor in /usr/lib/postgresql")
    # PostgreSQL refuses to run as root, and another user cannot enter pytest's own folders.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def call(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True)

        port = free_port()
        call("initdb", "--username=vic", "--auth=trust", "--no-sync", "--no-locale", "-E", "UTF8")
        call("pg_ctl", "--log=log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F", "start")
        try:
            yield f"postgresql://vic@127.0.0.1:{port}/postgres"
        finally:
            call("pg_ctl", "--mode=immediate", "stop")


@pytest.fixture(params=["sync", "async"])
def stream(request):
    async def collect(agent, inputs, **options):
        return [item async for item in agent.astream(inputs, THREAD, **options)]

    if request.param == "sync":
        return lambda agent, inputs, **options: list(agent.stream(inputs, THREAD, **options))
    return lambda agent, inputs, **options: asyncio.run(collect(agent, inputs, **options))


@pytest.fixture
def run(stream):
    return lambda agent, inputs, **options: stream(agent, inputs, stream_mode="values", **options)[
        -1
    ]
