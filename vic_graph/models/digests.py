"""A digest of a value, a function's code and what that holds. It is equal in every process."""

import hashlib
import sys
import sysconfig
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from pydantic import SecretStr

_MAX_DEPTH = 60
_LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def digest_of(whole: object, parts_of: Callable[[object], list[object]] | None = None) -> str:
    """Run folders store it, so a plain function's digest must never change."""
    seen: dict[int, tuple[object, bytes]] = {}

    def digest(value: object, depth: int) -> bytes:
        if value is None or isinstance(value, str | int | float | complex):
            return hashlib.sha256(ascii(value).encode()).digest()
        if isinstance(value, bytes | bytearray):
            return hashlib.sha256(value).digest()
        if id(value) not in seen and depth < _MAX_DEPTH:
            seen[id(value)] = value, b"cycle"  # Held, so that its id is not used again.
            parts = [digest(part, depth + 1) for part in (parts_of or parts_of_value)(value)]
            parts = sorted(parts) if isinstance(value, set | frozenset) else parts
            joined = b"".join([type(value).__name__.encode(), *parts])
            seen[id(value)] = value, hashlib.sha256(joined).digest()
        return seen.get(id(value), (None, b"deep"))[1]

    return digest(whole, 0).hex()


def parts_of_value(value: Any) -> list[object]:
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
