"""Reading a numbered list, as the embedded model, a fake or a user's own prompt gives one."""

import re

# No digit may follow the stop: "2.5 m" is no numbered item.
_NUMBER = re.compile(r"(?<!\S)\**(?:Step )?(\d{1,3})[.):](?!\d)\**")


def numbered_items(text: str) -> list[str]:
    """The items that count up from 1. Any other line belongs to the item above it."""
    is_one_line = "\n" not in text.strip()
    starts: list[re.Match[str]] = []
    for found in _NUMBER.finditer(text):
        # Any deeper indent makes it a sub-point.
        opens_a_line = not found.start() or text.endswith(("\n", "\n "), 0, found.start())
        step = int(found[1]) - (int(starts[-1][1]) if starts else 0)
        # The embedded model may skip a number.
        if (opens_a_line and step > 0 and (starts or step == 1)) or (is_one_line and step == 1):
            starts.append(found)
    ends = [*(found.start() for found in starts[1:]), len(text)]
    return [text[found.end() : end].strip() for found, end in zip(starts, ends, strict=False)]
