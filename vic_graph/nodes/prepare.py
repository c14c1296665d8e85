"""Checks the input, readies the images once, and resets the turn."""

from collections.abc import Callable, Iterable, Sequence
from uuid import uuid4

from langchain_core.runnables import RunnableConfig
from langgraph.runtime import Runtime
from langgraph.types import Overwrite

from vic_graph.errors import VicInputError
from vic_graph.images import ImageBlock, prepare_images
from vic_graph.nodes.stage import Update
from vic_graph.parsing import conversation
from vic_graph.parsing.plans import given_chain
from vic_graph.settings import VicSettings
from vic_graph.state import VicInput

MAX_QUESTION_CHARACTERS = 100_000
# Set for a graph's own checkpointer, a parent's and a server's alike.
_CHECKPOINTER = "__pregel_checkpointer"


def prepare(
    state: VicInput,
    config: RunnableConfig,
    runtime: Runtime[VicSettings],
    *,
    defaults: VicSettings,
    trust_inputs: bool,
) -> Update:
    settings = defaults
    # A subgraph is handed its parent's context, whose `strategy` may mean something else.
    if isinstance(runtime.context, VicSettings):
        settings = defaults.model_copy(update=runtime.context.model_dump(exclude_unset=True))
    if settings.review_plan and not config["configurable"].get(_CHECKPOINTER):
        raise VicInputError("review_plan needs a checkpointer: pass one to create_vic_graph.")

    messages = state.get("messages", [])
    own_question = state.get("question")
    # A form, or a parent's state, sends an empty `question` beside its messages.
    earlier, question = (
        (messages, own_question) if own_question else conversation.split_at_question(messages)
    )
    question = checked_question(question)
    chain = state.get("chain") or []
    if chain:
        given_chain(chain)

    def ready(sources: Sequence[object]) -> list[ImageBlock]:
        return prepare_images(sources, max_side=settings.max_image_side, trust_inputs=trust_inputs)

    attached: object = state.get("images")
    attached = [] if attached is None else attached
    turns = conversation.images_by_turn(messages)
    current = [] if own_question else next(turns)
    sources = (attached if isinstance(attached, list | tuple) else [attached]) or current
    warnings: list[str] = []
    pictures = ready(sources) if sources else _latest_usable(turns, ready, warnings)

    update: Update = {
        "resolved_settings": settings.model_dump(),
        "asked": question,
        "recent_turns": conversation.recent_turns(earlier),
        "host_instructions": conversation.host_instructions(messages),
        "pictures": pictures,
        "given_chain": list(chain),
        "path": "vic" if settings.strategy == "auto" else settings.strategy,
        "steps": [],
        "answer_format": "",
        "rationales": [],
        "candidates": {},
        "calls": Overwrite([]),
        "reused": Overwrite([]),
        "warnings": Overwrite(warnings),
    }
    if own_question:
        content = [*(pictures if sources else []), {"type": "text", "text": question}]
        # A dict, because a message object would be sent to the `messages` stream.
        update["messages"] = [{"role": "user", "content": content, "id": str(uuid4())}]
    return update


def checked_question(question: object) -> str:
    if not isinstance(question, str):
        raise VicInputError(f"The question must be text, not {type(question).__name__}.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise VicInputError(
            f"The question has {len(question):,} characters. "
            f"Shorten it to {MAX_QUESTION_CHARACTERS:,}."
        )
    if not question.strip():
        raise VicInputError("The question is empty. Say what you want to know about the image.")
    return question.strip()


def _latest_usable(
    turns: Iterable[list[object]],
    ready: Callable[[Sequence[object]], list[ImageBlock]],
    warnings: list[str],
) -> list[ImageBlock]:
    """The images for a follow-up. A bad attachment in an old turn is passed over."""
    for sources in filter(None, turns):
        try:
            return ready(sources)
        except VicInputError as error:
            warnings.append(f"An earlier turn's images were passed over. {error}")
    advice = "There is no image to look at. Pass `images`, or attach one to a message."
    raise VicInputError(" ".join([advice, *warnings[:1]]))
