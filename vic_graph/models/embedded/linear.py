"""Linear layers whose weights are laid out for the CPU once, and not on every call."""

import torch
from torch import Tensor, nn

# The operators that torch.compile uses for frozen weights. They have no public name, so a torch
# without them keeps its plain layers.
_ONEDNN = torch.ops.mkldnn
_TYPICAL_ROWS = 64


class _PrepackedLinear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._weight = _ONEDNN._reorder_linear_weight(layer.weight.detach(), _TYPICAL_ROWS)
        self._bias = layer.bias

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = _ONEDNN._linear_pointwise(
            inputs, self._weight, self._bias, "none", [], ""
        )
        return outputs


def prepack_linear_layers(model: nn.Module) -> None:
    on_cpu = next(model.parameters()).device.type == "cpu"
    has_operators = all(
        hasattr(_ONEDNN, op) for op in ("_reorder_linear_weight", "_linear_pointwise")
    )
    if not (on_cpu and has_operators and torch.backends.cpu.get_cpu_capability().startswith("AVX")):
        return
    for name in [name for name, layer in model.named_modules() if isinstance(layer, nn.Linear)]:
        model.set_submodule(name, _PrepackedLinear(model.get_submodule(name)))  # type: ignore[arg-type]
