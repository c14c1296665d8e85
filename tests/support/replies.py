import json
import math

from langchain_core.messages import AIMessage

from vic_graph.testing import FakeVisionModel, rated_reply


def with_tokens(*pairs):
    """A reply from its tokens, each with its probability."""
    tokens = [{"token": token, "logprob": math.log(chance)} for token, chance in pairs]
    text = "".join(token for token, _ in pairs)
    return AIMessage(text, response_metadata={"logprobs": {"content": tokens}})


class NoJson(FakeVisionModel):
    """Has the embedded model's profile, and so is asked field by field."""

    _llm_type = property(lambda _: "local-vision")


def cut_off(message):
    message.response_metadata["finish_reason"] = "length"
    return message


def doubting(text, *doubted, chance=0.3):
    """A reply of a token a character, sure of all but the first place of each of these."""
    weak = {text.index(part) + n for part in doubted for n in range(len(part))}
    return with_tokens(*((c, chance if n in weak else 1) for n, c in enumerate(text)))


def by_node(**replies):
    """Each node's replies in turn, then its last again. A string or an object is rated 0.99."""
    left = {node: r if isinstance(r, list) else [r] for node, r in replies.items()}

    def respond(call):
        if not (own := left.get(call.node)):
            return None
        reply = own.pop(0) if len(own) > 1 else own[0]
        if isinstance(reply, AIMessage):
            return reply
        return rated_reply(reply if isinstance(reply, str) else json.dumps(reply), 0.99)

    return FakeVisionModel(respond)
