"""The SmolVLM family's fast path: images encoded once, and all callers decoded as one batch."""

import hashlib
import math
from typing import Any, NamedTuple

import torch
from cachetools import LRUCache
from torch import Tensor
from transformers import DynamicCache

from vic_graph.models.embedded.job import Job
from vic_graph.models.embedded.slots import Slots
from vic_graph.models.embedded.weights import Weights, open_image

MAX_BATCH = 32
_BATCH_TOKENS = 24_000
_FEATURE_BYTES = 128 << 20
_OPENING_BYTES = 768 << 20


class _Encoded(NamedTuple):
    key: str
    placeholder: str
    """What stands for the image in the prompt: a marker for each row of `features`."""
    features: Tensor


class BatchedEngine:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._model = weights.model
        self._slots = Slots()
        self._jobs: list[Job] = []
        self._images = LRUCache[str, _Encoded](_FEATURE_BYTES, lambda image: image.features.nbytes)
        self._openings = LRUCache[Any, Tensor](_OPENING_BYTES, lambda state: state.nbytes)

    @staticmethod
    def suits(weights: Weights) -> bool:
        config = weights.model.config
        family = (config.model_type, config.get_text_config().model_type)
        return family in (("idefics3", "llama"), ("smolvlm", "llama"))

    @property
    def running(self) -> list[Job]:
        return self._jobs

    def has_room(self) -> bool:
        rows = len(self._jobs)
        return rows < MAX_BATCH and rows * max(self._slots.lengths, default=0) < _BATCH_TOKENS

    @torch.inference_mode()
    def start(self, job: Job) -> None:
        """Read one prompt, alone, so that a bad one fails no other."""
        text, sources = self._weights.prompt(job.messages)
        images = [self._encoded(source, job.tiles) for source in sources]
        first, *rest = text.split(self._weights.processor.image_token)
        text = first + "".join(i.placeholder + after for i, after in zip(images, rest, strict=True))
        tokens: list[int] = self._weights.processor.tokenizer(text, verbose=False)["input_ids"]
        job.input_tokens = len(tokens)
        self._weights.check_fits(len(tokens) + job.max_tokens)

        # A question's calls open with the same images, and plans with the same instructions.
        split = self._opening_length(tokens)
        key = (tuple(tokens[:split]), *(image.key for image in images))
        opening = self._openings.get(key)
        if opening is None:
            hidden, state = self._read(tokens, None, [image.features for image in images])
            opening = state[..., :split, :]
            if 0 < opening.nbytes <= _OPENING_BYTES:
                self._openings[key] = opening.clone()
        else:
            job.cached_tokens = split
            hidden, state = self._read(tokens[split:], opening, [])
        self._choose([job], hidden)
        if not job.abandoned:
            self._slots.add(state)
            self._jobs.append(job)

    @torch.inference_mode()
    def step(self) -> None:
        self._release()
        if not self._jobs:
            return
        positions, mask = self._slots.advance()
        latest = torch.tensor([job.tokens[-1:] for job in self._jobs], device=self._model.device)
        output = self._model.model.text_model(
            input_ids=latest, position_ids=positions, attention_mask=mask, cache=self._slots
        )
        self._choose(self._jobs, output.last_hidden_state)
        self._release()

    def _release(self) -> None:
        for row in reversed(range(len(self._jobs))):
            if self._jobs[row].abandoned:
                self._slots.remove(row)
                self._jobs[row] = self._jobs[-1]
                self._jobs.pop()

    def _choose(self, jobs: list[Job], hidden: Tensor) -> None:
        tokens = self._model.lm_head(hidden[:, -1]).argmax(-1).tolist()
        for job, token in zip(jobs, tokens, strict=True):
            job.add(token, self._weights.decode, ends=token in self._weights.end_tokens)

    def _opening_length(self, tokens: list[int]) -> int:
        """Up to the last image, or the start of the last message if that comes later."""
        ends = [at + 1 for at, token in enumerate(tokens) if token in self._weights.end_tokens]
        images = [at + 1 for at, token in enumerate(tokens) if token == self._model.image_token_id]
        return max([*ends[:-1], *images], default=0)

    def _read(
        self, tokens: list[int], before: Tensor | None, features: list[Tensor]
    ) -> tuple[Tensor, Tensor]:
        """Run tokens after an earlier state. Returns their hidden states and the new state."""
        ids = torch.tensor([tokens], device=self._model.device)
        embedded = self._model.get_input_embeddings()(ids)
        if features:
            embedded[ids == self._model.image_token_id] = torch.cat(features)
        cache: Any = DynamicCache()
        for layer, (keys, values) in enumerate([] if before is None else before):
            cache.update(keys[None], values[None], layer)
        output = self._model.model.text_model(inputs_embeds=embedded, cache=cache, use_cache=True)
        halves = [half for layer in cache.layers for half in (layer.keys, layer.values)]
        return output.last_hidden_state, torch.unflatten(torch.cat(halves), 0, (-1, 2))

    def _encoded(self, source: str, tiles: int) -> _Encoded:
        key = f"{tiles}:{hashlib.sha256(source.encode()).hexdigest()}"
        if key not in self._images:
            processor = self._weights.processor
            side = processor.image_processor.max_image_size["longest_edge"] * math.isqrt(tiles)
            inputs = processor(
                text=processor.image_token,
                images=[open_image(source)],
                do_image_splitting=tiles > 1,
                size={"longest_edge": side},
                add_special_tokens=False,
                return_tensors="pt",
            ).to(self._model.device)
            output = self._model.get_image_features(
                inputs["pixel_values"], inputs["pixel_attention_mask"], return_dict=True
            )
            placeholder = processor.tokenizer.decode(inputs["input_ids"][0])
            self._images[key] = _Encoded(key, placeholder, torch.cat(list(output.pooler_output)))
        return self._images[key]
