"""Attention state for a batch whose rows come and go."""

from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache

_SPARE_TOKENS = 64


class Slots(DynamicCache):
    """One buffer, written in place: transformers' own cache copies itself for every token.

    A row's state is a tensor of (layer, key or value, head, token, feature).
    """

    def __init__(self) -> None:
        super().__init__()
        self.lengths: list[int] = []
        self._buffer: Tensor | None = None
        self._where: tuple[Tensor, Tensor]

    def add(self, state: Tensor) -> None:
        row, length = len(self.lengths), state.shape[3]
        self._reserve(row + 1, length, state)[row, ..., :length, :] = state
        self.lengths.append(length)

    def remove(self, row: int) -> None:
        """Free a row by moving the last one into it."""
        assert self._buffer is not None
        length = self.lengths.pop()
        if row < len(self.lengths):
            self._buffer[row, ..., :length, :] = self._buffer[len(self.lengths), ..., :length, :]
            self.lengths[row] = length
        elif not self.lengths:
            self._buffer = None

    def advance(self) -> tuple[Tensor, Tensor]:
        """Make room for one token in each row. Returns their positions and the attention mask."""
        assert self._buffer is not None
        rows, width, device = len(self.lengths), max(self.lengths) + 1, self._buffer.device
        self._reserve(rows, width, self._buffer[0])
        positions = torch.tensor(self.lengths, device=device)
        self._where = torch.arange(rows, device=device), positions
        self.lengths = [length + 1 for length in self.lengths]
        mask = torch.arange(width, device=device) <= positions[:, None]
        return positions[:, None], mask[:, None, None, :]

    def update(
        self, key_states: Tensor, value_states: Tensor, layer_idx: int, *_: Any, **__: Any
    ) -> tuple[Tensor, Tensor]:
        assert self._buffer is not None
        rows, positions = self._where
        keys, values = self._buffer[: len(rows), layer_idx, ..., : max(self.lengths), :].unbind(1)
        keys[rows, :, positions] = key_states[:, :, 0]
        values[rows, :, positions] = value_states[:, :, 0]
        return keys, values

    def _reserve(self, rows: int, width: int, like: Tensor) -> Tensor:
        old = self._buffer
        if old is not None and rows <= old.shape[0] and width <= old.shape[4]:
            return old
        used, longest = len(self.lengths), max(self.lengths, default=0)
        shape = (*like.shape[:3], max(width, longest) + _SPARE_TOKENS, like.shape[4])
        self._buffer = like.new_zeros(1 << (rows - 1).bit_length(), *shape)
        if old is not None:
            self._buffer[:used, ..., :longest, :] = old[:used, ..., :longest, :]
        return self._buffer
