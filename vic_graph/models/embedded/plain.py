"""Any model family, one call at a time, through transformers' own `generate`."""

import torch

from vic_graph.models.embedded.job import Job
from vic_graph.models.embedded.weights import Weights, open_image


class PlainEngine:
    """Runs a job to its end as it starts, so none is ever left running."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self.running: list[Job] = []

    def has_room(self) -> bool:
        return True

    def start(self, job: Job) -> None:
        weights, model = self._weights, self._weights.model
        text, images = weights.prompt(job.messages)
        opening = weights.processor.tokenizer.bos_token
        inputs = weights.processor(
            text=text,
            images=[*map(open_image, images)] or None,
            add_special_tokens=not (opening and text.startswith(opening)),
            return_tensors="pt",
        )
        job.input_tokens = inputs["input_ids"].shape[1]
        weights.check_fits(job.input_tokens + job.max_tokens)

        def take(tokens: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
            token = int(tokens[0, -1])
            job.add(token, weights.decode, ends=token in weights.end_tokens)
            return torch.tensor([job.abandoned], device=tokens.device)

        model.generate(
            **inputs.to(model.device, model.dtype),
            do_sample=False,
            max_new_tokens=job.max_tokens,
            stopping_criteria=[take],
        )

    def step(self) -> None:
        """There is nothing to advance."""
