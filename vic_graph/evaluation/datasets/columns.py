"""What the columns of a user's table are called."""

import re

from vic_graph.evaluation.datasets.cells import literal_list
from vic_graph.evaluation.datasets.pictures import is_content, path_of
from vic_graph.evaluation.datasets.tables import Row

QUESTION = ("question", "question_text", "query", "prompt", "instruction", "text")
ANSWER = (
    *("answer", "correct_answer", "ground_truth", "ground_truth_answer", "gt_answer", "gt"),
    *("gold_answer", "gold", "true_answer", "expected_answer", "expected", "reference_answer"),
    *("final_answer", "correct_option", "label", "target", "reference", "solution"),
)
ANSWERS = ("answers", "accepted_answers", "correct_answers", "ground_truths", "gt_answers")

_NOUN = r"(?:image|img|photo(?:graph)?|pic(?:ture)?|pdf|document|figure|screenshot|scan)"
_LOCATION = r"(?:file_?name|file_?path|file|path|name|url|uri|link|bytes|base64|id|source)"
# "image", "Image URL" and "file_name" describe one picture; "image 2" and "left_image" others.
_PICTURE_COLUMN = re.compile(
    rf"(?:decoded_)?(?P<before>\w*?)(?P<noun>{_NOUN})s?(?P<between>\w*?)_?{_LOCATION}?s?"
    rf"(?P<after>_?\d*)|(?:file_?name|file_?path|file|path|url)s?(?P<only>_?\d*)"
)
_NOT_FOR_THE_MODEL = re.compile(r"answer|solution|mask|thumb|(?<![a-z])(?:gt|gold|label)")
_FIRST_CHOICE = ("image", "image_path", "image_file", "file_name", "filename")
_FILE = re.compile(r"(?is).+\.(?:png|jpe?g|jfif|webp|gif|bmp|tiff?|hei[cf]|avif|pdf)")
_URL = re.compile(r"(?i)https?://\S+")


def first_of(row: Row, names: tuple[str, ...]) -> str | None:
    """The first of these columns that the row has. "GroundTruth" counts as ground_truth."""
    spellings = (spelling for name in names for spelling in (name, name.replace("_", "")))
    return next(filter(row.cells.__contains__, spellings), None)


def picture_cells(row: Row) -> dict[str, list[object]]:
    """The columns that hold the row's pictures, left to right, with the pictures in each."""
    slots: dict[str, list[str]] = {}
    for name, cell in row.cells.items():
        found = _PICTURE_COLUMN.fullmatch(name)
        if found and not _NOT_FOR_THE_MODEL.search(name):
            items = _items(cell)
            # A column such as "figure" may hold a number or a title instead.
            if items and (name in _FIRST_CHOICE or all(map(_is_picture, items))):
                slot = "".join(found.groupdict("").values()).replace("_", "")
                slots.setdefault(re.sub("image|img", "", slot), []).append(name)
    chosen = [min(names, key=lambda name: _rank(row, name)) for names in slots.values()]
    chosen = chosen or other_picture_columns(row)
    if not chosen:  # A file's name may have no extension.
        chosen = [name for name in row.cells if re.fullmatch(f"{_NOUN}_?{_LOCATION}?", name)][:1]
    return {name: _items(row.cells[name]) for name in chosen}


def _rank(row: Row, name: str) -> tuple[bool, int, bool]:
    """Among the columns of one picture: the image itself, else its file, else its URL."""
    first = _items(row.cells[name])[0]
    usual = (*_FIRST_CHOICE, name).index(name)
    return not is_content(first), usual, "://" in path_of(first)


def _items(cell: object) -> list[object]:
    if isinstance(cell, str) and not is_content(cell):
        parts = [part for part in re.split(r"\s*[\n|;,]\s*", cell.strip()) if part]
        cell = literal_list(cell) or (parts if all(map(_is_picture, parts)) else cell)
    items = cell if isinstance(cell, list) else [cell]
    return [item for item in items if is_content(item) or path_of(item)]


def _is_picture(item: object) -> bool:
    return _is_file(item) or bool(_URL.fullmatch(path_of(item)))


def _is_file(item: object) -> bool:
    return is_content(item) or bool(_FILE.fullmatch(path_of(item)))


def other_picture_columns(row: Row) -> list[str]:
    """Columns such as "before" and "after", which hold a picture but are not named for one."""
    return [
        name
        for name, cell in row.cells.items()
        if name not in (*QUESTION, "answer", "id", "choices", "options")
        and not (_PICTURE_COLUMN.fullmatch(name) or _NOT_FOR_THE_MODEL.search(name))
        and _is_file(cell)
    ]
