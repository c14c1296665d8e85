"""The notebooks run as they are, in a real kernel and on the embedded model."""

import os
import re
import sys
from pathlib import Path

import pytest

nbformat = pytest.importorskip("nbformat")
nbclient = pytest.importorskip("nbclient")

FOLDER = Path(__file__).parents[2] / "notebooks"
pytestmark = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda p: p.stem)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def drawn(notebook):
    return sum("text/html" in output.get("data", {}) for output in outputs(notebook))


@pytest.mark.slow
@pytest.mark.embedded
def test_it_runs_and_draws_what_was_saved(path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    notebook = nbformat.read(path, 4)
    saved = drawn(notebook)
    nbclient.execute(notebook, cwd=FOLDER, timeout=600)
    assert drawn(notebook) == saved > 0


def test_saved_outputs_name_no_folder_of_their_machine(path):
    shown = str(outputs(nbformat.read(path, 4)))
    assert re.findall(r"(?<![\w+/<])/(?:\w+/)+[\w.-]*\.\w+|site-packages", shown) == []
