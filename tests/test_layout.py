"""Imports point one way, so that each part can be read without those above it."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("vic_graph"):
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                file = ROOT / name.replace(".", "/")
                yield name if file.is_dir() or file.with_suffix(".py").exists() else node.module


@pytest.mark.parametrize("depth", [2, None], ids=["packages", "modules"])
def test_there_is_no_circle(depth):
    imports = {}
    for path in ROOT.glob("vic_graph/**/*.py"):
        own = tuple(
            part for part in path.relative_to(ROOT).with_suffix("").parts if part != "__init__"
        )
        others = {tuple(name.split("."))[:depth] for name in imported_by(path)}
        imports.setdefault(own[:depth], set()).update(others - {own[:depth]})
    order = list(TopologicalSorter(imports).static_order())  # It raises on a circle.
    layers = [("vic_graph", name) for name in ("graph", "evaluation", "cli")]
    assert sorted(layers, key=order.index) == layers
