"""Faster kernels for the SmolVLM family on an x86 CPU."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

# The operators that torch.compile uses for frozen weights. They have no public name, so a torch
# without them keeps its plain layers.
_ONEDNN = torch.ops.mkldnn
_OPERATORS = ("_reorder_linear_weight", "_linear_pointwise")
_TYPICAL_ROWS = 64
_BY_HEAD = "vic_by_head"


def tune_for_cpu(model: Any) -> None:
    if model.device.type != "cpu" or not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return
    # Without AMX, torch's fused attention leaves the bfloat16 instructions unused.
    if model.dtype == torch.bfloat16 and not torch.cpu.get_capabilities().get("amx_bf16"):
        model.model.vision_model.set_attn_implementation(_BY_HEAD)
    if all(hasattr(_ONEDNN, operator) for operator in _OPERATORS):
        for name in [name for name, each in model.named_modules() if isinstance(each, nn.Linear)]:
            model.set_submodule(name, _PrepackedLinear(model.get_submodule(name)))


class _PrepackedLinear(nn.Module):
    """Its weights are laid out for the CPU once, and not on every call."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._weight = _ONEDNN._reorder_linear_weight(layer.weight.detach(), _TYPICAL_ROWS)
        self._bias = layer.bias

    def forward(self, rows: Tensor) -> Tensor:
        outputs: Tensor = _ONEDNN._linear_pointwise(rows, self._weight, self._bias, "none", [], "")
        return outputs


def _attend_by_head(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, *_: Any, scaling: float, **__: Any
) -> tuple[Tensor, None]:
    """A head at a time, so that its scores stay in the cache. Tiles need no padding mask."""
    queries, keys, values = (x.flatten(0, 1).contiguous() for x in (query * scaling, key, value))
    heads = [(q @ k.T).softmax(-1) @ v for q, k, v in zip(queries, keys, values, strict=True)]
    return torch.stack(heads).view(query.shape).transpose(1, 2), None


AttentionInterface.register(_BY_HEAD, _attend_by_head)
