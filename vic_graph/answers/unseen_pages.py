"""The doubt that comes from having seen only part of a document."""

from collections.abc import Collection

from vic_graph.answers.answer import Answer
from vic_graph.trace import Source


def doubt_unseen_pages(
    answer: Answer,
    trusted: Collection[int],
    paths: Collection[str] = (),
    lines: Collection[str] = (),
) -> Answer:
    """Only a value that is printed on one of the `trusted` images, or in `lines`, is free of it.

    A list may go on elsewhere, and so may whatever was counted, judged or not found.

    Args:
        answer: Text, or an object.
        trusted: Numbers of images.
        paths: The fields of an object that are concerned. The default is all.
        lines: Each after its image's number, as in "37: Monthly rent 912.50".
    """

    def is_trusted(source: Source) -> bool:
        printed = f"{source['image']}: {source['text']} "
        return source["image"] in trusted or any(printed.startswith(f"{line} ") for line in lines)

    def doubted(_: str | None, part: Answer) -> Answer:
        is_placed = part.sources and all(map(is_trusted, part.sources))
        is_whole = not isinstance(part.value, list) and (part.fields or is_placed)
        return part if is_whole else part.doubted({"pages_unseen": 0})

    if not (answer.fields and paths):
        return answer.map(doubted)
    return answer.with_parts({path: answer.fields[path].map(doubted) for path in paths})
