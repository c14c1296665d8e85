import math

from langchain_core.messages import AIMessage


def with_tokens(*pairs):
    """A reply from its tokens, each with its probability."""
    tokens = [{"token": token, "logprob": math.log(chance)} for token, chance in pairs]
    text = "".join(token for token, _ in pairs)
    return AIMessage(text, response_metadata={"logprobs": {"content": tokens}})
