"""Middleware that checks an agent's own final reply against the conversation's images."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from uuid import uuid4

from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langchain.agents.middleware.types import ExtendedModelResponse
from langchain_core.messages import AIMessage, AnyMessage, RemoveMessage, ToolMessage
from langchain_core.runnables import Runnable, RunnableLambda
from langgraph.runtime import Runtime
from langgraph.types import Command

from vic_graph.agents.hosting import HostState, Invoking, built_with, new_log, with_note
from vic_graph.answers.answer import Answer
from vic_graph.answers.draft import Draft
from vic_graph.checks.claims import UNREAD_CLAIMS
from vic_graph.conversation.messages import text_of
from vic_graph.conversation.numbering import attachments_in, is_picture_block
from vic_graph.conversation.turn import BadQuestionError
from vic_graph.display.report import claims_section
from vic_graph.errors import BadImageError, MissingExtraError, VicInputError, VicModelError
from vic_graph.images.limits import MAX_IMAGES
from vic_graph.prompts.composing import quoted
from vic_graph.review import reviewed_answer, subject_of
from vic_graph.runtime import Calls, InThread, calls
from vic_graph.settings import VicSettings, run_settings

_SECOND_TRY = (
    "[Not from the user, who has seen none of this: a check of your reply against the images.]\n"
    "You replied: {}\n\n{}\n\n"
    "Reply again. Correct or leave out what is contradicted, and do not mention this check."
)
# Any other error is in the set-up or the provider, and is for the developer to see.
_CANNOT_CHECK = (BadImageError, BadQuestionError, MissingExtraError, VicModelError)
_OUTPUT = ["answer", "trace", "pictures"]
_ONLY_THE_REPLY = {"review_answer": "never", "check_premises": False}


class CheckMiddleware(AgentMiddleware[Any, Any]):
    """Check what the agent's final reply says of the conversation's images.

    If an image contradicts it, the agent is told the finding and replies once more. The first reply
    is neither streamed nor stored. The reply's `response_metadata` then has `confidence`, `unsure`
    and `doubts`, the agent's state has the check's trace as `vic_check`, and `review_answer` stops
    for a person. A reply that says nothing of the images gets no mark and no stop.

    Args:
        graph: What `create_vic_graph` returned. Its model and its settings make the check.
    """

    state_schema = HostState

    def __init__(self, graph: Runnable[Any, Any]) -> None:
        self.graph = graph
        built = built_with(graph)
        self._defaults = built.defaults if built else VicSettings()

    def before_agent(self, state: HostState, runtime: Runtime[Any]) -> dict[str, Any]:
        return {"vic_check": None, "vic_first_try": None, "vic_to_review": None}

    def wrap_model_call(self, request: ModelRequest[Any], handler: Any) -> Any:
        if not _may_be_about_images(request):
            return handler(request)
        model: Any = RunnableLambda(lambda first: handler(_told(request, first)), name="reply")
        return calls.run(self._checked_reply(request, model), new_log())

    async def awrap_model_call(self, request: ModelRequest[Any], handler: Any) -> Any:
        async def reply(first: Any) -> Any:
            return await handler(_told(request, first))

        if not _may_be_about_images(request):
            return await handler(request)
        return await calls.arun(self._checked_reply(request, RunnableLambda(reply)), new_log())

    def _checked_reply(self, request: ModelRequest[Any], model: Runnable[Any, Any]) -> Calls[Any]:
        """This is inside the model's own step, since a stream sends whatever a step stores."""
        state: Mapping[str, Any] = request.state
        settings = run_settings(self._defaults, request.runtime.context)
        first = state.get("vic_first_try")
        while True:
            response = yield Invoking(model, first)
            reply, update = response.result[-1], {"vic_first_try": first, "vic_to_review": None}
            if reply.tool_calls or not (text := text_of(reply)):
                return ExtendedModelResponse(response, Command(update=update))
            trace, pictures = yield from self._check(text, state, settings)
            if first or "contradicted" not in trace["doubts"]:
                break
            first = trace | {"answer": text}

        update["vic_check"] = trace | ({"first_try": first} if first else {})
        if _speaks_of_images(trace):
            response = replace(response, result=[_marked(reply, trace)])
            if settings.review_answer in (("always", "unsure") if trace["unsure"] else ("always",)):
                asked = "".join([text_of(m) for m in state["messages"] if m.type == "human"][-1:])
                update["vic_to_review"] = yield InThread(lambda: subject_of(asked, pictures))
        return ExtendedModelResponse(response, Command(update=update))

    def _check(self, text: str, state: Mapping[str, Any], settings: VicSettings) -> Calls[Any]:
        """The trace and the pictures. They include earlier ones, since the agent saw those too."""
        # A report on the images is no other source, unless a person has vouched for it.
        messages = [message for message in state["messages"] if not _is_unreviewed_report(message)]
        if "review" in (state.get("vic_trace") or {}):
            messages.append(ToolMessage(state["vic_note"], name="review", tool_call_id=""))
        own = {"earlier_images": settings.earlier_images or MAX_IMAGES, **_ONLY_THE_REPLY}
        options = {"context": settings.model_copy(update=own), "output_keys": _OUTPUT}
        given = {"messages": messages, "given_answer": AIMessage(text)}
        try:
            output = yield Invoking(self.graph, given, options)
            if output["answer"] != text:  # After a failure, LangGraph first finishes the old run.
                output = yield Invoking(self.graph, given, options)
        except _CANNOT_CHECK as error:
            return _not_checked(str(error)), []
        if output["answer"] != text:
            return _not_checked("The check that was resumed is of an earlier reply."), []
        return output["trace"], output["pictures"]

    def after_agent(self, state: HostState, runtime: Runtime[Any]) -> dict[str, Any] | None:
        """The stop is in a step of its own, so that resuming calls no model again."""
        if not (subject := state.get("vic_to_review")) or not (trace := state["vic_check"]):
            return None
        reply = next(message for message in reversed(state["messages"]) if message.type == "ai")
        doubts = dict.fromkeys(trace["doubts"], trace["confidence"] or 0)
        threshold = run_settings(self._defaults, runtime.context).threshold
        draft = Draft(Answer(text_of(reply), doubts), claims=trace["claims"])
        answer, review = reviewed_answer(draft, None, subject, threshold)
        left = answer.doubts_at(threshold)
        rating = {"confidence": answer.confidence, "unsure": bool(left), "doubts": left}
        messages: list[Any] = [_marked(reply, rating)]
        if answer.text != text_of(reply):  # Under a new id, or a stream would not send it.
            new = messages[0].model_copy(update={"content": answer.text, "id": str(uuid4())})
            messages = [RemoveMessage(str(reply.id)), new]
        checked = trace | rating | {"review": review}
        return {"messages": messages, "vic_check": checked, "vic_to_review": None}


