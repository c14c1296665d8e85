"""A conversation as an agent's own model should get it: in images that any provider takes."""

import hashlib
from collections.abc import Collection, Sequence
from typing import Any

from langchain_core.messages import AnyMessage

from vic_graph.conversation.numbering import attachments_in, count_images
from vic_graph.errors import BadImageError, MissingExtraError
from vic_graph.images import pdf
from vic_graph.images.attachments import Attachment
from vic_graph.images.blocks import is_file_id
from vic_graph.images.formats import PDF
from vic_graph.images.limits import MAX_IMAGES, UnusableImage
from vic_graph.images.pages import Page
from vic_graph.images.pictures import make_pictures
from vic_graph.recent import Recent

Blocks = list[dict[str, Any]]

_CACHE_CHARACTERS, _CHARACTERS_AN_ENTRY = 64_000_000, 10_000
_LEFT_OUT = "[image left out]"
_CACHE_MARKS = ("cache_control", "prompt_cache_breakpoint")


class ImageRelay:
    """Converts each attachment once, though an agent sends it again with every model call."""

    def __init__(self, *, max_side: int, trust_inputs: bool) -> None:
        self._max_side = max_side
        self._trusted = trust_inputs
        self._recent: Recent[Blocks] = Recent(_CACHE_CHARACTERS)

    def convert(
        self,
        messages: Sequence[AnyMessage],
        refused_ids: Collection[str | None] = (),
        *,
        can_search: bool = False,
    ) -> list[AnyMessage]:
        """Other kinds of attachment, and the model's own images, stay as they are. This blocks."""
        changes: dict[int, dict[int, Blocks]] = {}
        for position, index, block in attachments_in(messages):
            message = messages[position]
            if message.type != "ai":
                is_refused = message.id in refused_ids
                blocks = self._cached(
                    block, message.id, is_refused=is_refused, can_search=can_search
                )
                if blocks and blocks != [block]:
                    changes.setdefault(position, {})[index] = blocks

        converted = list(messages)
        for position, new in changes.items():
            old = enumerate(messages[position].content)
            content = [part for index, block in old for part in new.get(index, [block])]
            converted[position] = messages[position].model_copy(update={"content": content})
        return converted

    def _cached(
        self, block: dict[str, Any], message_id: str | None, *, is_refused: bool, can_search: bool
    ) -> Blocks:
        # With the message's id, as a URL that is sent again may show something new.
        digest = hashlib.sha256(repr((message_id, is_refused, can_search)).encode())
        _feed(digest, block)
        if (blocks := self._recent.get(digest.digest())) is None:
            blocks = self._converted(block, is_refused=is_refused, can_search=can_search)
            size = sum(len(part.get("base64", "")) for part in blocks)
            self._recent.put(digest.digest(), blocks, size + _CHARACTERS_AN_ENTRY)
        return [dict(part) for part in blocks]

    def _converted(self, block: dict[str, Any], *, is_refused: bool, can_search: bool) -> Blocks:
        """What replaces a block, or nothing if it is to stay."""
        attachment = Attachment(block, trusted=self._trusted)
        count = 0 if is_file_id(block) else count_images(attachment, block, is_needed=True)
        if can_search and count > MAX_IMAGES:  # Providers take far fewer pages than the graph.
            return [_text(f"[a document of {count} pages, not shown here]")]
        if not count or _is_for_the_provider(attachment):
            return []
        if is_refused:
            return [_text(_LEFT_OUT)]
        pages = {index + 1: Page(attachment, index) for index in range(min(count, MAX_IMAGES))}
        try:
            pictures = make_pictures(pages, max_side=self._max_side).pictures
        except BadImageError:  # A provider would refuse it too, or fetch what we would not.
            return [_text(_LEFT_OUT)]
        blocks: Blocks = [
            {key: value for key, value in picture.items() if key not in ("number", "page", "box")}
            for picture in pictures
        ]
        _copy_cache_marks(block, blocks[-1])
        if count > MAX_IMAGES:
            blocks.append(_text(f"[{count - MAX_IMAGES} more pages left out]"))
        return blocks


def _is_for_the_provider(attachment: Attachment) -> bool:
    """Whether it is a PDF that cannot be made into pages here, but that a provider may read."""
    try:
        data = attachment.data if attachment.mime_type == PDF else None
        return data is not None and pdf.count_pages(data) > MAX_IMAGES
    except MissingExtraError:
        return True
    except UnusableImage:
        return False


def _copy_cache_marks(old: dict[str, Any], new: dict[str, Any]) -> None:
    """Keep the place where an app asked its provider to end a cached prefix."""
    for mark in _CACHE_MARKS:
        if mark in old:
            new[mark] = old[mark]
        if isinstance(old.get("extras"), dict) and mark in old["extras"]:
            new["extras"] = {**new.get("extras", {}), mark: old["extras"][mark]}


def _feed(digest: "hashlib._Hash", value: object) -> None:
    """Hash a block. Its base64 is too long to pass through `repr` first."""
    if isinstance(value, dict):
        for key, inner in value.items():
            digest.update(f"\0{key}\0".encode(errors="replace"))
            _feed(digest, inner)
    else:
        digest.update(value if isinstance(value, bytes) else str(value).encode(errors="replace"))


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}
