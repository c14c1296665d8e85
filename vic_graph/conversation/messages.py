"""Reading a conversation's text: its turns, the question, and what was said of each image."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, takewhile

from langchain_core.messages import BaseMessage, SystemMessage

from vic_graph.conversation.image_names import without_image_names
from vic_graph.conversation.numbering import NumberedImage, listed
from vic_graph.models.markup import without_markup

RECENT_MESSAGES = 6
_CHARACTERS_A_MESSAGE = 4000
_SPEAKERS = {"human": "User", "ai": "Assistant", "tool": "Tool"}
_SENDERS = {"human": "the user", "ai": "the assistant", "tool": "a tool"}
_OLDEST_UNSEEN, _NEWEST_UNSEEN, _CHARACTERS_A_CAPTION = 10, 30, 160


def text_of(message: BaseMessage) -> str:
    """A message's text blocks, a line each."""
    return "\n".join(text for text in _texts(message) if text is not None).strip()


def text_with_numbers(
    messages: Sequence[BaseMessage], position: int, images: Sequence[NumberedImage]
) -> str:
    """A message's text, with "Image 2" standing where each of these images stood."""
    numbers = defaultdict(list)
    for image in images:
        if image.message == position:
            numbers[image.block].append(image.number)
    lines: list[str] = []
    for index, text in enumerate(_texts(messages[position])):
        if text is not None:
            lines.append(text)
        elif index in numbers:
            is_labelled = bool(lines) and lines[-1].rstrip().endswith((":", "："))
            label = f"{lines.pop().rstrip()} " if is_labelled else ""
            lines.append(label + listed(numbers[index]))
    return "\n".join(lines).strip()


def turn_numbers(messages: Sequence[BaseMessage]) -> list[int]:
    """Each message's turn, from 1. A turn is user messages in a row, and what follows them."""
    starts, last = [], None
    for message in messages:
        starts.append(int(message.type == "human" and last != "human"))
        last = message.type if message.type in _SPEAKERS else last
    return list(accumulate(starts))


def tool_results(messages: Sequence[BaseMessage]) -> list[str]:
    """What tools have returned since the user last spoke, in full."""
    since = takewhile(lambda message: message.type != "human", reversed(messages))
    return [f"Tool {m.name or ''}: {text_of(m)}" for m in since if m.type == "tool"][::-1]


def recent_turns(
    messages: Sequence[BaseMessage], images: Sequence[NumberedImage] = ()
) -> list[str]:
    """The text of the last few messages, each under its speaker's name."""
    spoken = [position for position, m in enumerate(messages) if m.type in _SPEAKERS]
    lines = []
    for position in spoken[-RECENT_MESSAGES:]:
        speaker, text = messages[position].type, text_with_numbers(messages, position, images)
        if text := without_markup(text) if speaker == "ai" else text:
            lines.append(f"{_SPEAKERS[speaker]}: {text[:_CHARACTERS_A_MESSAGE]}")
    return lines


def host_instructions(messages: Sequence[BaseMessage]) -> list[str]:
    """The text of the host's system messages."""
    return [text for m in messages if isinstance(m, SystemMessage) and (text := text_of(m))]


def describe_unseen(messages: Sequence[BaseMessage], unseen: Sequence[NumberedImage]) -> list[str]:
    """A line for each image that a model is not shown. Of very many, those between share one."""
    turns = turn_numbers(messages) if unseen else []

    def line(image: NumberedImage) -> str:
        page = f"page {image.index + 1} of a document, " if image.page_count > 1 else ""
        sent = f"sent by {_SENDERS[image.sender]} in turn {max(turns[image.message], 1)}"
        caption = _caption(messages, turns, image)
        return f"Image {image.number}: {page}{sent}" + (f', with "{caption}"' if caption else "")

    if len(unseen) <= _OLDEST_UNSEEN + _NEWEST_UNSEEN + 1:
        return [line(image) for image in unseen]
    first, last = unseen[_OLDEST_UNSEEN].number, unseen[-_NEWEST_UNSEEN - 1].number
    return [
        *map(line, unseen[:_OLDEST_UNSEEN]),
        f"Images {first} to {last}: sent in between",
        *map(line, unseen[-_NEWEST_UNSEEN:]),
    ]


def _caption(messages: Sequence[BaseMessage], turns: list[int], image: NumberedImage) -> str:
    """The text of an image's message, or else of the same sender's others in that turn."""
    message = messages[image.message]
    texts = _texts(message)
    before = texts[image.block - 1] if image.block else None
    text = before if before and before.rstrip().endswith((":", "：")) else text_of(message)
    if not text and image.sender == "human":
        text = " ".join(
            text_of(other)
            for other, turn in zip(messages, turns, strict=True)
            if turn == turns[image.message] and other.type == "human"
        )
    if image.sender == "ai":
        text = without_markup(text)
    # Cut at a space: half of a file's name would not be recognised, and so not hidden.
    start = text if len(text) <= 1000 else text[:1000].rpartition(" ")[0]
    text = " ".join(without_image_names(start).split())
    return text if len(text) <= _CHARACTERS_A_CAPTION else f"{text[:_CHARACTERS_A_CAPTION]}..."


def _texts(message: BaseMessage) -> list[str | None]:
    """Each content block's text, or None for a block of another kind."""
    blocks = [message.content] if isinstance(message.content, str) else message.content
    return [block if isinstance(block, str) else _text_in(block) for block in blocks]


def _text_in(block: dict[str, object]) -> str | None:
    text = block.get("text")
    is_text = block.get("type") in ("text", "input_text", "output_text")
    return text if is_text and isinstance(text, str) else None
