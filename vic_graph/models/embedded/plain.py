"""Any model family, one call at a time, through transformers' own `generate`."""

import time

import torch
from torch import Tensor

from vic_graph.models.embedded.job import Job
from vic_graph.models.embedded.weights import Weights, open_image


class PlainEngine:
    """Each step runs one job to its end."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self.jobs: list[Job] = []

    def add(self, job: Job) -> None:
        self.jobs.append(job)

    def step(self) -> None:
        job = self.jobs[0]
        try:
            if not job.abandoned:
                self._generate(job)
        except Exception as error:
            job.end(error)
        self.jobs.pop(0)

    def _generate(self, job: Job) -> None:
        started = time.perf_counter()
        weights, model = self._weights, self._weights.model
        text, images = weights.prompt(job.messages)
        bos_token = weights.processor.tokenizer.bos_token
        inputs = weights.processor(
            text=text,
            images=[open_image(image.base64) for image in images] or None,
            add_special_tokens=not (bos_token and text.startswith(bos_token)),
            return_tensors="pt",
        )
        job.input_tokens = inputs["input_ids"].shape[1]
        weights.check_fits(job.input_tokens + job.max_tokens)

        def take(_: Tensor, scores: Tensor) -> Tensor:
            logprob, best = scores[0].float().log_softmax(-1).max(-1)
            job.seconds, token = time.perf_counter() - started, int(best)
            job.add(token, float(logprob), weights.decode, ends=token in weights.end_tokens)
            return scores

        def is_over(tokens: Tensor, *_: object, **__: object) -> Tensor:
            return torch.tensor([job.abandoned], device=tokens.device)

        model.generate(
            **inputs.to(model.device, model.dtype),
            do_sample=False,
            max_new_tokens=job.max_tokens,
            logits_processor=[take],
            stopping_criteria=[is_over],
        )
