"""A name for a user's function or graph that changes when its code, or what it holds, does."""

import hashlib
import sys
import sysconfig
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from langchain_core.language_models import BaseChatModel
from langgraph.graph.state import CompiledStateGraph
from pydantic import SecretStr

from vic_graph.evaluation.runs.models import sampling
from vic_graph.models import ModelHandle, handle_for

_MAX_DEPTH = 60
_LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def fingerprint(code: object) -> str:
    """Such as "by_length:3f0a9c51d2e7". It is the same in every process."""
    named = getattr(code, "func", None) or code
    name = getattr(named, "__name__", None) or type(named).__name__
    return f"{name}:{_digest(code, {}, 0).hex()[:12]}"


def _digest(value: object, seen: dict[int, tuple[object, bytes]], depth: int) -> bytes:
    if value is None or isinstance(value, str | int | float | complex):
        return hashlib.sha256(ascii(value).encode()).digest()
    if isinstance(value, bytes | bytearray):
        return hashlib.sha256(value).digest()
    if id(value) not in seen and depth < _MAX_DEPTH:
        seen[id(value)] = value, b"cycle"  # Holding the value keeps its id from being used again.
        parts = [_digest(part, seen, depth + 1) for part in _parts(value)]
        parts = sorted(parts) if isinstance(value, set | frozenset) else parts
        whole = b"".join([type(value).__name__.encode(), *parts])
        seen[id(value)] = value, hashlib.sha256(whole).digest()
    return seen.get(id(value), (None, b"deep"))[1]


def _parts(value: Any) -> list[object]:
    """What a value is made of. A library's own code counts by its name alone."""
    if type(value) in (list, tuple, set, frozenset):
        return list(value)
    match value:
        case dict():
            return [*value.items(), getattr(value, "default_factory", None)]
        case FunctionType():
            return list(_function_parts(value))
        case CodeType():
            return [value.co_code, value.co_consts, value.co_names]
        case ModuleType():
            return [value.__name__]
        case type():
            own = (each for each in value.__mro__ if not _is_library(each.__module__))
            members = (member for each in own for member in vars(each).items())
            return [value.__qualname__, *(m for m in members if _is_behaviour(m[0]))]
        case staticmethod() | classmethod():
            return [value.__func__]
        case property():
            return [value.fget]
        case BaseChatModel():
            handle = handle_for(value)
            return [handle.name, sampling("model", handle)]
        case ModelHandle():
            return [value.runnable]
        case CompiledStateGraph(builder=builder):
            nodes = {name: node.runnable for name, node in builder.nodes.items()}
            return [nodes, builder.edges, builder.waiting_edges, builder.branches, value.config]
        case SecretStr():
            return []
    return _state(value)


def _function_parts(function: FunctionType) -> Iterator[object]:
    held = []
    for cell in function.__closure__ or ():
        try:
            held.append(cell.cell_contents)
        except ValueError:  # Not assigned yet.
            continue
    yield from (function.__name__, function.__defaults__, function.__kwdefaults__, held)
    if _is_library(function.__globals__.get("__name__", "")):
        return
    names = sorted(set(_names_in(function.__code__)))
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    yield from (function.__code__, used, vars(function))
    for module in (*held, *used.values()):
        if isinstance(module, ModuleType) and not _is_library(module.__name__):
            yield {name: vars(module)[name] for name in names if name in vars(module)}


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


def _state(value: Any) -> list[object]:
    """What pickle would save of an object. A lock or a connection has nothing to save."""
    if type(value).__module__.startswith("torch") and hasattr(value, "shape"):
        return [repr(value)]  # Its corners: pickle would copy gigabytes, and their addresses.
    try:
        saved = value.__reduce_ex__(4)
    except Exception:
        return [getattr(value, "__dict__", None)]
    if isinstance(saved, str):
        return [saved, getattr(value, "__wrapped__", None)]
    return [*saved[:3], *(list(items or ()) for items in saved[3:5])]


def _is_behaviour(member: str) -> bool:
    return member == "__call__" or not member.startswith(("__", "_abc"))


def _is_library(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    package = module.partition(".")[0]
    return package in (*sys.stdlib_module_names, "vic_graph") or file.startswith(_LIBRARY_FOLDERS)
