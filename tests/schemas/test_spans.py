import json
import os
from pathlib import Path

import pytest

from vic_graph.answers.reading import answer_span

# The answer is between the bars, or is all of the reply.
REPLIES = [
    "NO.53 JALAN SAGU",
    "No. 48213",
    "A*",
    "Total: 12\nPaid: no",
    "**|Yes|**.",
    "Answer: |NO. 53, ACME SDN. BHD.\nJohor|",
]
REASONED = [
    "Three and four.\n|7|",
    "Three and four.\n**Final answer:** |7|.",
    "Three and four.\n$$\n\\boxed{|7|}\n$$",
    "|Three and four. So there are seven|.",
]


@pytest.mark.parametrize(
    ("marked", "reasoned"), [*((r, False) for r in REPLIES), *((r, True) for r in REASONED)]
)
def test_the_words_that_answer(marked, reasoned):
    reply = marked.replace("|", "")
    start, end = answer_span(reply, reasoned=reasoned)
    assert reply[start:end] == (marked.split("|")[1] if "|" in marked else marked)


def test_a_receipts_name_or_address_is_taken_whole():
    keys = sorted(Path(os.environ.get("VIC_DATA", "absent"), "receipts", "key").glob("*"))
    if not keys:
        pytest.skip("VIC_DATA has no receipts")
    labels = [json.loads(key.read_text()) for key in keys]
    values = [each[name] for each in labels for name in ("company", "address") if each.get(name)]
    for value in [
        *values,
        *map(str.title, values),
    ]:
        for lead_in, reasoned in (("", False), ("Answer: ", False), ("I read the top.\n", True)):
            start, end = answer_span(lead_in + value, reasoned=reasoned)
            assert (lead_in + value)[start:end] == value.rstrip(". ")
