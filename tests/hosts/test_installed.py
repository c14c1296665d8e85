"""The core install in a new environment, used from outside the checkout. Needs a package index."""

import re
import shutil
import subprocess
import sys
import venv

import pytest

from tests.images.pictures import flag
from tests.support.dev_server import ROOT, environment

pytestmark = pytest.mark.slow


def call(*command, cwd=None, env=None):
    env = environment({"PYTHONPATH": "", **(env or {})})
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(programs, *arguments):
    return call(sys.executable, "-m", "pip", "--python", programs / "python", *arguments)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The package as it is now, committed or not, in a repository of its own."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "vic_graph", folder / "vic_graph")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Copy"]):
        call("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def core_environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, symlinks=True)
    # uv fetches the dependencies in seconds. pip then installs the package, as a user would.
    install = [sys.executable, "-m", "uv", "pip", "install", "--python", folder]
    call(*install, "--requirements", ROOT / "pyproject.toml")
    return folder / "bin"


@pytest.fixture(scope="module", params=["wheel", "git URL"])
def programs(request, repository, core_environment):
    """One environment serves both installs, so that the dependencies are fetched once."""
    source = f"git+{repository.as_uri()}"
    if request.param == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", "dist", ".", cwd=repository)
        (source,) = repository.glob("dist/*.whl")
    pip(core_environment, "install", "--no-compile", source)
    yield core_environment
    pip(core_environment, "uninstall", "--yes", "vic-graph")


@pytest.fixture
def folder(tmp_path):
    flag().save(tmp_path / "chart.png")
    flag().save(tmp_path / "receipt.jpg")
    return tmp_path


def readme_example(holding):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    return next(example for example in examples if holding in example)


def test_the_readmes_graph(programs, provider, folder):
    example = readme_example("create_vic_graph")
    assert "Yes." in call(programs / "python", "-c", example, cwd=folder, env=provider.env)
    assert provider.requests[-1].images


def test_evidence_asks_for_ocr_before_any_call(programs, provider, folder):
    script = "from vic_graph import ask; ask('What is the total?', 'receipt.jpg', evidence=True)"
    command = [programs / "python", "-c", script]
    env = environment({"PYTHONPATH": "", **provider.env})
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert 'pip install "' in done.stderr
    assert "rapidocr" in done.stderr
    assert not provider.requests


def test_vic_ask(programs, provider, folder):
    shown = call(programs / "vic", "ask", "chart.png", "Is it red?", cwd=folder, env=provider.env)
    assert "Yes." in shown
    assert [len(request.images) for request in provider.requests] == [0, 1, 1]


def test_the_core_install_is_light_and_typed(programs):
    (packages,) = programs.parent.glob("lib/*/site-packages")
    assert (packages / "vic_graph" / "py.typed").exists()
    heavy = ("torch", "transformers", "pyarrow", "sklearn", "langgraph_api", "pillow_heif")
    assert not [name for name in heavy if (packages / name).exists()]


def test_a_missing_extra_is_named_by_its_packages(programs, provider, folder):
    flag().convert("RGB").save(folder / "form.pdf")
    command = [programs / "vic", "ask", "form.pdf", "Is it red?"]
    env = environment({"PYTHONPATH": "", **provider.env})
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert 'pip install "pypdfium2>=' in done.stderr
