"""Attention over sequences that are packed end to end, each with a state of its own.

Prompts of any length and the running replies' next tokens then share one pass over the weights,
with no padding, and a reply does not depend on what it was batched with.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

PACKED_ATTENTION = "vic_packed"


@dataclass(eq=False)
class Context:
    """One sequence: the tokens that the model has read, and those that it reads next."""

    state: Tensor
    """Of (layer, key or value, head, token, feature), allocated for the whole reply."""
    length: int
    unread: Tensor
    """Embeddings, of (token, feature)."""


def empty_state(text_model: Any, tokens: int) -> Tensor:
    config = text_model.config
    shape = (config.num_hidden_layers, 2, config.num_key_value_heads, tokens, config.head_dim)
    return torch.empty(shape, dtype=text_model.dtype, device=text_model.device)


def read_together(text_model: Any, contexts: Sequence[Context]) -> Tensor:
    """Read each context's unread tokens. Returns the hidden state of the last of each."""
    device = text_model.device
    positions = [at for c in contexts for at in range(c.length, c.length + len(c.unread))]
    output = text_model(
        inputs_embeds=torch.cat([context.unread for context in contexts])[None],
        position_ids=torch.tensor([positions], device=device),
        use_cache=False,
        contexts=contexts,
    )
    for context in contexts:
        context.length += len(context.unread)
    ends = torch.tensor([len(context.unread) for context in contexts], device=device).cumsum(0)
    hidden: Tensor = output.last_hidden_state[0, ends - 1]
    return hidden


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    contexts: Sequence[Context],
    scaling: float,
    **_: Any,
) -> tuple[Tensor, None]:
    counts = [len(context.unread) for context in contexts]
    pairs = torch.cat([key, value])
    parts = zip(contexts, torch.split(query, counts, 2), torch.split(pairs, counts, 2), strict=True)
    outputs = []
    for context, queries, written in parts:
        start, end = context.length, context.length + queries.shape[2]
        state = context.state[module.layer_idx, :, :, :end]
        state[:, :, start:] = written
        outputs.append(_attended(queries, state[:1], state[1:], scaling))
    return torch.cat(outputs, 2).transpose(1, 2).contiguous(), None


def _attended(queries: Tensor, keys: Tensor, values: Tensor, scale: float) -> Tensor:
    count, length = queries.shape[2], keys.shape[2]
    if count == 1:
        # The heads that share a key head go in as its queries, so that the keys are read once.
        grouped = queries.reshape(1, keys.shape[1], -1, keys.shape[3])
        return scaled_dot_product_attention(grouped, keys, values, scale=scale).reshape_as(queries)
    mask = None
    if count < length:
        mask = torch.ones(count, length, dtype=torch.bool, device=keys.device).tril(length - count)
    return scaled_dot_product_attention(
        queries, keys, values, mask, is_causal=mask is None, scale=scale, enable_gqa=True
    )


AttentionInterface.register(PACKED_ATTENTION, _attend)
