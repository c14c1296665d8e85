"""The calls that see both the image and the question, and so may answer it."""

from langchain_core.language_models import BaseChatModel

from vic_graph.models.calls import Reply
from vic_graph.nodes.stage import Stage, Update, report
from vic_graph.nodes.voice import Voice, section, settings_of
from vic_graph.parsing.lists import without_thinking
from vic_graph.prompts import GENERAL_FORMAT
from vic_graph.state import Turn
from vic_graph.trace import Trace


def reflect_answer(state: Turn, *, model: BaseChatModel) -> Stage:
    """Weigh the findings and answer (the paper's equation 5)."""
    voice, final = Voice("reflect_answer", model, state), state["path"] != "mutual"
    reply = yield voice.looking(
        _conversation(state),
        _findings(state, voice),
        voice.prompt("reflect_prompt") if settings_of(state).reflect else "",
        *_question(state, voice, voice.prompt("answer_prompt")),
        final=final,
    )
    return _finish(state, reply) if final else _propose(state, "vic", reply)


def cot(state: Turn, *, model: BaseChatModel) -> Stage:
    """Zero-shot chain of thought: thinking while looking."""
    voice, final = Voice("cot", model, state), state["path"] != "mutual"
    reply = yield voice.looking(
        _conversation(state), state["asked"], voice.prompt("cot_prompt"), final=final
    )
    return _finish(state, reply) if final else _propose(state, "cot", reply)


def direct(state: Turn, *, model: BaseChatModel) -> Stage:
    """The images and the question, and by default nothing else."""
    voice = Voice("direct", model, state)
    reply = yield voice.looking(
        _conversation(state), state["asked"], voice.prompt("direct_prompt"), final=True
    )
    return _finish(state, reply)


def reconcile(state: Turn, *, model: BaseChatModel) -> Stage:
    """Merge the answers of the two paths."""
    voice = Voice("reconcile", model, state)
    answers = {path: without_thinking(answer) for path, answer in state["candidates"].items()}
    reply = yield voice.looking(
        _conversation(state),
        section("First attempt", [_findings(state, voice), f"Answer: {answers['vic']}"]),
        section("Second attempt", [answers["cot"]]),
        *_question(state, voice, voice.prompt("reconcile_prompt")),
        final=True,
    )
    return _finish(state, reply)


def _conversation(state: Turn) -> str:
    return section("Conversation so far", state["recent_turns"])


def _findings(state: Turn, voice: Voice) -> str:
    """A very small model gets plain prose, where a finding such as "No." needs its step."""
    steps, findings = state["steps"], state["rationales"]
    if len(steps) != len(findings):
        return " ".join([*steps, *findings]) if voice.small else section("Findings", findings)
    pairs = zip(steps, findings, strict=True)
    if voice.small:
        return "\n".join(map(" ".join, pairs))
    numbered = [f"{n}. {step}\n{finding}" for n, (step, finding) in enumerate(pairs, 1)]
    return section("Findings", numbered)


def _question(state: Turn, voice: Voice, instruction: str) -> list[str]:
    asked, answer_format = state["asked"], state["answer_format"]
    if voice.small:
        return [instruction, asked, "" if answer_format == GENERAL_FORMAT else answer_format]
    return [f"Question: {asked}", instruction, f"Format: {answer_format}"]


def _propose(state: Turn, path: str, reply: Reply) -> Update:
    warnings = reply.require()
    report("candidate", path=path, answer=reply.text)
    candidates = {**state["candidates"], path: reply.text}
    return {"candidates": candidates, "calls": [reply.call], "warnings": warnings}


def _finish(state: Turn, reply: Reply) -> Update:
    trace = Trace(
        route=state["path"],
        steps=state["steps"],
        answer_format=state["answer_format"],
        rationales=state["rationales"],
        calls=[*state["calls"], reply.call],
        reused=state["reused"],
        warnings=state["warnings"] + reply.require(),
    )
    if state["path"] == "mutual":
        trace["candidates"] = state["candidates"]
    # The model's own message, whose id tells the `messages` stream that it was already sent.
    return {"messages": [reply.message], "answer": reply.text, "trace": trace}
