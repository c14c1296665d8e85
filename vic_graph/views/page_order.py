"""Which images get closer views first, when there are too few views for all."""

from collections.abc import Sequence

from vic_graph.images.blocks import Picture, by_number


def spread_over_pages(pictures: Sequence[Picture]) -> list[int]:
    """Their numbers: each document's last page, as totals stand there, its first, then between."""
    documents: list[list[int]] = []
    before = None
    for number, (picture, *_) in by_number(pictures).items():
        page = picture.get("page")
        if not (page and before and page > before):
            documents.append([])
        documents[-1].append(number)
        before = page
    ranks = {number: rank for pages in documents for rank, number in enumerate(_spread(pages))}
    return sorted(ranks, key=lambda number: (ranks[number], number))


def _spread(pages: list[int]) -> list[int]:
    """Each is the farthest from those before it, and of equals the later."""
    order, rest = [pages[-1]], pages[:-1]
    while rest:
        order.append(max(rest, key=lambda page: (min(abs(page - n) for n in order), page)))
        rest.remove(order[-1])
    return order
