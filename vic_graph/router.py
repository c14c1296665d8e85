"""Router files: what `vic calibrate` learned, as a function from a question to a strategy."""

import codecs
import hashlib
import os
import re
import unicodedata
from itertools import pairwise
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError, model_validator

from vic_graph.display.terminal import printable
from vic_graph.errors import VicInputError
from vic_graph.settings import Strategy
from vic_graph.strategies import ROUTABLE

VERSION = 1
# Only a question's opening is read, so that a very long one is routed as quickly as any.
_MAX_CHARACTERS = 800
# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|[\u3040-\u9fff]")


def features(question: str) -> list[str]:
    """The distinct words and pairs of neighbouring words. Changing this needs a new VERSION."""
    opening = unicodedata.normalize("NFKC", question[:_MAX_CHARACTERS]).casefold()
    words = _WORD.findall(opening[:_MAX_CHARACTERS])
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(words))]))


class _Versioned(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True)

    version: int = Field(ge=1)


class LearnedRouter(_Versioned):
    """Picks the strategy with the highest score: its bias plus its weight for each feature."""

    model_config = ConfigDict(extra="forbid")

    model: str
    """The model that the router was learned on."""
    strategies: list[Strategy] = Field(min_length=1)
    """Cheapest first, which is how ties are broken."""
    bias: list[FiniteFloat] = []
    weights: dict[str, list[FiniteFloat]] = Field(default={}, repr=False)

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if not set(self.strategies) <= set(ROUTABLE):
            raise ValueError(f"'strategies' may hold only {', '.join(ROUTABLE)}")
        if len(self.strategies) == 1 and not self.bias and not self.weights:
            return self
        if any(len(row) != len(self.strategies) for row in (self.bias, *self.weights.values())):
            raise ValueError("'bias' and each of 'weights' need one number for each strategy")
        return self

    def __call__(self, question: str) -> Strategy:
        if len(self.strategies) == 1:
            return self.strategies[0]
        rows = filter(None, map(self.weights.get, features(question)))
        scores = [sum(column) for column in zip(self.bias, *rows, strict=True)]
        return self.strategies[scores.index(max(scores))]

    @property
    def fingerprint(self) -> str:
        """Changes when the router's content does, however its file is laid out."""
        content = (self.model, self.strategies, self.bias, sorted(self.weights.items()))
        return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]


def load_router(path: str | os.PathLike[str]) -> LearnedRouter:
    """Read the file that `vic calibrate` wrote, for `create_vic_graph(router=...)`."""
    name = printable(os.fspath(path))
    try:
        text = Path(path).expanduser().read_bytes().removeprefix(codecs.BOM_UTF8)
        if (version := _Versioned.model_validate_json(text).version) > VERSION:
            raise VicInputError(
                f"{name} is a version {version} router file, and this vic-graph reads version "
                f"{VERSION}. Upgrade vic-graph, or run `vic calibrate` again."
            )
        return LearnedRouter.model_validate_json(text)
    except OSError as error:
        raise VicInputError(f"Cannot read the router file {name}: {error.strerror}.") from error
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"{part!r}: " for part in fault["loc"][:2])
        raise VicInputError(
            f"{name} is not a router file ({printable(where + fault['msg'])}). "
            "Write one with `vic calibrate DIR --out FILE`."
        ) from error
