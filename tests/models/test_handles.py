from langchain_core.messages import HumanMessage

from tests.support.provider import Reply
from vic_graph.models import CallOptions, handle_for, resolve_model

ASKED = [HumanMessage("Is it red?")]


def test_options_suit_whichever_model_answers(provider):
    provider.respond = lambda r: Reply(status=401) if r.model == "a" else "<think>Hm.</think>{}"
    model = resolve_model("openai:a").with_fallbacks([resolve_model("google_genai:b").with_retry()])
    options = CallOptions("direct", 9, logprobs=True, schema={"type": "object"})
    reply = handle_for(model).call(ASKED, {}, options)
    assert (reply.call["model"], reply.text) == ("google_genai:b", "{}")
    assert [(r.wants_logprobs, r.schema) for r in provider.requests] == [
        (True, options.schema),
        (False, options.schema),
    ]
