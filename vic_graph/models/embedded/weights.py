"""Loading a model onto the best device, and turning messages into its prompt."""

import io
import logging
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pybase64
import torch
import transformers
from huggingface_hub import try_to_load_from_cache
from langchain_core.messages import BaseMessage
from PIL import Image

from vic_graph.errors import MissingExtraError, VicInputError
from vic_graph.images import is_image_block, prepare_images

_log = logging.getLogger("vic_graph")
_ROLES = {"system": "system", "ai": "assistant"}
_MAX_IMAGE_SIDE = 4096
_DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}
_OPTIONAL_PACKAGES = ("torchvision", "num2words", "timm")


class PromptImage(NamedTuple):
    base64: str
    grid: dict[tuple[int, int], str]
    """Closer views of it, by row and column."""


@dataclass(frozen=True)
class Weights:
    model: Any
    processor: Any

    @cached_property
    def end_tokens(self) -> set[int]:
        ends = self.model.generation_config.eos_token_id
        return set(ends) if isinstance(ends, list) else {ends}

    def decode(self, tokens: list[int]) -> str:
        text: str = self.processor.tokenizer.decode(tokens, skip_special_tokens=True)
        return text

    def prompt(
        self, messages: list[BaseMessage], *, grids: bool = False
    ) -> tuple[str, list[PromptImage]]:
        """The text in the model's chat template, and its images.

        With `grids`, a closer view that is marked as a tile of an earlier image joins that image.
        """
        chat = []
        images: list[PromptImage] = []
        for message in messages:
            parts = []
            for block in [message.content] if isinstance(message.content, str) else message.content:
                if not is_image_block(block):
                    if text := block if isinstance(block, str) else block.get("text"):
                        parts.append({"type": "text", "text": self._escaped(text)})
                elif grids and (tile := _tile_mark(block)):
                    whole, row, column = tile
                    images[whole].grid[row, column] = _base64(block)
                else:
                    images.append(PromptImage(_base64(block), {}))
                    parts.append({"type": "image"})
            content = parts or [{"type": "text", "text": ""}]
            chat.append({"role": _ROLES.get(message.type, "user"), "content": content})
        return self.processor.apply_chat_template(chat, add_generation_prompt=True), images

    def check_fits(self, tokens: int) -> None:
        limit = getattr(self.model.config.get_text_config(), "max_position_embeddings", tokens)
        if tokens > limit:
            raise VicInputError(
                f"The prompt and its reply need {tokens:,} tokens, and this model reads {limit:,}. "
                "Shorten the question, or use fewer images or tiles."
            )

    def _escaped(self, text: str) -> str:
        """Keep "<image>" in a user's text from being read as the model's own marker."""
        return self._markers.sub(lambda marker: f"{marker[0][0]} {marker[0][1:]}", text)

    @cached_property
    def _markers(self) -> re.Pattern[str]:
        added = self.processor.tokenizer.added_tokens_decoder.values()
        return re.compile("|".join(re.escape(t.content) for t in added if t.special) or "(?!)")


def _tile_mark(block: Any) -> list[int]:
    return list((block.get("extras") or {}).get("vic_tile", ()))


def _base64(block: object) -> str:
    return prepare_images([block], max_side=_MAX_IMAGE_SIDE, trust_inputs=False)[0]["base64"]


def open_image(encoded: str) -> Image.Image:
    return Image.open(io.BytesIO(pybase64.b64decode(encoded))).convert("RGB")


def load_weights(model_id: str) -> Weights:
    folder = Path(model_id).expanduser()
    source = str(folder) if folder.is_dir() else model_id
    device, dtype = _fastest_setup()
    dtype = _chosen_dtype() or dtype
    bars = transformers.utils.logging
    showed_bars = bars.is_progress_bar_enabled()
    try:
        if folder.is_dir() or _downloaded(model_id):
            bars.disable_progress_bar()  # type: ignore[no-untyped-call]
        else:
            _log.warning("Downloading %s from Hugging Face. This happens once.", model_id)
        processor = transformers.AutoProcessor.from_pretrained(source)  # type: ignore[no-untyped-call]
        model = transformers.AutoModelForImageTextToText.from_pretrained(source, dtype=dtype)
    except (ImportError, OSError, ValueError) as error:
        if missing := [name for name in _OPTIONAL_PACKAGES if name in str(error).lower()]:
            feature = f"local:{model_id} cannot load without {missing[0]}, and"
            raise MissingExtraError(feature, "local-all") from error
        reason = str(error).strip().partition("\n")[0]
        raise VicInputError(
            f"Cannot load local:{model_id}. Check the Hugging Face id or folder. ({reason})"
        ) from error
    finally:
        if showed_bars:
            bars.enable_progress_bar()  # type: ignore[no-untyped-call]
    return Weights(model.to(device).eval(), processor)


def _downloaded(model_id: str) -> bool:
    names = ("model.safetensors", "model.safetensors.index.json")
    return any(isinstance(try_to_load_from_cache(model_id, name), str) for name in names)


def _chosen_dtype() -> torch.dtype | None:
    name = os.environ.get("VIC_DTYPE", "").strip().lower()
    if name and name not in _DTYPES:
        raise VicInputError(f"VIC_DTYPE is {name!r}. Choose from {', '.join(_DTYPES)}.")
    return _DTYPES.get(name)


def _fastest_setup() -> tuple[Any, torch.dtype]:
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return "cuda", torch.bfloat16 if native else torch.float16
    if torch.backends.mps.is_available():
        return "mps", torch.float16
    # A CPU without these instructions emulates bfloat16, far more slowly than it runs float32.
    able = torch.cpu.get_capabilities()
    native = any(able.get(name) for name in ("avx512_bf16", "amx_bf16"))
    return "cpu", torch.bfloat16 if native else torch.float32
