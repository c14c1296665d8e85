"""Reading a run's input as one turn: what is asked, and of which images."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from vic_graph.conversation import messages as conversation
from vic_graph.conversation.choosing import Chooser
from vic_graph.conversation.numbering import ConversationImages, NumberedImage, attachments_in
from vic_graph.errors import BadImageError, VicInputError
from vic_graph.images.documents import numbers_of
from vic_graph.images.pictures import Prepared

MAX_QUESTION_CHARACTERS = 100_000


class BadQuestionError(VicInputError):
    """The fault is in what the user wrote, and not in the images or the set-up."""


@dataclass(frozen=True, kw_only=True)
class TurnOptions:
    trust_inputs: bool
    max_side: int
    earlier_images: int = 0
    keep_originals: bool = False
    can_search: bool = False
    """Whether a long document is taken, for its text to choose the pages."""
    default_question: str = ""
    """What is asked when the user wrote nothing, as may be with a schema."""


def read_turn(state: Mapping[str, Any], options: TurnOptions) -> dict[str, Any]:
    """The state's update for the question, the pictures and the conversation. This blocks."""
    reader = _TurnReader(state, options)
    start = reader.start
    refusal = ""
    while True:
        try:
            return reader.read(start, refusal)
        except VicInputError as error:
            # A refused message stays in its thread, and must not spoil the one that follows it.
            if (later := reader.next_start(start)) is None:
                raise
            start, refusal = later, refusal or str(error)


def checked_question(question: object) -> str:
    if not isinstance(question, str):
        raise BadQuestionError(f"The question must be text, not {type(question).__name__}.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise BadQuestionError(
            f"The question has {len(question):,} characters. "
            f"Shorten it to {MAX_QUESTION_CHARACTERS:,}."
        )
    if not question.strip():
        raise BadQuestionError("The question is empty. Say what you want to know about the image.")
    return question.strip()


