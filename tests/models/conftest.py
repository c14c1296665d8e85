import asyncio

import pytest


@pytest.fixture(params=["invoke", "astream"])
def run_graph(request, provider):
    """Run a graph to its output. Under a stream, the provider streams its replies too."""

    async def astream(graph, *arguments, **options):
        events = graph.astream(*arguments, **options, stream_mode=["values", "messages"])
        return [event async for mode, event in events if mode == "values"][-1]

    def run(graph, inputs, config=None, **settings):
        if request.param == "invoke":
            return graph.invoke(inputs, config, context=settings)
        return asyncio.run(astream(graph, inputs, config, context=settings))

    return run


@pytest.fixture
def asked(image):
    return {"question": "What is the total?", "images": [image]}
