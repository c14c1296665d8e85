import asyncio

import pytest

from vic_graph import create_vic_graph
from vic_graph.testing import FakeVisionModel


class CountingModel(FakeVisionModel):
    called: object
    running: int = 0
    most: int = 0

    async def _agenerate(self, messages, *_, **__):
        self.called.set()
        self.running += 1
        self.most = max(self.most, self.running)
        try:
            await asyncio.sleep(0.05)
        finally:
            self.running -= 1
        return self._generate(messages)


@pytest.mark.parametrize("room_for", [0, 2])
async def test_calls_wait_for_room_and_a_cancelled_run_frees_its_own(image, monkeypatch, room_for):
    monkeypatch.setattr("vic_graph.runtime.budget.BYTES_IN_FLIGHT", room_for * len(image["base64"]))
    model = CountingModel(called=asyncio.Event())
    graph = create_vic_graph(model, settings={"strategy": "direct"})
    runs = [
        asyncio.create_task(graph.ainvoke({"question": "Red?", "images": [image]}))
        for _ in range(8)
    ]
    await model.called.wait()
    for run in runs[::2]:
        run.cancel()
    assert [out["answer"] for out in await asyncio.gather(*runs[1::2])] == ["Yes."] * 4
    assert 1 <= model.most <= max(room_for, 1)
