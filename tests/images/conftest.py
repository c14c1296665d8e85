import pytest
from langgraph.checkpoint.memory import InMemorySaver

from vic_graph import create_vic_graph


@pytest.fixture
def say(provider):
    """Run a turn of one thread, through OpenAI's SDK, and return its trace.

    Each argument is a message, or a list of a user's texts and blocks. Keywords are settings.
    """
    graph = create_vic_graph("openai:gpt-5.4-mini", checkpointer=InMemorySaver(), trust_inputs=True)

    def say(*messages, inputs=None, **settings):
        provider.requests.clear()
        inputs = {"messages": [*map(_message, messages)], **(inputs or {})}
        return graph.invoke(inputs, {"configurable": {"thread_id": "1"}}, context=settings)["trace"]

    return say


def _message(parts):
    if not isinstance(parts, list):
        return parts
    blocks = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    return {"role": "user", "content": blocks}
