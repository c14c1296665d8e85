import json
import os
from pathlib import Path

import pytest

from vic_graph.answers.spans import answer_span

# The answer is between the bars, or is all of the reply.
REPLIES = [
    "NO.53 JALAN SAGU",
    "No. 48213",
    "NO. G-5, Jalan Sagu",
    "A. Smith",
    "Yes, I can find the missing term. It is 12.",
    "The answer is |(B).\n\nAdd the sides. Therefore it is 16.|",
    "True, Inc.",
    "Yes\nNo\nYes",
    "(a) 5 (b) 7",
    "Total: 12\nPaid: no",
    "Northwind Traders Ltd, at 53 Jalan Sagu 18, Taman Daya\nJohor",
    "|The total printed at the foot of the receipt is 47.85.|\nHope this helps!",
    "|47.85|\n\nLet me know if you need more.",
    "The total printed at the foot of the receipt is 47.85.\n\nEnjoy!",
    "|No|. In the classic illusion the answer is yes",
    "|No|. In the classic illusion, the answer is yes.",
    "**|Yes|**, it is.",
    "(|B|) Open",
    "Answer: |NO. 53, ACME SDN. BHD.\nJohor|",
    "The answer is |7.| There are three and four.",
    "The answer is |7. But it may be 8.|",
    "Yes, at first sight. Final answer: |No|",
    "Both are as long, so |no|.",
    "It has three red and four blue ones.\n\n**|7|**",
    "\\boxed{|1} and \\boxed{2|}",
]
REASONED = [
    "Three and four.\n|7|",
    "Three and four.\nBased on this, the answer is |7.|",
    "Three and four. |So there are seven.|",
    "I add them up.\n|47.85|\nHope this helps!",
    "I add them up.\n|The total is 47.85.\nHave a nice day!|",
    "It is at the top.\n|NO.53 JALAN SAGU\nJOHOR|",
    "|No|. In the classic illusion the answer is yes",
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
    for value in [*values, *map(str.title, values), *(v.replace(", ", ",\n") for v in values)]:
        for lead_in, reasoned in (("", False), ("Answer: ", False), ("I read the top.\n", True)):
            start, end = answer_span(lead_in + value, reasoned=reasoned)
            assert (lead_in + value)[start:end] == value
