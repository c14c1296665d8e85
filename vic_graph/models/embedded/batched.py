"""The SmolVLM family's fast path: tiles encoded once, and all callers' tokens read in one pass."""

import time
from dataclasses import dataclass
from typing import Any

import torch
from cachetools import LRUCache
from torch import Tensor

from vic_graph.models.embedded.attention import (
    PACKED_ATTENTION,
    Context,
    empty_state,
    read_together,
)
from vic_graph.models.embedded.cpu import tune_for_cpu
from vic_graph.models.embedded.job import Job
from vic_graph.models.embedded.tiles import Source, TileEncoder, sources_of
from vic_graph.models.embedded.weights import PromptImage, Weights

MAX_BATCH = 32
_BATCH_TOKENS = 24_000
_PROMPT_TOKENS_A_PASS = 256
_PREFIX_CACHE_BYTES = 768 << 20


@dataclass(eq=False)
class _Waiting:
    job: Job
    text: str
    images: list[tuple[PromptImage, list[Source]]]

    @property
    def sources(self) -> list[Source]:
        return [source for _, sources in self.images for source in sources]


class BatchedEngine:
    """Each step gives every running job a token, and may read some new prompts with them."""

    def __init__(self, weights: Weights) -> None:
        self._weights, self._model = weights, weights.model
        self._text_model = weights.model.model.text_model
        self._text_model.set_attn_implementation(PACKED_ATTENTION)
        tune_for_cpu(self._model)
        self._encoder = TileEncoder(weights)
        self._waiting: list[_Waiting] = []
        self._running: dict[Job, Context] = {}
        self._prefixes = LRUCache[Any, Tensor](_PREFIX_CACHE_BYTES, lambda state: state.nbytes)
        self._new_prefixes: dict[Any, tuple[Context, int]] = {}
        self._steps_before_encoding = 0

    @staticmethod
    def suits(weights: Weights) -> bool:
        config = weights.model.config
        family = (config.model_type, config.get_text_config().model_type)
        return family in (("idefics3", "llama"), ("smolvlm", "llama"))

    @property
    def jobs(self) -> list[Job]:
        return [*self._running, *(waiting.job for waiting in self._waiting)]

    def add(self, job: Job) -> None:
        text, images = self._weights.prompt(job.messages, grids=True)
        self._waiting.append(_Waiting(job, text, [(i, sources_of(i, job.tiles)) for i in images]))

    @torch.inference_mode()
    def step(self) -> None:
        self._admit()
        try:
            if self._running:
                self._next_tokens()
        except Exception as error:
            for job in self._running:
                job.end(error)
        self._new_prefixes.clear()
        self._running = {job: each for job, each in self._running.items() if not job.abandoned}

    def _admit(self) -> None:
        """Start the first waiting job, and any later ones whose images are already encoded.

        Encoding stalls the running replies, so they get a step for each tile before the next one.
        """
        may_encode = not (self._running and self._steps_before_encoding)
        self._steps_before_encoding = max(0, self._steps_before_encoding - 1)
        for waiting in list(self._waiting):
            if not self._has_capacity():
                break
            is_first = waiting is self._waiting[0]
            encodes = not all(map(self._encoder.has, waiting.sources))
            if encodes and not (may_encode and is_first) and not waiting.job.abandoned:
                continue
            may_encode = may_encode and not encodes
            started, tiles = time.perf_counter(), self._encoder.tiles_encoded
            try:
                if waiting.job.abandoned or self._start(waiting):
                    self._waiting.remove(waiting)
            except Exception as error:  # A bad prompt or image fails no other job.
                waiting.job.end(error)
                self._waiting.remove(waiting)
            waiting.job.seconds += time.perf_counter() - started
            if encodes:
                self._steps_before_encoding = self._encoder.tiles_encoded - tiles

    def _has_capacity(self) -> bool:
        contexts = self._running.values()
        return (
            len(contexts) < MAX_BATCH
            and sum(context.length for context in contexts) < _BATCH_TOKENS
            and sum(len(context.unread) for context in contexts) < _PROMPT_TOKENS_A_PASS
        )

    def _start(self, waiting: _Waiting) -> bool:
        """False if the job should wait a step, to reuse a prefix that another job is computing."""
        job, processor = waiting.job, self._weights.processor
        images = [self._encoder.encode(image, sources) for image, sources in waiting.images]
        first, *rest = waiting.text.split(processor.image_token)
        text = first + "".join(i.placeholder + after for i, after in zip(images, rest, strict=True))
        tokens: list[int] = processor.tokenizer(text, verbose=False)["input_ids"]
        self._weights.check_fits(len(tokens) + job.max_tokens)

        # A question's calls start with the same images, and plans with the same instructions.
        split = self._prefix_length(tokens)
        key = (tuple(tokens[:split]), *(source.key for source in waiting.sources))
        if key in self._new_prefixes:
            return False
        ids = torch.tensor(tokens, device=self._model.device)
        embedded = self._text_model.embed_tokens(ids)
        context = Context(empty_state(self._text_model, len(tokens) + job.max_tokens), 0, embedded)
        if (prefix := self._prefixes.get(key)) is not None:
            context.state[..., :split, :] = prefix
            context.length, context.unread = split, embedded[split:]
        elif split:
            self._new_prefixes[key] = context, split
            if images:
                embedded[ids == self._model.image_token_id] = torch.cat(
                    [i.features for i in images]
                )
        job.input_tokens, job.cached_tokens = len(tokens), context.length
        self._running[job] = context
        return True

    def _prefix_length(self, tokens: list[int]) -> int:
        """Up to the last image, or the start of the last message if that comes later."""
        ends = [at + 1 for at, token in enumerate(tokens) if token in self._weights.end_tokens]
        images = [at + 1 for at, token in enumerate(tokens) if token == self._model.image_token_id]
        return max([*ends[:-1], *images], default=0)

    def _next_tokens(self) -> None:
        started, contexts = time.perf_counter(), list(self._running.values())
        logits = self._model.lm_head(read_together(self._text_model, contexts))
        logprobs, tokens = logits.float().log_softmax(-1).max(-1)
        for key, (context, length) in self._new_prefixes.items():
            if (prefix := context.state[..., :length, :]).nbytes <= _PREFIX_CACHE_BYTES:
                self._prefixes[key] = prefix.clone()

        seconds_a_token = (time.perf_counter() - started) / sum(len(c.unread) for c in contexts)
        chosen = zip(tokens.tolist(), logprobs.tolist(), strict=True)
        following = self._text_model.embed_tokens(tokens[:, None])
        for (job, context), (token, logprob), unread in zip(
            self._running.items(), chosen, following, strict=True
        ):
            job.seconds += seconds_a_token * len(context.unread)
            context.unread = unread
            job.add(token, logprob, self._weights.decode, ends=token in self._weights.end_tokens)