def _told(request: ModelRequest[Any], first: Mapping[str, Any] | None) -> ModelRequest[Any]:
    """With what was found against the turn's first try, if that was contradicted."""
    if not first:
        return request
    note = _SECOND_TRY.format(quoted(first["answer"]), claims_section(first["claims"]))
    return request.override(messages=with_note(request.messages, note))


def _may_be_about_images(request: ModelRequest[Any]) -> bool:
    """Listing the reply's claims will tell, unless `VicMiddleware` has found out already."""
    if request.response_format:
        raise VicInputError(
            "CheckMiddleware checks a reply in words, and this agent has a response_format. "
            "Give its object to vic_graph.check instead."
        )
    state: Mapping[str, Any] = request.state
    if state.get("vic_is_off_topic") and state["messages"][-1].type == "human":
        return False
    return any(is_picture_block(block) for *_, block in attachments_in(state["messages"]))


def _speaks_of_images(trace: Mapping[str, Any]) -> bool:
    """Side remarks alone count only if something speaks against one."""
    if UNREAD_CLAIMS in trace["warnings"] or "unrated" in trace["doubts"]:
        return True
    is_against = {"contradicted", "not_printed"} & {*trace["doubts"]}
    return bool(is_against) or any(claim["main"] for claim in trace["claims"])


def _is_unreviewed_report(message: AnyMessage) -> bool:
    trace = message.artifact if isinstance(message, ToolMessage) else None
    return isinstance(trace, dict) and "rationales" in trace and "review" not in trace


def _not_checked(why: str) -> dict[str, Any]:
    rating = {"confidence": None, "unsure": True, "doubts": ["unrated"]}
    return rating | {"claims": [], "calls": [], "warnings": [why]}


def _marked(reply: AnyMessage, rating: Mapping[str, Any]) -> AnyMessage:
    marks = {key: rating[key] for key in ("confidence", "unsure", "doubts")}
    return reply.model_copy(update={"response_metadata": reply.response_metadata | marks})
