"""What the print says of a value: it bears it out, says otherwise, or is silent.

It supports a value only under the value's own label, with no rival there. A name or an address
needs no label. It contradicts one whose label stands beside another, or that is printed with
another sign, unit or currency. Where only letters differ it is silent.
"""

from collections import defaultdict
from collections.abc import Sequence

from vic_graph.answers.answer import Answer
from vic_graph.answers.schemas import ResponseSchema
from vic_graph.answers.schemas.shapes import without_null
from vic_graph.evidence.figures import size_of
from vic_graph.evidence.finding import PageText
from vic_graph.evidence.labelled import LabelledValues
from vic_graph.evidence.leaves import Leaf, leaves_in, name_of
from vic_graph.evidence.naming import Name
from vic_graph.evidence.tables import Table, first_row_under
from vic_graph.evidence.weighing import SILENT, PrintVerdict, against, where_found, where_not_found

__all__ = ["PrintVerdict", "weigh_absence", "weigh_object", "weigh_value"]


def weigh_object(
    answer: Answer, schema: ResponseSchema, pages: Sequence[PageText]
) -> dict[str, PrintVerdict]:
    """A verdict for each leaf by its path, and for a list that lacks a row or adds up."""
    leaves = [*leaves_in(answer, schema.shape)]
    verdicts = {path: SILENT for path, _ in answer.leaves() if path}
    labelled = LabelledValues(leaves, pages)
    # By the path less its numbers, so the lists inside a list's entries make one table.
    lists: dict[str, dict[str, list[Leaf]]] = defaultdict(lambda: defaultdict(list))
    for leaf in leaves:
        if leaf.entry is None:
            verdicts[leaf.path] = labelled.weigh(leaf)
        elif leaf.is_printable:
            keys = (key for key in leaf.entry.split(".") if not key.isdecimal())
            lists[".".join(keys)][leaf.entry].append(leaf)
    amounts = (leaf for leaf in leaves if leaf.is_printable and leaf.kind == "amount")
    totals = {size_of(leaf.value) for leaf in amounts if verdicts[leaf.path].says == "supported"}
    for path, entries in lists.items():
        table = Table([*entries.values()], pages)
        for entry in entries.values():
            verdicts |= {leaf.path: _weigh_cell(leaf, entry, table, pages) for leaf in entry}
        if f"{path}.0" in entries and (row := table.missing_row()):
            verdicts[path] = against(row)
        elif f"{path}.0" in entries and totals & _column_sums([*entries.values()]):
            verdicts[path] = PrintVerdict("supported")  # So no row is missing.
    for leaf in (leaf for leaf in leaves if leaf.value == [] and not lists):
        columns = without_null(leaf.shape.get("items", {})).get("properties", {})
        if row := first_row_under([name_of([key], each) for key, each in columns.items()], pages):
            verdicts[leaf.path] = against(row)
    return verdicts


def weigh_value(value: str, sought: str, pages: Sequence[PageText]) -> PrintVerdict:
    """The verdict on one value, given the question or the step that it answers."""
    return LabelledValues([], pages).weigh(Leaf("", Name.of_question(sought), value.strip(), {}))


def weigh_absence(sought: str, pages: Sequence[PageText]) -> PrintVerdict:
    """Saying that a thing is not shown is contradicted where its label stands beside a value."""
    names = (*Name.of_question(sought).names, sought.partition(" ")[2])  # As in "a tax".
    return LabelledValues([], pages).weigh(Leaf("", Name(names, ""), None, {}))


def _column_sums(entries: Sequence[Sequence[Leaf]]) -> set[float]:
    sums: dict[Name, float] = defaultdict(float)
    for leaf in (leaf for entry in entries for leaf in entry if leaf.kind == "amount"):
        sums[leaf.name] += size_of(leaf.value)
    return {round(each, 2) for each in sums.values()}


def _weigh_cell(
    leaf: Leaf, entry: Sequence[Leaf], table: Table, pages: Sequence[PageText]
) -> PrintVerdict:
    placed = [each for each in entry if each.path in table.cells]
    cells, free = [table.cells[each.path] for each in placed], table.unclaimed(leaf)
    operands = [size_of(each.value) for each in placed if each != leaf and each.kind == "amount"]
    if leaf not in placed:
        is_computed = operands[1:] and leaf.follows_from(operands)
        if is_computed or leaf.is_default or "enum" in leaf.shape:
            return SILENT
        if not table.find(leaf.value):
            return where_not_found(leaf, [cells[0].page] if cells else pages)
        if rivals := [match for match in free if leaf.is_rival(match, [])]:
            return against(rivals[0])
        # It may be printed once for a group of rows, as a date or a category is.
        return SILENT if cells else PrintVerdict("not_printed")

    match, headed = table.cells[leaf.path], table.under_heading(leaf)
    if leaf.kind == "amount" and size_of(leaf.value) < 0 < min(match.figure.readings, default=0):
        return PrintVerdict("silent", [match])  # A column such as "Paid out" may imply the minus.
    if (verdict := where_found(leaf, [match])).says != "silent":
        return verdict
    is_headed = any(map(match.overlaps, headed))
    rivals = [] if is_headed else [each for each in headed if each.printed != match.printed]
    if leaf.kind == "amount" and all(cell.row != match.row for cell in cells if cell != match):
        rivals += [each for each in free if each.row != match.row]  # It is from a stray row.
    elif leaf.kind == "amount" and match in cells[: placed.index(leaf)]:
        # A unit price is given as the line's amount too, while the product is printed.
        products = {round(size_of(leaf.value) * count, 2) for count in operands if count != 1}
        rivals += [each for each in free if size_of(each.printed) in products]
    if rivals := [each for each in rivals if leaf.is_rival(each, [match])]:
        return against(rivals[0])
    is_borne_out = is_headed or (leaf.kind in ("text", "code") and cells[1:])
    return verdict._replace(says="supported" if is_borne_out else "silent", is_labelled=True)