class _TurnReader:
    def __init__(self, state: Mapping[str, Any], options: TurnOptions) -> None:
        self.options = options
        self.messages: Sequence[BaseMessage] = state.get("messages", [])
        self.turns = conversation.turn_numbers(self.messages)
        self.instructions = conversation.host_instructions(self.messages)
        self.fallback = options.default_question or "\n\n".join(self.instructions)
        # A form, or a parent's state, sends an empty `question` beside its messages.
        self.question = checked_question(state["question"]) if state.get("question") else ""
        self.numbers = state.get("image_numbers")
        if self.numbers and state.get("images"):
            raise VicInputError("Give `images` or `image_numbers`, not both.")
        attached = state.get("images")
        attached = [] if attached is None else attached
        self.attached = attached if isinstance(attached, list | tuple) else [attached]

        self.user = _last_user_turn(self.messages, state.get("last_message_id"))
        is_answered = not self.user or (
            isinstance(last := self.messages[-1], AIMessage) and not last.tool_calls
        )
        self.is_recorded = bool(self.question or (self.attached and self.fallback and is_answered))
        """Whether it came as `question` and `images`, and so must be added to the messages."""
        if self.is_recorded and (self.attached or not _is_in_a_tool_call(self.messages)):
            self.start = len(self.messages)
        else:
            self.start = self.user[0] if self.user else 0

        is_given = self.attached or self.numbers
        read_from = None if is_given else _start_of_latest_attachments(self.messages, self.turns)
        self.found = ConversationImages(
            self.messages,
            trusted=options.trust_inputs,
            can_search=options.can_search,
            read_from=read_from,
        )
        keeps = options.keep_originals or options.can_search
        originals = state.get("originals", {}) if keeps else None
        self.chooser = Chooser(self.found.images, options.max_side, originals, options.can_search)

    def read(self, start: int, refusal: str) -> dict[str, Any]:
        """Read the turn from the message `start` on. `refusal` says why earlier ones failed."""
        written = self.question or self._user_text(start, ())
        question = checked_question(written or self.fallback)
        warnings = [f"An earlier message was passed over. {refusal}"] if refusal else []
        chosen = self._choose(start, warnings)
        warnings += [text for text in chosen.warnings if not (refusal and text.endswith(refusal))]
        shown = {picture["number"] for picture in chosen.pictures}
        shown.update(*map(numbers_of, chosen.documents))
        unseen = [image for image in self.found.images if image.number not in shown]
        labelled = self.found.images if len(shown) + len(unseen) > 1 else []
        if written and not self.question:
            question = self._user_text(start, labelled)

        earlier = self.messages if self.is_recorded else self.messages[:start]
        update: dict[str, Any] = {
            "asked": question,
            "recent_turns": conversation.recent_turns(earlier, labelled),
            "host_instructions": self.instructions,
            "pictures": chosen.pictures,
            "shown_images": sorted(shown),
            "long_documents": chosen.documents,
            "unrivalled_images": [] if chosen.has_pages_left_out else None,
            "has_unviewed_pages": False,
            "unseen_images": conversation.describe_unseen(self.messages, unseen),
            "resized": chosen.resized,
            "warnings": warnings,
            "last_message_id": self.messages[-1].id if self.messages else None,
        }
        if chosen.originals:
            update["originals"] = chosen.originals
        if self.is_recorded:
            text = [{"type": "text", "text": self.question}] if self.question else []
            # A dict, because a message object would be sent to the `messages` stream.
            message = {"role": "user", "content": [*chosen.wholes, *text], "id": str(uuid4())}
            update |= {"messages": [message], "last_message_id": message["id"]}
        return update

    def next_start(self, start: int) -> int | None:
        """The next user message that could begin a question: one after text, or with an image."""
        if self.is_recorded:
            return None
        with_text = [p for p in self.user if p >= start and conversation.text_of(self.messages[p])]
        with_images = {image.message for image in self.found.images}
        starts = (
            position
            for position in self.user
            if start < position <= max(with_text, default=start)
            and (position > with_text[0] or position in with_images)
        )
        return next(starts, None)

    def _user_text(self, start: int, images: Sequence[NumberedImage]) -> str:
        positions = [] if self.is_recorded else [p for p in self.user if p >= start]
        texts = (conversation.text_with_numbers(self.messages, p, images) for p in positions)
        return "\n".join(filter(None, texts))

    def _choose(self, start: int, warnings: list[str]) -> Prepared:
        current = [image for image in self.found.images if image.message >= start]
        if self.attached:
            images = self.found.attached(self.attached, len(self.messages))
            chosen = self.chooser.attached(images, record=self.is_recorded)
            if current:
                chosen.warnings.append("The message's images were passed over for `images`.")
        elif self.numbers:
            chosen = self.chooser.by_number(self.numbers)
        else:
            chosen = self.chooser.this_turn(current)
            if not chosen.pictures:
                chosen, start = self._follow_up(start, chosen.warnings)
        chosen.warnings += [text for position, text in self.found.passed_over if position >= start]
        if not chosen.pictures:
            advice = "There is no image to look at. Pass `images`, or attach one to a message."
            raise BadImageError(" ".join([advice, *(warnings + chosen.warnings)[:1]]))
        return chosen if self.numbers else self._with_earlier(chosen)

    def _follow_up(self, start: int, warnings: list[str]) -> tuple[Prepared, int]:
        """An earlier turn's pictures, and where that turn begins."""
        chosen = self.chooser.latest_usable(self.turns, start)
        chosen.warnings[:0] = warnings
        if not chosen.pictures:
            return chosen, 0
        first = self.found.images[chosen.pictures[0]["number"] - 1]
        return chosen, self.turns.index(self.turns[first.message])

    def _with_earlier(self, chosen: Prepared) -> Prepared:
        shown = [picture["number"] for picture in chosen.pictures]
        earlier = range(shown[0] - 1, 0, -1)[: self.options.earlier_images]
        if not earlier:
            return chosen
        added = self.chooser.bring_in(chosen.pictures, earlier, keep=shown)
        return replace(
            chosen,
            pictures=added.pictures,
            originals=chosen.originals | added.originals,
            resized=added.resized + chosen.resized,
            warnings=chosen.warnings + added.warnings,
        )


def _last_user_turn(messages: Sequence[BaseMessage], last_read: str | None) -> list[int]:
    """The positions of the last user messages in a row, less those of a run that failed."""
    positions: list[int] = []
    for position in reversed(range(len(messages))):
        message = messages[position]
        is_old = last_read is not None and message.id == last_read
        if positions and (message.type in ("ai", "tool") or is_old):
            break
        if message.type == "human":
            positions.append(position)
    return positions[::-1]


def _is_in_a_tool_call(messages: Sequence[BaseMessage]) -> bool:
    """If so, `question` is the agent's, and is about the images of the user's current turn."""
    last = messages[-1] if messages else None
    return isinstance(last, ToolMessage) or (isinstance(last, AIMessage) and bool(last.tool_calls))


def _start_of_latest_attachments(messages: Sequence[BaseMessage], turns: list[int]) -> int | None:
    positions = [position for position, _, _ in attachments_in(messages)]
    return turns.index(turns[positions[-1]]) if positions else None
